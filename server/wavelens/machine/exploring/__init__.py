"""Checks a kernel that nobody has given a launch for, by guessing several. Start at `survey.py`."""
