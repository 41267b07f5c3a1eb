"""Which registers llc will keep a value in, and where it needs them to be scalar."""
