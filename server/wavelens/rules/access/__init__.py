"""Memory accesses that cost more than they need to. These report costs, and offer no fixes."""
