"""The operations that need the machine: memory, ids and synchronisation. `semantics` has the rest."""
