"""One sparse solver, and the facts about values that it works out."""
