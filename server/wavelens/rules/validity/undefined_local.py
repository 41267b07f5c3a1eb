from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from wavelens.analysis.facts import Facts
from wavelens.ir.function import Function, Reference
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.validity.support.debug_uses import debug_uses
from wavelens.rules.validity.support.doubts import Doubts
from wavelens.rules.validity.support.repeats import at_first
from wavelens.syntax.nodes import Role

_MAX_SUGGESTIONS = 10
_MAX_CANDIDATES = 300
_MAX_NAME_LENGTH = 100


@function_check(Severity.ERROR, for_any_target=True)
def undefined_local(facts: Facts) -> Iterator[Finding]:
    """A value or a label is used, but the function does not define it.

    A label used as a value, or a value as a label, counts too. Each name is reported once, at its first use,
    with the other uses as notes.

    GPUs: all, and files for other targets.

    Not when: a statement that does not parse may define the name, the function has no closing brace yet, or
    a definition with a doubled or out-of-order name looks like a slip for this one.

    Example:
        define i32 @twice(i32 %count) {
          %sum = add i32 %count, %cuont
          ret i32 %sum
        }
    """
    function = facts.function
    if _resolves_everything(function):
        return
    doubts = Doubts(function)
    for count, ((name, _), uses) in enumerate(_unresolved(function).items()):
        if doubts.may_be_defined(name) or doubts.is_ambiguous(name) or doubts.account_for(name):
            continue
        message = _describe(function, name, uses[0], suggest=count < _MAX_SUGGESTIONS)
        yield at_first([use.span for use in uses], message, f"`%{name}` is used here too")


def _resolves_everything(function: Function) -> bool:
    if None in [value for each in function.instructions for value in each.inputs]:
        return False
    for block in function.blocks:
        for each in block.instructions:
            if each.opcode != "phi":
                break
            if None in each.targets:
                return False
        if block.instructions and len(block.successors) != len(block.instructions[-1].statement.blocks):
            return False
    return all(use.statement.name_of(use.mention) in function.values for use in debug_uses(function))


def _unresolved(function: Function) -> dict[tuple[str, bool], list[Reference]]:
    """By name, and by whether it is used as a block."""
    found: dict[tuple[str, bool], list[Reference]] = {}
    values, blocks = function.values, function.blocks_by_name
    suspects = [
        (each.line, each.statement)
        for each in function.instructions
        if each.opcode and (None in each.inputs or each.opcode == "phi" or each.is_terminator)
    ]
    uses = [
        Reference(line, statement, mention)
        for line, statement in suspects
        for mention in statement.node.mentions
        if mention.role in (Role.VALUE, Role.BLOCK)
    ]
    for use in (*uses, *debug_uses(function)):
        name, is_block = use.statement.name_of(use.mention), use.mention.role is Role.BLOCK
        if name not in (blocks if is_block else values):
            found.setdefault((name, is_block), []).append(use)
    return found


def _describe(function: Function, name: str, use: Reference, suggest: bool) -> str:
    is_block = use.mention.role is Role.BLOCK
    if name in function.values:
        return f"`%{name}` is a value, not a label"
    if name in function.blocks_by_name:
        return f"`%{name}` is a label, not a value"
    message = f"{'the label ' * is_block}`%{name}` is not defined in this function"
    if not suggest or name.isdigit() or len(name) > _MAX_NAME_LENGTH:
        return message
    fitting = (each for each, value in function.values.items() if value.type is use.mention.type)
    alike = (
        each
        for each in (function.blocks_by_name if is_block else fitting)
        if abs(len(each) - len(name)) < 3 and not each.isdigit() and each != use.statement.name
    )
    nearest = get_close_matches(name, list(islice(alike, _MAX_CANDIDATES)), n=1, cutoff=0.7)
    return f"{message}; did you mean `%{nearest[0]}`?" if nearest else message
