"""What the rules on compiled code share. Every file in the folder above is a rule."""
