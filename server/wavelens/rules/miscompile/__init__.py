"""IR that llc accepts without a word, and turns into code that does not do what was meant."""
