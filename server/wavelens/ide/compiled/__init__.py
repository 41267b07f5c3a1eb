"""Source lines and machine code, as the plain data that lenses, hovers and the ISA view show."""
