"""Reads the constant tables of a module, such as one that gives each wave its role."""

from wavelens.analysis.lanes.terms.algebra import by_lane
from wavelens.analysis.lanes.terms.columns import Column
from wavelens.analysis.lanes.terms.term import Origin, Term, term_of
from wavelens.ir.constants import (
    Compound,
    FloatConstant,
    IntConstant,
    Undefined,
    VectorConstant,
    is_all_zero_bits,
)
from wavelens.ir.scope import Scope
from wavelens.ir.symbols import GlobalVariable
from wavelens.ir.values import Value
from wavelens.syntax.names import unquote
from wavelens.syntax.types import ArrayType, StructType, VectorType

_LARGEST_TABLE = 4096
_DEEPEST_NESTING = 8
_FINAL_LINKAGES = ("internal", "private", "external", "linkonce_odr", "weak_odr")


class Tables:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self._contents: dict[str, bytes | None] = {}

    def entry(self, address: Term, bits: int) -> Term | None:
        """What each lane loads, if all of them read known places in one constant table."""
        variable = self._variable_at(address) if len(address.atoms) == 1 else None
        if variable is None or not _is_final(variable):
            return None
        if variable.name not in self._contents:
            self._contents[variable.name] = self._bytes_of(variable.initializer, _DEEPEST_NESTING)
        table, offsets, size = self._contents[variable.name], address.known_part, (bits + 7) // 8
        farthest = max(offsets.values) if isinstance(offsets, Column) else offsets
        if table is None or farthest + size > len(table):
            return None
        return term_of(
            bits, by_lane(lambda at: int.from_bytes(table[at : at + size], "little"), bits, offsets)
        )

    def is_preset(self, address: Term) -> bool:
        """Whether the module gives the memory its contents, so that they are not free to be anything."""
        variable = self._variable_at(address)
        initial = variable.initializer if variable else None
        if variable is None or initial is None:
            return False
        is_blank = isinstance(initial, Undefined) or is_all_zero_bits(initial)
        is_hidden = variable.linkage in ("internal", "private") and not _is_set_by_host(variable)
        return not is_blank or is_hidden or _is_final(variable)

    def _variable_at(self, address: Term) -> GlobalVariable | None:
        origins = (atom.detail for atom, factor in address.atoms if factor == 1 and not atom.operands)
        names = (each.name for each in origins if isinstance(each, Origin) and each.name.startswith("@"))
        return next(filter(None, (self._scope.variable(name[1:]) for name in names)), None)

    def _bytes_of(self, value: Value | None, depth: int) -> bytes | None:
        """None if it is too large, or if any part is undefined or an address."""
        layout = self._scope.data_layout
        size = layout.alloc_size(value.type) if value else None
        if value is None or size is None or size > _LARGEST_TABLE or depth == 0:
            return None
        if is_all_zero_bits(value) or value.text == "zeroinitializer":
            return bytes(size)
        if isinstance(value, IntConstant | FloatConstant):
            number = value.value if isinstance(value, IntConstant) else value.value.bits
            return number.to_bytes(size, "little")
        if value.text.startswith('c"'):
            return unquote(value.text[1:]).encode("utf-8", "surrogateescape")
        type = self._scope.resolve(value.type)
        if isinstance(value, VectorConstant) and layout.size_in_bits(type.scalar) in (8, 16, 32, 64):
            parts = list(value.elements)
        elif isinstance(value, Compound) and isinstance(type, ArrayType | StructType):
            parts = value.operands
        else:
            return None
        whole = b""
        for place, part in enumerate(parts):
            start = (
                len(whole) if isinstance(type, ArrayType | VectorType) else layout.field_offset(type, place)
            )
            content = self._bytes_of(part, depth - 1)
            if start is None or content is None:
                return None
            whole = whole.ljust(start, b"\0") + content
        return whole.ljust(size, b"\0")


def _is_set_by_host(variable: GlobalVariable) -> bool:
    return "externally_initialized" in variable.qualifiers


def _is_final(variable: GlobalVariable) -> bool:
    return variable.is_constant and variable.linkage in _FINAL_LINKAGES and not _is_set_by_host(variable)
