"""What a run showed, in words and as plain data."""
