"""The term of one instruction, given those of its operands."""
