from collections.abc import Iterator

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import check_call
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.sites import Reference, Site
from wavelens.ir.typecheck import NamedTypes, instruction_faults, uses_as_another_type
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.validity.support.doubts import Doubts
from wavelens.rules.validity.support.numbering import name_span
from wavelens.rules.validity.support.repeats import at_first
from wavelens.syntax import types
from wavelens.syntax.types import Type
from wavelens.text.span import SegmentSpan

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
    faults = instruction_faults(function)
    if not (faults or function.with_odd_inputs or function.debug_calls or function.annotations):
        yield from _wrong_returns(function, _returns_of(function))
        return
    faulty = {each.site for each in faults}
    doubts = Doubts(function)
    wrong_uses = [each for each in uses_as_another_type(function) if not doubts.is_ambiguous(each[0].name)]
    reported = _blamed_uses(wrong_uses, faulty) if wrong_uses else {}
    shared: dict[tuple[Local, Type], list[SegmentSpan]] = {}
    for value, use in reported.values():
        shared.setdefault((value, use.type), []).append(use.span)
    for (value, type), spans in shared.items():
        note = Note(name_span(value), f"`{value.text}` is defined here, as `{value.type}`")
        message = f"`{value.text}` has type `{value.type}`, but is used as `{type}`"
        yield at_first(spans, message, f"`{value.text}` is used as `{type}` here too", [note])
    yield from (Finding(*fault) for each, fault in faults.items() if each.site not in reported)
    returns = [each for each in _returns_of(function) if not (each in faults or each.site in reported)]
    yield from _wrong_returns(function, returns)


def _returns_of(function: Function) -> list[Instruction]:
    return [
        last
        for block in function.blocks
        if block.instructions and (last := block.instructions[-1]).opcode == "ret"
    ]


def _blamed_uses(uses: list[Use], faulty: set[Site]) -> dict[Site, Use]:
    """The first wrong use in each statement, leaving out the uses of a result whose type is in doubt."""
    misusing = {use.site for _, use in uses}
    blamed: dict[Site, Use] = {}
    for value, use in uses:
        if not (value.site in faulty or value.site in misusing or _is_miscalled(value)):
            blamed.setdefault(use.site, (value, use))
    if not (blamed or faulty or any(_is_miscalled(value) for value, _ in uses)):
        # The statements of a loop blame each other.
        value, use = uses[0]
        blamed[use.site] = value, use
    return blamed


def _is_miscalled(value: Local) -> bool:
    """Whether it is a call to an intrinsic that does not have these types."""
    intrinsic = intrinsic_of(value)
    if not (intrinsic and isinstance(value, Call)):
        return False
    return bool(check_call(intrinsic, value.type, value.signature.arguments))


def _wrong_returns(function: Function, returns: list[Instruction]) -> Iterator[Finding]:
    signature = function.prototype.type
    if signature is None:
        return
    wrong: dict[Type, list[SegmentSpan]] = {}
    for each in returns:
        type = next(iter(each.operand_types), types.VOID)
        if type is not signature.result and NamedTypes(function.scope).certainly_differ(
            type, signature.result
        ):
            wrong.setdefault(type, []).append(each.span)
    for type, spans in wrong.items():
        message = f"`@{function.name}` returns `{signature.result}`, not `{type}`"
        yield at_first(spans, message, f"this returns `{type}` too")
