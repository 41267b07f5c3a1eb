"""The expressions that say what each lane holds, and arithmetic on them. Nothing here knows of IR."""
