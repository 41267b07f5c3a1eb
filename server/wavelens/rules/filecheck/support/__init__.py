"""What the rules on FileCheck's directives share."""
