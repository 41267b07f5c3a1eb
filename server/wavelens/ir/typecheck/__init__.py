"""Finds the types in statements that do not fit together."""

from wavelens.ir.typecheck.faults import Fault, initializer_faults, instruction_faults, uses_as_another_type
from wavelens.ir.typecheck.named_types import NamedTypes

__all__ = ["Fault", "NamedTypes", "initializer_faults", "instruction_faults", "uses_as_another_type"]
