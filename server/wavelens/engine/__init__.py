"""Runs the rules over an open document, incrementally, under the user's settings."""
