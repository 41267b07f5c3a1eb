"""Every kind of memory, as regions of one flat address space."""
