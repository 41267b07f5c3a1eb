from collections.abc import Iterator
from contextlib import suppress

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import check_call
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Function, Reference
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.typecheck.named_types import NamedTypes, UnknownTypeError
from wavelens.ir.typecheck.statement_types import statement_faults
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.validity.support.debug_uses import debug_uses
from wavelens.rules.validity.support.doubts import Doubts
from wavelens.rules.validity.support.numbering import name_span
from wavelens.rules.validity.support.repeats import at_first
from wavelens.syntax import types
from wavelens.syntax.nodes import Role
from wavelens.syntax.splitter import Placed
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import FunctionType, Type
from wavelens.text.span import Span

Use = tuple[Local, Reference]


@function_check(Severity.ERROR, for_any_target=True)
def type_mismatch(facts: Facts) -> Iterator[Finding]:
    """An instruction's types do not fit together.

    - A value is used with another type than it was defined with.
    - An operand does not suit the operation or the other operands, as in `add float` or a widening `trunc`.
    - A constant does not fit its type, as in `float 1`, or a variable is used in the wrong address space.
    - A `ret` disagrees with its function, or an instruction that has no result is given a name.

    A statement gets one error at most, and the uses of its result then get none.

    GPUs: all, and files for other targets.

    Not when: an integer is too large, since LLVM truncates it, or a decimal is inexact, since LLVM 23 and
    later round it. A call may disagree with an ordinary function's declaration, which LLVM allows.

    Example:
        define i64 @widen(i32 %x) {
          %y = add i64 %x, 1
          ret i64 %y
        }
    """
    function = facts.function
    statements = [each.statement for each in function.instructions]
    faults = statement_faults(statements, function.scope)
    wrong_uses = _wrong_uses(function, statements)
    reported = _blamed_uses(wrong_uses, set(faults)) if wrong_uses else {}
    shared: dict[tuple[Local, Type], list[Span]] = {}
    for value, use in reported.values():
        shared.setdefault((value, use.mention.type), []).append(use.span)
    for (value, type), spans in shared.items():
        note = Note(name_span(value), f"`{value.text}` is defined here, as `{value.type}`")
        message = f"`{value.text}` has type `{value.type}`, but is used as `{type}`"
        yield at_first(spans, message, f"`{value.text}` is used as `{type}` here too", [note])
    for each in function.instructions if faults else ():
        if (fault := faults.get(each.statement)) and (each.line, each.statement) not in reported:
            yield Finding(each.span_of(fault.node), fault.message)
    returns = [
        last
        for block in function.blocks
        if block.instructions
        and (last := block.instructions[-1]).opcode == "ret"
        and not (last.statement in faults or (last.line, last.statement) in reported)
    ]
    yield from _wrong_returns(function, returns)


def _wrong_uses(function: Function, statements: list[Statement]) -> list[Use]:
    uses = debug_uses(function)
    defined = [value and value.type for each in function.instructions for value in each.inputs]
    if defined != [type for each in statements for type in each.shape.read_types]:
        uses += (
            Reference(each.line, each.statement, mention)
            for each in function.instructions
            if tuple([value and value.type for value in each.inputs]) != each.statement.shape.read_types
            for mention in each.statement.node.mentions
            if mention.role is Role.VALUE
        )
    if not uses:
        return []
    names, doubts = NamedTypes(function.scope), Doubts(function)
    return [
        (value, use)
        for use in uses
        if (value := function.values.get(use.statement.name_of(use.mention)))
        and _differ(value.type, use.mention.type, names)
        and not doubts.is_ambiguous(value.name)
    ]


def _blamed_uses(uses: list[Use], faulty: set[Statement]) -> dict[Placed, Use]:
    """The first wrong use in each statement, leaving out the uses of a result whose type is in doubt."""
    misusing = {use.statement for _, use in uses}
    blamed: dict[Placed, Use] = {}
    for value, use in uses:
        if not (value.statement in faulty or value.statement in misusing or _is_miscalled(value)):
            blamed.setdefault((use.line, use.statement), (value, use))
    if not (blamed or faulty or any(_is_miscalled(value) for value, _ in uses)):
        # The statements of a loop blame each other.
        value, use = uses[0]
        blamed[use.line, use.statement] = value, use
    return blamed


def _is_miscalled(value: Local) -> bool:
    """Whether it is a call to an intrinsic that does not have these types."""
    intrinsic = intrinsic_of(value)
    if not (intrinsic and isinstance(value, Call)):
        return False
    return bool(check_call(intrinsic, value.type.text, [each.type.text for each in value.arguments]))


def _wrong_returns(function: Function, returns: list[Instruction]) -> Iterator[Finding]:
    signature = function.header.shape.type
    if not isinstance(signature, FunctionType):
        return
    wrong: dict[Type, list[Span]] = {}
    for each in returns:
        operands = each.statement.node.operands
        type = operands[0].type if operands else types.VOID
        if type is not signature.result and _differ(type, signature.result, NamedTypes(function.scope)):
            wrong.setdefault(type, []).append(each.span)
    for type, spans in wrong.items():
        message = f"`@{function.name}` returns `{signature.result}`, not `{type}`"
        yield at_first(spans, message, f"this returns `{type}` too")


def _differ(first: Type, second: Type, names: NamedTypes) -> bool:
    with suppress(UnknownTypeError):
        return names.differ(first, second)
    return False
