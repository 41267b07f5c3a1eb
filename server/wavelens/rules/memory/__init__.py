"""Buffer loads, and the stores that convert by a format."""
