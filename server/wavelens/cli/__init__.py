"""The wavelens command."""
