"""Pointers as terms: the addresses of globals, offsets from them, and casts between address spaces."""

from collections.abc import Sequence

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.instructions.steps import bits_of, number_term
from wavelens.analysis.lanes.terms.algebra import add, apply, resized
from wavelens.analysis.lanes.terms.integers import signed
from wavelens.analysis.lanes.terms.term import Origin, Term, Unknown, term_of, unevaluated, unknown
from wavelens.ir.addresses import strides_of
from wavelens.ir.constants import Constant, ConstantExpression, GlobalAddress
from wavelens.ir.values import Value
from wavelens.syntax.types import I8, PointerType, Type

_DEEPEST_CONSTANT = 16
_WINDOWS = (AddressSpace.LDS, AddressSpace.PRIVATE)


def space_of(type: Type) -> int | None:
    """Where a pointer of the type points. None for a flat one, which can point anywhere."""
    space = address_space_of(type)
    return space if isinstance(space, int) and space != AddressSpace.FLAT else None


class Pointers:
    def __init__(self, facts: Facts) -> None:
        self._scope = facts.function.scope
        self._layout = self._scope.data_layout
        self._holds_lane = facts.target.has("globally-addressable-scratch") is not False
        self._constants: dict[str, Term] = {}

    def constant(self, value: Value, depth: int = 0) -> Term:
        """Any value that is not local."""
        key = value.typed_text
        if key not in self._constants:
            self._constants[key] = number_term(value) or self._symbolic(value, depth)
        return self._constants[key]

    def offset(
        self, element: Type | None, base: Term, indices: Sequence[Term], extension: str = "sext"
    ) -> Term:
        """The result of a `getelementptr`."""
        bits = base.bits
        if element is I8 and len(indices) == 1:
            return apply("add", bits, base, resized(indices[0], bits, extension))
        numbers = [None if each.number is None else signed(each.number, each.bits) for each in indices]
        strides = strides_of(element, numbers, self._layout, self._scope.resolve) if element else None
        if strides is None:
            return unevaluated("getelementptr", bits, (base, *indices), element)
        for place, size in strides.steps:
            index = resized(indices[place], bits, extension)
            base = add(base, index if size == 1 else apply("mul", bits, index, term_of(bits, size)))
        return add(base, term_of(bits, strides.fixed)) if strides.fixed else base

    def cast(self, pointer: Term, source: Type, result: Type) -> Term:
        """A flat pointer into LDS or private memory is an offset from the start of a window."""
        bits, space = bits_of(result), space_of(source)
        if not isinstance(result, PointerType) or not isinstance(source, PointerType):
            return unevaluated("addrspacecast", bits, (pointer,), result)
        if space_of(result) is not None or space not in _WINDOWS:
            return resized(pointer, bits)
        kind = Unknown.INPUT if space == AddressSpace.PRIVATE and self._holds_lane else Unknown.SHARED
        window = unknown(kind, bits, Origin(f"window {space}", space=space), zeros=32)
        return add(window, resized(pointer, bits, "widen zext"))

    def _symbolic(self, value: Value, depth: int) -> Term:
        bits = bits_of(value.type)
        if isinstance(value, GlobalAddress):
            variable = self._scope.variable(value.name)
            zeros = ((variable and variable.alignment) or 1).bit_length() - 1
            return unknown(Unknown.SHARED, bits, Origin(f"@{value.name}", space=space_of(value.type)), zeros)
        if (
            isinstance(value, ConstantExpression)
            and depth < _DEEPEST_CONSTANT
            and (operands := value.operands)
        ):
            first, *rest = (self.constant(each, depth + 1) for each in operands)
            if value.opcode == "getelementptr" and first.bits == bits:
                return self.offset(value.source_element_type, first, rest)
            if value.opcode == "addrspacecast":
                return self.cast(first, operands[0].type, value.type)
            if value.opcode in ("inttoptr", "ptrtoint", "bitcast"):
                return resized(first, bits)
        kind = Unknown.SHARED if isinstance(value, Constant) else Unknown.DOUBTFUL
        return unknown(kind, bits, Origin(value.text, space=space_of(value.type)))
