"""The dry-run rewriter: rules say what should change, and nothing does."""

from collections.abc import Collection, Sequence
from itertools import chain

from wavelens.amdgpu.catalogue import mangled_name
from wavelens.analysis.facts import Facts
from wavelens.ir import splices
from wavelens.ir.fast_math import FAST_MATH_FLAGS
from wavelens.ir.instructions import Call, Instruction, Operand
from wavelens.ir.splices import Splice
from wavelens.ir.values import Spelled, Value
from wavelens.rewrite.decorations import (
    CALL_ONLY_METADATA,
    TYPE_BOUND,
    VALUE_PROMISES,
    weaken_markers,
)
from wavelens.rewrite.plan import Declaration, Fix, Plan
from wavelens.syntax import types
from wavelens.syntax.names import is_bare
from wavelens.syntax.nodes import Kind
from wavelens.syntax.segment import USE_LIST_ORDER
from wavelens.syntax.types import Type
from wavelens.text.span import SegmentEdit, SegmentSpan

Source = Operand | Value

_FLOAT_ONLY_METADATA = frozenset({"fpmath"})


class NewValue(Spelled):
    """The result of an inserted instruction. Its text works in any text given to the same rewriter."""

    __slots__ = ()


def typed(source: Source) -> str:
    """`i32 %x`, for use in the text of a new instruction."""
    return f"{source.type} {source.text}"


def fast_math_flags(instruction: Instruction) -> str:
    """Each flag with a space after it, ready to go before a type."""
    return "".join(f"{flag} " for flag in instruction.flags if flag in FAST_MATH_FLAGS)


def operation_reading(operand: Operand, value: Value, without_metadata_of: Instruction) -> str:
    """The operation of the operand's user, reading `value` there, with the metadata that the other lacks."""
    dropped = splices.drop_metadata(operand.user, {"dbg", *without_metadata_of.attachments})
    return splices.operation_with(operand.user, [splices.set_value(operand, value.text), *dropped])


def _named_callee(instruction: Instruction) -> str | None:
    """The function beside which to declare a new one: the intrinsic that it calls, or else the first one."""
    calls = [instruction] if isinstance(instruction, Call) else []
    names = (each.callee_name or "" for each in chain(calls, instruction.function.calls))
    return next((name for name in names if name.startswith("llvm.")), None)


