"""Cross-lane reads and shuffles."""
