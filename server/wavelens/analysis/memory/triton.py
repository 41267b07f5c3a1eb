"""Recognises the kernels in which a compiler, and not the author, deals the elements out to the lanes."""

from wavelens.analysis.call_graph import intrinsics_called
from wavelens.analysis.facts import Facts

_MATRIX_PRODUCTS = ("mfma.", "smfmac.", "wmma.", "swmmac.")


def is_from_triton(facts: Facts) -> bool:
    """Triton declares this one array for all of a kernel's LDS, and passes every argument `inreg`."""
    function = facts.function
    if facts.target.kernel_names or function.scope.defines("@global_smem"):
        return True
    is_inreg = bool(function.arguments) and all("inreg" in each.attributes for each in function.arguments)
    return is_inreg and function.calling_convention == "amdgpu_kernel"


def multiplies_matrices(facts: Facts) -> bool:
    """A matrix instruction fixes which lane holds which element of its result."""
    return any(name.startswith(_MATRIX_PRODUCTS) for name in facts.get(intrinsics_called))
