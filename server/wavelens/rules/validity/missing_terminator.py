from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.validity.support.doubts import may_go_on


@function_check(Severity.ERROR, for_any_target=True, needs=[traits.BRANCHES, traits.IRREGULARITY])
def missing_terminator(facts: Facts) -> Iterator[Finding]:
    """A block does not end in a terminator.

    Control never falls through to the next label: each block ends in `br`, `ret`, `switch`, `unreachable` or
    the like, and a definition has at least one block.

    GPUs: all, and files for other targets.

    Not when: a statement that does not parse may be the terminator, or the block is the last of a function
    that has no closing brace yet.

    Example:
        define i32 @next(i32 %x) {
        entry:
          %y = add i32 %x, 1
        done:
          ret i32 %y
        }
    """
    function = facts.function
    if not function.blocks and function.is_well_formed and not may_go_on(function):
        name = function.header_site.name_span
        yield Finding(name, f"`@{function.name}` has no body; a definition needs at least a terminator")
    for block in function.blocks:
        if block.terminator or any(each.is_broken and each.name is None for each in block.instructions):
            continue
        if block is function.blocks[-1]:
            if may_go_on(function):
                continue
        elif not block.instructions and function.blocks[block.index + 1].name == block.name:
            continue
        subject = (
            f"block `%{block.name}`" if block.label else "this block" if block.index else "the entry block"
        )
        if block.instructions:
            yield Finding(
                block.instructions[-1], f"{subject} ends without a terminator, such as `br` or `ret`"
            )
        else:
            yield Finding(block.span, f"{subject} is empty; it needs a terminator, such as `br` or `ret`")
