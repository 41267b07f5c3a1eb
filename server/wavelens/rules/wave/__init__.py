"""Votes, comparisons and counts over a whole wave."""
