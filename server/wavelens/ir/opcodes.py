"""Groups of opcodes."""

DIVISIONS = frozenset({"udiv", "urem", "sdiv", "srem"})
SHIFTS = frozenset({"shl", "lshr", "ashr"})
INTEGER_OPERATORS = SHIFTS | {"add", "sub", "mul", "and", "or", "xor"}
"""The binary ones that are defined for any operands, so not the divisions."""
FLOAT_OPERATORS = frozenset({"fadd", "fsub", "fmul", "fdiv", "frem"})
NUMBER_CASTS = frozenset(
    {"bitcast", "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
)
POINTER_CASTS = frozenset({"ptrtoint", "ptrtoaddr", "inttoptr", "addrspacecast"})
