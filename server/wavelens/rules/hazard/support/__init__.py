"""What the hazard rules share. Every file in the folder above is a rule."""
