from collections.abc import Iterable, Iterator

from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.validity.support.dominance_screen import suspect_users
from wavelens.rules.validity.support.doubts import Doubts
from wavelens.rules.validity.support.numbering import name_span
from wavelens.rules.validity.support.repeats import at_first
from wavelens.syntax.nodes import Role
from wavelens.text.span import SegmentSpan

Use = tuple[Instruction, int, Block]
"""The user, the place in its `inputs`, and the block in which the value must be available."""


@function_check(Severity.ERROR, for_any_target=True, needs=[traits.BRANCHES, traits.IRREGULARITY])
def undominated_use(facts: Facts) -> Iterator[Finding]:
    """A value is used where its definition may not have run.

    Every path from the entry to a use must pass the definition first. A phi uses a value at the end of the
    block that it comes in from, and the result of an `invoke` exists only on its normal edge. Each value is
    reported once, with its other such uses as notes.

    GPUs: all, and files for other targets.

    Not when: the use is in unreachable code or in debug information, where LLVM allows it, or the name is
    defined twice.

    Example:
        define i32 @maybe(i1 %c, i32 %x) {
          br i1 %c, label %then, label %join
        then:
          %y = add i32 %x, 1
          br label %join
        join:
          ret i32 %y
        }
    """
    function = facts.function
    faulty: dict[Instruction, list[Use]] = {}
    for value, use in _uses_of(suspect_users(facts)):
        if not _is_available(value, use, facts) and not _has_another_type(value, use):
            faulty.setdefault(value, []).append(use)
    if not faulty:
        return
    doubts = Doubts(function)
    for value, uses in faulty.items():
        if not (value.is_broken or doubts.is_ambiguous(value.name) or doubts.has_ambiguous_blocks):
            message = _describe(value, min(uses, key=_span), facts)
            note = Note(name_span(value), f"`{value.text}` is defined here")
            yield at_first([*map(_span, uses)], message, f"`{value.text}` is used here too", [note])


def _uses_of(users: Iterable[Instruction]) -> Iterator[tuple[Instruction, Use]]:
    for user in users:
        for place, (read, where) in enumerate(zip(user.inputs, _blocks_of_use(user), strict=False)):
            if where and isinstance(read, Instruction):
                yield read, (user, place, where)


def _blocks_of_use(user: Instruction) -> list[Block | None]:
    """For each of its inputs; None where that is unknown, or is for `phi-mismatch` to report."""
    if user.opcode != "phi":
        return [] if user.is_broken else [user.block] * len(user.inputs)
    sources = user.targets
    predecessors = set(user.block.predecessors)
    if len(predecessors) == len(user.block.predecessors) and len(set(sources)) < len(sources):
        return []
    return [source if source in predecessors else None for source in user.input_blocks]


def _is_available(value: Instruction, use: Use, facts: Facts) -> bool:
    user, _, where = use
    if value.opcode == "invoke":
        return _is_past_normal_edge(value, use, facts)
    if where is not value.block:
        return value.block.index == 0 or facts.get(Dominators).dominates(value.block, where)
    return user.opcode == "phi" or value.index < user.index or not facts.get(Dominators).is_reachable(where)


def _is_past_normal_edge(invoke: Instruction, use: Use, facts: Facts) -> bool:
    user, _, where = use
    normal, dominates = invoke.targets[0], facts.get(Dominators).dominates
    if normal is None or not facts.get(Dominators).is_reachable(where):
        return True
    if user.opcode == "phi" and user.block is normal and where is invoke.block:
        return True
    others = (each for each in normal.predecessors if each is not invoke.block)
    return dominates(normal, where) and all(dominates(normal, each) for each in others)


def _has_another_type(value: Instruction, use: Use) -> bool:
    """Then another name was meant, and `type-mismatch` says so."""
    user, place, _ = use
    used_as = user.input_types[place]
    return value.type is not used_as and "%" not in f"{value.type}{used_as}"


def _span(use: Use) -> SegmentSpan:
    user, place, _ = use
    return user.site.references(Role.VALUE)[place].span


def _describe(value: Instruction, use: Use, facts: Facts) -> str:
    user, _, where = use
    name, home = f"`{value.text}`", value.block
    if value.opcode == "invoke" and facts.get(Dominators).dominates(home, where):
        return f"{name} exists only if the `invoke` returns normally, but this can be reached otherwise"
    if user is value and user.opcode != "phi":
        return f"{name} is used in its own definition, which only a phi may do"
    if where is home:
        return f"{name} is used before it is defined"
    reached = f"the end of `%{where.name}`" if user.opcode == "phi" else "this use"
    return f"{name} does not dominate {reached}: a path from the entry avoids its block `%{home.name}`"
