"""Reads the text that FileCheck reads: its command lines, its directives and their patterns."""
