"""The term of one instruction, given those of its operands. Phis and stack slots are the evaluator's."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.traits import traits_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.group.ids import library_function, library_result
from wavelens.analysis.lanes.group.sizes import (
    DISPATCH_PACKET,
    IMPLICIT_ARGUMENTS,
    is_group_in_grid,
    launch_field,
)
from wavelens.analysis.lanes.instructions.context import Context, Purpose
from wavelens.analysis.lanes.instructions.intrinsics import LANE_INTRINSICS, Place
from wavelens.analysis.lanes.instructions.pointers import Pointers, space_of
from wavelens.analysis.lanes.instructions.steps import Step, bits_of, count_of
from wavelens.analysis.lanes.instructions.tables import Tables
from wavelens.analysis.lanes.terms.algebra import apply, resized
from wavelens.analysis.lanes.terms.columns import APART, Column
from wavelens.analysis.lanes.terms.mixing import mixed, moved
from wavelens.analysis.lanes.terms.term import (
    Origin,
    Term,
    Unknown,
    atom_term,
    has_hidden_inputs,
    term_of,
    unevaluated,
    unknown,
)
from wavelens.analysis.lanes.terms.vectors import element, elements, is_taken_apart, vector
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.ranges import promised_ranges
from wavelens.analysis.uniformity.seeds import SourceKind
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Call, Instruction, Local
from wavelens.syntax.types import PointerType, Type

_REINTERPRETS = frozenset({"bitcast", "freeze", "ptrtoint", "ptrtoaddr", "inttoptr"})
_REGROUPS = frozenset({"extractelement", "insertelement", "shufflevector"})
_WORTH_FOLLOWING = _REINTERPRETS | _REGROUPS | {"getelementptr", "addrspacecast", *LANE_INTRINSICS}
# Of the intrinsics that make lanes differ, those that bring in a value from outside the code.
_OWN_INPUT = re.compile(r"interp\.|lds\.|ps\.live|live\.mask|.*atomic|cmpxchg|.*buffer\.load")
_ATOMICS = ("atomicrmw", "cmpxchg")
LOCKING_ATOMICS = ("cmpxchg", "xchg", "or")
_WRITTEN_BY_THE_CODE = (AddressSpace.LDS, AddressSpace.PRIVATE)
_FUSING_FLAGS = frozenset({"contract", "fast"})
_BY_ELEMENT = frozenset({"fadd", "fmul", "llvm.maxnum", "llvm.minnum", "llvm.maximum", "llvm.minimum"})
_SEES_OTHER_LANES = re.compile(r"wqm\.|image\.|interp\.|cvt\.scale\.")
_READS_MEMORY = re.compile(r"image\.|.*(load|gather)")


class Typing(NamedTuple):
    """The detail of an atom for an operation that terms do not carry out, such as one on floats."""

    result: Type
    operands: tuple[Type, ...]
    callee: str | None
    indices: tuple[int, ...]


class Meaning:
    def __init__(self, facts: Facts, context: Context, has_all_lanes: Callable[[Block], bool]) -> None:
        self._facts = facts
        self._context = context
        self._has_all_lanes = has_all_lanes
        self._uniformity = facts.get(Uniformity)
        self._convention = facts.get(launch_of).convention
        self._is_for_witness = context.purpose is Purpose.WITNESS
        self._widens = context.purpose is Purpose.ADDRESSES
        self._tables = facts.get(_tables_of)
        self.pointers = Pointers(facts)
        self._serials: dict[object, int] = {}

    def name_of(self, node: object) -> str:
        """In another function, unknowns are numbered as they are met, so that a rename there changes none."""
        if isinstance(node, Local) and node.name and not self._context.prefix:
            return node.text
        return f"{self._context.prefix}#{self._serials.setdefault(node, len(self._serials))}"

    def unknown(self, kind: Unknown, value: Local) -> Term:
        known = self._facts.get(KnownBitsAnalysis).of(value)
        bits = bits_of(value.type)
        known = known if known and known.width == bits and not known.is_unknown else None
        return unknown(kind, bits, self._origin(value)._replace(known=known))

    def _origin(self, value: Local) -> Origin:
        ranges = promised_ranges(value) if self._is_for_witness else ()
        return Origin(self.name_of(value), space=space_of(value.type), ranges=ranges)

    def of_argument(self, argument: Argument) -> Term:
        bits = bits_of(argument.type)
        if (given := self._context.outside.argument(argument.index)) and given.bits == bits:
            return given
        if self._uniformity.is_divergent(argument):
            return self.unknown(
                Unknown.OWN if self._convention is Convention.SHADER else Unknown.INPUT, argument
            )
        if self._convention is Convention.KERNEL and isinstance(argument.type, PointerType):
            # The host cannot pass a flat pointer to anything but global memory.
            space = space_of(argument.type) or AddressSpace.GLOBAL
            return unknown(Unknown.SHARED, bits, Origin(self.name_of(argument), space=space))
        return self.unknown(Unknown.SHARED, argument)

    def without_operands(self, instruction: Instruction, step: Step) -> Term | None:
        """The term, where the operands could add nothing to it."""
        operation = step.operation
        if operation == "alloca":
            kind = Unknown.DOUBTFUL if self._uniformity.is_divergent(instruction) else Unknown.SHARED
            return unknown(
                kind, step.bits, Origin(self.name_of(instruction), space=AddressSpace.PRIVATE), zeros=2
            )
        if not self._uniformity.is_divergent(instruction):
            is_followed = self._is_for_witness or (step.is_integer and _is_worth_following(instruction, step))
            return None if is_followed else self.unknown(Unknown.SHARED, instruction)
        if traits_of(operation).gives_one_result:
            return None if self._is_for_witness else self.unknown(Unknown.FIXED, instruction)
        source = self._uniformity.seeds.sources.get(instruction)
        if source is None or operation in _WORTH_FOLLOWING or step.is_arithmetic:
            return None
        if source.kind is SourceKind.REAL:
            if self._is_for_witness and operation in _ATOMICS:
                return None
            return self.unknown(Unknown.OWN if _OWN_INPUT.match(operation) else Unknown.DOUBTFUL, instruction)
        is_followed = operation in ("load", "call") or bool(_SEES_OTHER_LANES.match(operation))
        return None if is_followed else self.unknown(Unknown.DOUBTFUL, instruction)

    def of(self, instruction: Instruction, step: Step, operands: Sequence[Term]) -> Term:
        operation, bits = step.operation, step.bits
        if step.is_arithmetic:
            if self._widens and operation in ("zext", "sext"):
                operation = f"widen {operation}"
            elif operation == "ult" and is_group_in_grid(*operands):
                return term_of(1, 1)
            if step.element_count == 1:
                return apply(operation, bits, *operands)
            parts = zip(*(elements(each, step.element_count) for each in operands), strict=True)
            return vector([apply(operation, bits // step.element_count, *each) for each in parts])
        result = self._special(instruction, step, operands)
        return result if result and result.bits == bits else self._opaque(instruction, step, operands)

    def _special(self, instruction: Instruction, step: Step, operands: Sequence[Term]) -> Term | None:
        operation = step.operation
        if isinstance(instruction, Call):
            return self._call(instruction, step, operands[: instruction.argument_count])
        if not operands:
            return None
        if operation == "getelementptr" and step.element_count == 1 and operands[0].bits == step.bits:
            extension = "widen sext" if self._widens else "sext"
            return self.pointers.offset(instruction.source_element_type, operands[0], operands[1:], extension)
        if operation in _REINTERPRETS and (step.element_count == 1 or operands[0].bits == step.bits):
            return resized(operands[0], step.bits)
        if operation == "addrspacecast":
            return self.pointers.cast(operands[0], instruction.operand_types[0], instruction.type)
        if operation == "load":
            return self._load(instruction, step.bits, operands[0])
        if operation in _ATOMICS and self._is_for_witness:
            return self._atomic(instruction, step.bits, operands)
        if operation == "extractvalue" and (atom := operands[0].atom) and atom.operation == "atomic cmpxchg":
            old = resized(operands[0], atom.operands[1].bits)
            return apply("eq", 1, old, atom.operands[1]) if instruction.indices[0] else old
        if (
            operation in _REGROUPS
            and step.element_count
            and (count := count_of(instruction.operand_types[0]))
        ):
            return _regrouped(step, count, operands)
        return None

    def _load(self, load: Instruction, bits: int, address: Term) -> Term:
        space = space_of(load.operand_types[0]) or address.space
        if space not in _WRITTEN_BY_THE_CODE and (
            known := launch_field(address, bits, self._context.layout) or self._tables.entry(address, bits)
        ):
            return known
        if not (self._is_for_witness or self._uniformity.is_divergent(load)):
            return self.unknown(Unknown.SHARED, load)
        pattern = APART if space in (None, AddressSpace.PRIVATE) else address.pattern
        is_input = space not in _WRITTEN_BY_THE_CODE and not (
            self._is_for_witness and self._is_preset(address)
        )
        return atom_term("load" if is_input else "local load", bits, (address,), pattern, self._origin(load))

    def _is_preset(self, address: Term) -> bool:
        is_of_launch = any(
            atom in (IMPLICIT_ARGUMENTS.atom, DISPATCH_PACKET.atom) for atom, _ in address.atoms
        )
        return is_of_launch or self._tables.is_preset(address)

    def _atomic(self, atomic: Instruction, bits: int, operands: Sequence[Term]) -> Term:
        word = atomic.opcode if atomic.opcode == "cmpxchg" else atomic.flags[-1]
        space = space_of(atomic.operand_types[0]) or operands[0].space
        # A lock is found free sooner or later, but a counter in LDS starts where the code has put it.
        is_input = word in LOCKING_ATOMICS or not (
            space in _WRITTEN_BY_THE_CODE or self._is_preset(operands[0])
        )
        return atom_term(
            f"atomic {word}" if is_input else "local load", bits, operands, APART, self._origin(atomic)
        )

    def _call(self, call: Call, step: Step, arguments: Sequence[Term]) -> Term | None:
        context, name = self._context, self.name_of(call)
        if step.operation in LANE_INTRINSICS:
            count, follow = LANE_INTRINSICS[step.operation]
            place = Place(
                name, step.bits, context.layout, self._facts.target, lambda: self._has_all_lanes(call.block)
            )
            result = follow(place, *arguments) if count == len(arguments) else None
            return result if result and result.bits == step.bits else self.unknown(Unknown.DOUBTFUL, call)
        callee = call.callee_name
        if traits_of(step.operation).gives_one_result:
            return atom_term("across lanes", step.bits, arguments, None, Origin(name))
        if step.operation != "call" or (callee and callee.startswith("__ocml_")):
            return None
        prototype, result, kind = call.prototype, None, Unknown.DOUBTFUL
        if callee and (meaning := library_function(callee)):
            result = library_result(meaning, arguments, step.bits, context.layout, name)
        elif callee and prototype and not prototype.is_declaration:
            result = context.outside.result(callee, tuple(arguments), self._has_all_lanes(call.block), name)
        else:
            kind = Unknown.INPUT
        result = result if result and result.bits == step.bits else None
        if self._is_for_witness and (result is None or has_hidden_inputs(result)):
            # A witness cannot compute it, but must know which inputs a test of the result may speak of.
            pattern = result.pattern if result else APART
            return atom_term("call", step.bits, (*arguments, *filter(None, [result])), pattern, Origin(name))
        return result or self.unknown(kind, call)

    def _opaque(self, instruction: Instruction, step: Step, operands: Sequence[Term]) -> Term:
        operation = step.operation
        is_same = all(each.is_same for each in operands)
        if _READS_MEMORY.match(operation) or _SEES_OTHER_LANES.match(operation):
            # Its name is part of it, as the same address may hold something else by the next load.
            origin = self._origin(instruction)._replace(space=None)
            if _SEES_OTHER_LANES.match(operation):
                return atom_term(
                    "load",
                    step.bits,
                    operands,
                    None if is_same and _is_quad_safe(operation) else APART,
                    origin,
                )
            return unevaluated("load", step.bits, operands, origin)
        callee = instruction.callee_name if isinstance(instruction, Call) else None
        kinds = tuple(instruction.operand_types)
        typing = Typing(instruction.type, kinds, callee, tuple(instruction.indices))
        may_fuse = operation == "fadd" and not _FUSING_FLAGS.isdisjoint(instruction.flags)
        count = step.element_count
        if self._is_for_witness:
            is_by_element = all(count_of(each) == count for each in kinds)
        else:
            is_by_element = operation in _BY_ELEMENT and any(map(is_taken_apart, operands))
            is_by_element = is_by_element and all(each.bits == step.bits for each in operands)
        if count > 1 and operands and is_by_element:
            typing = typing._replace(
                result=typing.result.scalar, operands=tuple(each.scalar for each in kinds)
            )
            parts = zip(*(elements(each, count) for each in operands), strict=True)
            return vector([_pure(operation, step.bits // count, each, typing, may_fuse) for each in parts])
        return _pure(operation, step.bits, operands, typing, may_fuse)


def _tables_of(facts: Facts) -> Tables:
    return Tables(facts.function.scope)


def _is_worth_following(uniform: Instruction, step: Step) -> bool:
    if step.operation == "load":
        return space_of(uniform.operand_types[0]) == AddressSpace.CONSTANT
    return step.is_arithmetic or step.operation in _WORTH_FOLLOWING


def _is_quad_safe(operation: str) -> bool:
    return operation.startswith(("wqm.", "image."))


def _pure(operation: str, bits: int, operands: Sequence[Term], typing: Typing, may_fuse: bool) -> Term:
    """An operation that each lane does by itself."""
    atom = operands[0].atom if len(operands) == 1 else None
    if atom and atom.operation == "move" and isinstance(atom.detail, Column):
        return moved(unevaluated(operation, bits, atom.operands, typing), atom.detail)
    # Fused, `a * a + (b * b of the other lane)` rounds only the other's product, so the two lanes differ.
    is_fused = may_fuse and any(map(_is_product, operands))
    return (None if is_fused else mixed(operation, operands)) or unevaluated(
        operation, bits, operands, typing
    )


def _is_product(term: Term) -> bool:
    atom = term.atom
    while atom and atom.operation in ("fneg", "fpext"):
        atom = atom.operands[0].atom
    return atom is not None and atom.operation in ("fmul", "fdiv")


def _regrouped(step: Step, count: int, operands: Sequence[Term]) -> Term | None:
    width = operands[0].bits // count
    if step.operation == "shufflevector" and len(operands) == 3 and operands[1].bits == operands[0].bits:
        picks = [each.number for each in elements(operands[2], step.element_count)]
        if all(pick is not None and pick < 2 * count for pick in picks):
            return vector(
                [element(operands[pick // count], pick % count, width) for pick in picks if pick is not None]
            )
        return None
    index = operands[-1].number
    if index is None or index >= count:
        return None
    if step.operation == "extractelement":
        return element(operands[0], index, width)
    parts = elements(operands[0], count)
    parts[index] = operands[1]
    return vector(parts) if operands[1].bits == width else None