class Rewriter:
    """Records one fix.

    Uses, debug records, dead code, numbering, names, declarations and line ends are seen to for every
    rule. An `intrinsic` is an AMDGPU base name, which gets mangled, or else a whole `llvm.` name.
    """

    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._plan = Plan(facts.function)
        self._is_possible = True

    def fix(self, title: str, unsafe: str | None = None) -> Fix | None:
        """None if the result could not be trusted to be valid. `unsafe` is the reason, for the title."""
        plan = self._plan
        if plan.function.has_untyped_values and any(each.type is types.UNKNOWN for each in plan.relied_on):
            return None
        return Fix(title, plan, unsafe) if self._is_possible and self._sees_every_use() else None

    def erase(self, instruction: Instruction) -> None:
        """Removes the instruction. The same fix must also remove every use of it."""
        self._plan.erased.add(instruction)

    def replace(self, instruction: Instruction, source: Source) -> None:
        """Erases the instruction, and makes its users use another value."""
        self._plan.erased.add(instruction)
        self._plan.replacements[instruction] = source.text
        # Unreachable code may use its own result.
        self._is_possible &= source.text != instruction.text

    def set_operand(self, operand: Operand, source: Source, same_value: bool = False) -> None:
        """Changes one operand. Attributes such as `noundef` go, unless it is the `same_value`."""
        retyping = splices.set_operand_type(operand, source.type)
        stale = TYPE_BOUND if retyping else frozenset() if same_value else VALUE_PROMISES
        dropped = splices.drop_attributes(operand, stale)
        self._splice(operand.user, splices.set_value(operand, source.text), *retyping, *dropped)

    def set_callee(self, call: Call, source: Source) -> None:
        """Makes an indirect call go through another pointer."""
        self._splice(call, splices.set_callee(call, source.text))

    def redefine(self, instruction: Instruction, operation: str, same_value: bool = True) -> None:
        """Puts an operation other than a call, such as `xor i1 %u, true`, behind the same name."""
        stale = CALL_ONLY_METADATA | _FLOAT_ONLY_METADATA
        if isinstance(instruction, Call) and operation.startswith(("fadd", "fsub", "fmul", "fdiv")):
            stale = CALL_ONLY_METADATA
        self._splice(
            instruction,
            splices.set_operation(instruction, operation),
            *splices.drop_metadata(instruction, stale),
        )
        if not same_value:
            self._plan.revalued.add(instruction)

    def change_call(
        self,
        call: Call,
        intrinsic: str,
        arguments: Sequence[Source] | None = None,
        type: Type | None = None,
        *,
        same_value: bool = True,
        convergent: bool = True,
        redeclare: bool = False,
    ) -> None:
        """Changes a call in place, keeping its name and every decoration that still holds.

        An argument given as one of the call's own operands keeps its attributes. If the new callee is
        not `convergent`, bundles go. With `redeclare`, a declaration with other types is rewritten.
        """
        same_value &= type is None or type is call.type
        self._splice(
            call, *self._call_splices(call, intrinsic, arguments, type, same_value, convergent, redeclare)
        )
        if not same_value:
            self._plan.revalued.add(call)

    def insert(self, before: Instruction, stem: str, type: Type, operation: str) -> Value:
        """Adds an instruction with a fresh name made from `stem`, and the debug location of `before`."""
        return self._insert(before, stem, type, operation + splices.attachment_text(before, "dbg"))

    def insert_call(
        self,
        before: Instruction,
        stem: str,
        intrinsic: str,
        type: Type,
        arguments: Sequence[Source],
        *,
        convergent: bool = False,
        flags: str = "",
    ) -> Value:
        """Adds a plain call. A `convergent` one takes an intrinsic's bundles, or another call's token."""
        callee = self._declare(before, intrinsic, type, arguments, redeclare=False)
        bundles = ""
        if convergent and isinstance(before, Call):
            is_intrinsic = (before.callee_name or "").startswith("llvm.")
            bundles = splices.bundle_text(before, None if is_intrinsic else "convergencectrl")
        operation = f"call {flags}{type} @{callee}({', '.join(map(typed, arguments))})"
        return self.insert(before, stem, type, f"{operation} [ {bundles} ]" if bundles else operation)

    def insert_void(self, before: Instruction, operation: str) -> None:
        """Adds an instruction that has no result, such as a fence."""
        text = operation + splices.attachment_text(before, "dbg")
        self._plan.insertions.setdefault(before, []).append(text)

    def insert_void_call(self, before: Instruction, intrinsic: str, arguments: Sequence[Source] = ()) -> None:
        callee = self._declare(before, intrinsic, types.VOID, arguments, redeclare=False)
        self.insert_void(before, f"call void @{callee}({', '.join(map(typed, arguments))})")

    def insert_copy(
        self,
        call: Call,
        stem: str,
        intrinsic: str,
        arguments: Sequence[Source] | None = None,
        type: Type | None = None,
        *,
        convergent: bool = True,
    ) -> Value:
        """Adds a changed copy of a call just above it, with every decoration that still holds."""
        changes = self._call_splices(call, intrinsic, arguments, type, False, convergent, redeclare=False)
        return self._insert(call, stem, type or call.type, splices.operation_with(call, changes))

    def add_flags(self, instruction: Instruction, flags: Sequence[str]) -> None:
        """Gives more fast-math flags to an instruction that has one already."""
        first = next(flag for flag in instruction.flags if flag in FAST_MATH_FLAGS)
        text = "".join(f"{flag} " for flag in flags)
        self._splice(instruction, splices.insert_before_flag(instruction, first, text))

    def drop_metadata(self, instruction: Instruction, kinds: Collection[str]) -> None:
        self._splice(instruction, *splices.drop_metadata(instruction, kinds))

    def set_declaration(self, name: str, text: str) -> None:
        """Rewrites a function's declaration; empty text removes it. The rule answers for its callers."""
        self._plan.declarations[name] = Declaration(text, name)

    def edit_text(self, span: SegmentSpan, text: str) -> None:
        """A plain edit, with no upkeep of uses or names. No other change may touch the same statement."""
        self._plan.text_edits.append(SegmentEdit(span, text))

    def _splice(self, instruction: Instruction, *changes: Splice) -> None:
        self._plan.splices.setdefault(instruction, []).extend(changes)

    def _insert(self, before: Instruction, stem: str, type: Type, text: str) -> Value:
        plan = self._plan
        value = NewValue(type, f"%\udffe{len(plan.stems)}\udffe")
        plan.stems.append(f"{before.name}.{stem}" if is_bare(before.name or "") else stem)
        plan.insertions.setdefault(before, []).append(f"{value.text} = {text}")
        return value

    def _call_splices(
        self,
        call: Call,
        intrinsic: str,
        arguments: Sequence[Source] | None,
        type: Type | None,
        same_value: bool,
        convergent: bool,
        redeclare: bool,
    ) -> list[Splice]:
        type = type or call.type
        callee = self._declare(
            call, intrinsic, type, call.arguments if arguments is None else arguments, redeclare
        )
        changes = [splices.set_callee(call, f"@{callee}"), *splices.set_result_type(call, type)]
        if arguments is not None:
            own_or_new = [
                each if isinstance(each, Operand) and each.user is call else typed(each) for each in arguments
            ]
            changes += splices.set_arguments(call, own_or_new)
        stale_words = TYPE_BOUND if type is not call.type else frozenset() if same_value else VALUE_PROMISES
        if type is not call.type and not isinstance(type.scalar, types.FloatType):
            stale_words |= FAST_MATH_FLAGS | _FLOAT_ONLY_METADATA
        changes += splices.drop_flags(call, stale_words) + splices.drop_metadata(call, stale_words)
        if not same_value:
            changes += weaken_markers(call, type)
        return changes if convergent else changes + splices.drop_bundles(call)

    def _declare(
        self, old: Instruction, intrinsic: str, result: Type, arguments: Sequence[Source], redeclare: bool
    ) -> str:
        signature = types.function(result, [argument.type for argument in arguments])
        parameters = [parameter.text for parameter in signature.parameters]
        name: str | None = intrinsic
        if not intrinsic.startswith("llvm."):
            name = mangled_name(intrinsic, result, signature.parameters, self._facts.llvm_version)
        if name is None:
            self._is_possible = False
            return intrinsic
        scope = self._facts.function.scope
        text = f"declare {result} @{name}({', '.join(parameters)})"
        if existing := scope.definition(f"@{name}"):
            if existing.site.type is not signature:
                self._is_possible &= redeclare and existing.site.kind is Kind.DECLARE
                self._plan.declarations[name] = Declaration(text, name)
        elif (neighbour := _named_callee(old)) is None:
            self._plan.declarations[name] = Declaration(text, self._facts.function.name)
        elif beside := scope.prototype(neighbour):
            self._is_possible &= beside.is_declaration
            self._plan.declarations[name] = Declaration(text, neighbour)
        return name

    def _sees_every_use(self) -> bool:
        """False if a broken header or brace or a doubled name may hide uses, or their order is fixed."""
        function = self._facts.function
        outline = function.scope.segment.parsed
        assert outline
        return not (
            not function.is_closed
            or function.prototype.is_broken
            or function.redefinitions
            or function.orders_uses
            or outline.has_strays
            or function.scope.definition(USE_LIST_ORDER)
        )
