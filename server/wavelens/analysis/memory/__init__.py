"""Memory accesses: the address of each lane, how llc merges neighbours, and what the result costs."""
