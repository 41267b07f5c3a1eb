"""What the lanes of a wave do at a memory access: its hint, its hover and its lane map."""
