"""What the rules on cost share."""
