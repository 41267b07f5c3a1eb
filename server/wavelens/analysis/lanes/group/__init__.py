"""The work-group that terms are worked out for, with its ids and sizes."""
