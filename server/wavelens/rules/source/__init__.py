"""The text itself: syntax and wavelens comments."""
