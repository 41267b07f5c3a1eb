"""The names that a C++ author knows a function by, given its mangled symbol."""

from wavelens.caches import bounded_cache


def source_name(symbol: str) -> str:
    """`ns::fill<int>` for `_ZN2ns4fillIiEEvPT_`. A symbol that is not mangled stays as it is."""
    return next(iter(_spellings(symbol)), symbol)


def is_known_as(symbol: str, name: str) -> bool:
    """With or without its namespace, its template arguments, its parameters and spaces."""
    return "".join(name.split()) in ("".join(each.split()) for each in _spellings(symbol))


@bounded_cache(4096)
def _spellings(symbol: str) -> tuple[str, ...]:
    if not symbol.startswith("_Z"):
        return ()
    import demangle  # Late, since it is slow to load and most files have no such name.

    try:
        parts = demangle.signature(symbol, language="itanium")
    except demangle.DemanglingError:
        return ()
    bare = parts.base_name.partition("<")[0]
    names = (parts.qualified_name, parts.base_name, bare, f"{parts.namespace}::{bare}")
    parameters = f"({', '.join(parts.parameters or ())})"
    return (*names, *(name + parameters for name in names), parts.demangled)
