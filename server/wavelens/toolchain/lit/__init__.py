"""Runs a lit test's RUN lines, and regenerates its checks, with the user's own programs."""
