"""Turns what a rule asks for into text edits that keep the file valid."""
