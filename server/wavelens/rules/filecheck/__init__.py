"""The directives of a lit test."""
