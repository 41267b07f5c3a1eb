"""What LLVM will assume: which values it must treat as differing between lanes, and why."""
