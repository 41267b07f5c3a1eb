"""What the lanes really hold: each value as an expression in their ids and in unknowns that they share."""
