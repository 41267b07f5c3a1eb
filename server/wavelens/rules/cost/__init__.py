"""Lines that cost far more than they look."""
