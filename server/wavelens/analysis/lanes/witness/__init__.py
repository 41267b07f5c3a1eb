"""Shows that lanes can differ, by finding a launch in which they do."""
