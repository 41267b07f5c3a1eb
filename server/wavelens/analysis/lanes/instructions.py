"""The term of one instruction, given those of its operands. Phis and stack slots are the evaluator's."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.algebra import apply, resized
from wavelens.analysis.lanes.columns import APART, Column
from wavelens.analysis.lanes.ids import library_function, library_result
from wavelens.analysis.lanes.intrinsics import LANE_INTRINSICS, Place
from wavelens.analysis.lanes.layout import Layout
from wavelens.analysis.lanes.mixing import mixed, moved
from wavelens.analysis.lanes.pointers import Pointers, space_of
from wavelens.analysis.lanes.steps import Step, bits_of, count_of
from wavelens.analysis.lanes.terms import Origin, Term, Unknown, atom_term, unevaluated, unknown
from wavelens.analysis.lanes.vectors import element, elements, is_taken_apart, vector
from wavelens.analysis.launch import Convention, launch_of
from wavelens.analysis.uniformity.seeds import SourceKind
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Call, Instruction, Local
from wavelens.syntax.types import PointerType

_REINTERPRETS = frozenset({"bitcast", "freeze", "ptrtoint", "ptrtoaddr", "inttoptr"})
_REGROUPS = frozenset({"extractelement", "insertelement", "shufflevector"})
_WORTH_FOLLOWING = _REINTERPRETS | _REGROUPS | {"getelementptr", "addrspacecast", *LANE_INTRINSICS}
_ONE_RESULT_PER_WAVE = ("wave.reduce.", "s.wqm", "s.quadmask", "s.bitreplicate")
_UNFOLLOWED_MOVE = re.compile(r".*dpp|permlane|ds\.(swizzle|b?permute)|writelane|wave\.shuffle")
_SEES_OTHER_LANES = re.compile(r"wqm\.|image\.|interp\.|cvt\.scale\.")
_READS_MEMORY = re.compile(r"image\.|.*(load|gather)")


class Outside(Protocol):
    """What is known of the function's callers and callees. Each answer is None if nothing is."""

    def argument(self, index: int) -> Term | None: ...

    def result(
        self, callee: str, arguments: tuple[Term, ...], has_all_lanes: bool, name: str
    ) -> Term | None: ...


class Context(NamedTuple):
    layout: Layout
    outside: Outside
    starts_with_all_lanes: bool
    prefix: str = ""
    """Keeps the unknowns of a callee or a caller apart from those of the function that asked."""
    assumes_no_overflow: bool = False


class Semantics:
    def __init__(self, facts: Facts, context: Context, has_all_lanes: Callable[[Block], bool]) -> None:
        self._facts = facts
        self._context = context
        self._has_all_lanes = has_all_lanes
        self._uniformity = facts.get(Uniformity)
        self._convention = facts.get(launch_of).convention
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
        return unknown(kind, bits, Origin(self.name_of(value), known, space_of(value.type)))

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
            is_followed = step.is_integer and (step.is_arithmetic or operation in _WORTH_FOLLOWING)
            return None if is_followed else self.unknown(Unknown.SHARED, instruction)
        if operation.startswith(_ONE_RESULT_PER_WAVE):
            return self.unknown(Unknown.FIXED, instruction)
        source = self._uniformity.seeds.sources.get(instruction)
        if source is None or operation in _WORTH_FOLLOWING or step.is_arithmetic:
            return None
        if source.kind is SourceKind.REAL:
            is_doubtful = operation == "call" or bool(_UNFOLLOWED_MOVE.match(operation))
            return self.unknown(Unknown.DOUBTFUL if is_doubtful else Unknown.OWN, instruction)
        is_followed = operation in ("load", "call") or bool(_SEES_OTHER_LANES.match(operation))
        return None if is_followed else self.unknown(Unknown.DOUBTFUL, instruction)

    def of(self, instruction: Instruction, step: Step, operands: Sequence[Term]) -> Term:
        operation, bits = step.operation, step.bits
        if step.is_arithmetic:
            if self._context.assumes_no_overflow and operation in ("zext", "sext"):
                operation = f"widen {operation}"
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
            extension = "widen sext" if self._context.assumes_no_overflow else "sext"
            return self.pointers.offset(instruction.source_element_type, operands[0], operands[1:], extension)
        if operation in _REINTERPRETS and (step.element_count == 1 or operands[0].bits == step.bits):
            return resized(operands[0], step.bits)
        if operation == "addrspacecast":
            return self.pointers.cast(operands[0], instruction.operand_types[0], instruction.type)
        if operation == "load":
            space = space_of(instruction.operand_types[0]) or operands[0].space
            pattern = APART if space in (None, AddressSpace.PRIVATE) else operands[0].pattern
            origin = Origin(self.name_of(instruction), space=space_of(instruction.type))
            # What the work-group's own memory holds is decided by the code, so it is no input.
            is_own = space in (AddressSpace.LDS, AddressSpace.PRIVATE)
            return atom_term("local load" if is_own else "load", step.bits, operands[:1], pattern, origin)
        if (
            operation in _REGROUPS
            and step.element_count
            and (count := count_of(instruction.operand_types[0]))
        ):
            return _regrouped(step, count, operands)
        return None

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
        if step.operation != "call" or (callee and callee.startswith("__ocml_")):
            return None
        prototype = call.prototype
        if callee is None or not (library_function(callee) or (prototype and not prototype.is_declaration)):
            return self.unknown(Unknown.INPUT, call)
        if meaning := library_function(callee):
            result = library_result(meaning, arguments, step.bits, context.layout, name)
        else:
            result = context.outside.result(callee, tuple(arguments), self._has_all_lanes(call.block), name)
        return result if result and result.bits == step.bits else self.unknown(Unknown.DOUBTFUL, call)

    def _opaque(self, instruction: Instruction, step: Step, operands: Sequence[Term]) -> Term:
        operation = step.operation
        is_same = all(each.is_same for each in operands)
        if _READS_MEMORY.match(operation) or _SEES_OTHER_LANES.match(operation):
            # Its name is part of it, as the same address may hold something else by the next load.
            origin = Origin(self.name_of(instruction))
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
        detail = instruction.type, callee, *instruction.indices
        count = step.element_count
        is_by_element = count > 1 and any(map(is_taken_apart, operands)) and operation in _BY_ELEMENT
        if is_by_element and all(each.bits == step.bits for each in operands):
            parts = zip(*(elements(each, count) for each in operands), strict=True)
            return vector([_pure(operation, step.bits // count, each, detail) for each in parts])
        return _pure(operation, step.bits, operands, (*detail, *instruction.operand_types))


_BY_ELEMENT = frozenset({"fadd", "fmul", "llvm.maxnum", "llvm.minnum", "llvm.maximum", "llvm.minimum"})


def _is_quad_safe(operation: str) -> bool:
    return operation.startswith(("wqm.", "image."))


def _pure(operation: str, bits: int, operands: Sequence[Term], detail: tuple[object, ...]) -> Term:
    """An operation that each lane does by itself."""
    atom = operands[0].atom if len(operands) == 1 else None
    if atom and atom.operation == "move" and isinstance(atom.detail, Column):
        return moved(unevaluated(operation, bits, atom.operands, detail), atom.detail)
    return mixed(operation, operands) or unevaluated(operation, bits, operands, detail)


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
