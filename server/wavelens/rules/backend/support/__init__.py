"""What the rules on llc's rejections share."""
