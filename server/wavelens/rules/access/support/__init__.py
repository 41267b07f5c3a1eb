"""What the rules on accesses share. Every file in the folder above is a rule."""
