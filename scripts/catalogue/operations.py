"""Probes of LLVM's own floating-point operations. The backend has no library to call for those it lacks."""

from collections.abc import Iterator

WIDE_FLOATS = ("fp128", "x86_fp80")
_FLOATS = ("half", "bfloat", "float", "double", *WIDE_FLOATS)
_UNARY = """acos asin atan canonicalize ceil cos cosh exp exp10 exp2 floor log log10 log2 nearbyint rint round
    roundeven sin sinh sqrt tan tanh trunc"""
_BINARY = "atan2 maximum maximumnum maxnum minimum minimumnum minnum pow"
_ROUNDED, _STRICT = 'metadata !"round.dynamic"', 'metadata !"fpexcept.strict"'
_CONSTRAINED = "llvm.experimental.constrained."


def _templates() -> Iterator[tuple[str, str, str]]:
    """Each operation's name, its result type and its text, in which `T` is the type to try."""
    for opcode in ("fadd", "fsub", "fmul", "fdiv", "frem"):
        yield opcode, "T", f"{opcode} T %a, %b"
    yield "fcmp", "i1", "fcmp olt T %a, %b"
    for opcode in ("fptosi", "fptoui"):
        yield opcode, "i32", f"{opcode} T %a to i32"
    for opcode in ("sitofp", "uitofp"):
        yield opcode, "T", f"{opcode} i32 %n to T"
    yield "fptrunc", "float", "fptrunc T %a to float"
    yield "fpext", "T", "fpext float %x to T"
    calls = {
        **dict.fromkeys(_UNARY.split(), ("T", "T %a")),
        **dict.fromkeys(_BINARY.split(), ("T", "T %a, T %b")),
        **dict.fromkeys(("fma", "fmuladd"), ("T", "T %a, T %b, T %a")),
        **dict.fromkeys(("powi", "ldexp"), ("T", "T %a, i32 %n")),
        **dict.fromkeys(("lround", "llround", "lrint", "llrint"), ("i64", "T %a")),
        **dict.fromkeys(("sincos", "sincospi", "modf"), ("{ T, T }", "T %a")),
        "frexp": ("{ T, i32 }", "T %a"),
    }
    for name, (result, arguments) in calls.items():
        yield f"llvm.{name}", result, f"call {result} @llvm.{name}({arguments})"
    rounded = (
        "fadd fsub fmul fdiv frem fma fmuladd sqrt pow powi ldexp sin cos tan exp exp2 log log2 log10 rint"
    )
    for name in (*rounded.split(), "nearbyint", "ceil", "floor", "round", "trunc", "maxnum", "minnum"):
        modes = [_ROUNDED] * (name in rounded.split() or name == "nearbyint") + [_STRICT]
        arguments = ", ".join([calls.get(name, calls["pow"])[1], *modes])
        yield _CONSTRAINED + name, "T", f"call T @{_CONSTRAINED}{name}({arguments})"


def operation_probes() -> Iterator[tuple[str, str]]:
    """Each probe by its key, such as `llvm.pow double`."""
    for name, result, operation in _templates():
        for type in _FLOATS:
            # The casts are from or to `float`, so only wider types make sense.
            if name not in ("fptrunc", "fpext") or type not in _FLOATS[:3]:
                attributes = " strictfp" * name.startswith(_CONSTRAINED)
                lines = [
                    f"define void @probe(ptr addrspace(1) %p, i32 %n, float %x){attributes} {{",
                    "%a = load volatile T, ptr addrspace(1) %p",
                    "%b = load volatile T, ptr addrspace(1) %p",
                    f"%r = {operation}",
                    f"store volatile {result} %r, ptr addrspace(1) %p",
                    "ret void\n}\n",
                ]
                yield f"{name} {type}", "\n".join(lines).replace("T", type)
