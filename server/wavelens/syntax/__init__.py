"""Splitting text into statements, and parsing them."""
