"""Whether a function's arguments and results will still pass through registers when llc sees it."""

from wavelens.ir.function import Function
from wavelens.ir.instructions import Call


def may_be_inlined(function: Function) -> bool:
    """Whether it is likely to vanish into its callers, where its arguments may well be scalars."""
    return "alwaysinline" in function.attributes or function.prototype.linkage.startswith(
        ("internal", "private", "linkonce")
    )


def stays_a_call(call: Call) -> bool:
    """Whether it is indirect, `noinline`, or to a function from elsewhere.

    Names that start with an underscore are left out, since the device libraries are linked in and inlined.
    """
    if call.callee_name is None:
        return call.inline_asm is None
    prototype = call.prototype
    is_external = prototype is not None and prototype.is_declaration
    return "noinline" in call.attributes or (is_external and not call.callee_name.startswith(("_", "llvm.")))
