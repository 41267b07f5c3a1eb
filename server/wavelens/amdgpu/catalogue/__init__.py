"""Every `llvm.amdgcn.*` intrinsic: its signatures, scalar operands, processors and LLVM versions.

Intrinsics go by base name (`readlane`).
"""

from wavelens.amdgpu.catalogue.calls import (
    check_call,
    describe_versions,
    mangled_name,
    matching_signature,
    parameters_of,
    scalar_operands,
)
from wavelens.amdgpu.catalogue.entries import Intrinsic, lookup
from wavelens.amdgpu.catalogue.notation import mangle
from wavelens.amdgpu.catalogue.removals import Removal
from wavelens.amdgpu.catalogue.signatures import IfDivergent, Mismatch, Parameter, Signature
from wavelens.amdgpu.catalogue.spelling import nearest_name

__all__ = [
    "IfDivergent",
    "Intrinsic",
    "Mismatch",
    "Parameter",
    "Removal",
    "Signature",
    "check_call",
    "describe_versions",
    "lookup",
    "mangle",
    "mangled_name",
    "matching_signature",
    "nearest_name",
    "parameters_of",
    "scalar_operands",
]
