from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.validity.support.doubts import Doubts
from wavelens.rules.validity.support.edges import label_spans


@function_check(Severity.ERROR, for_any_target=True, needs=[traits.BRANCHES])
def branch_to_entry(facts: Facts) -> Iterator[Finding]:
    """A branch goes to the function's entry block.

    The first block may have no predecessors. To loop from the very start, put a block in front that only
    branches to the loop.

    GPUs: all, and files for other targets.

    Not when: the branch does not parse, or another block has the entry block's name.

    Example:
        define void @spin() {
        top:
          br label %top
        }
    """
    function = facts.function
    if not (function.blocks and function.blocks[0].predecessors):
        return
    entry = function.blocks[0]
    if Doubts(function).is_ambiguous(entry.name):
        return
    for block in dict.fromkeys(entry.predecessors):
        branch = block.instructions[-1]
        if not branch.is_broken:
            span = label_spans(branch)[branch.targets.index(entry)]
            yield Finding(span, f"`%{entry.name}` is the entry block, which no branch may go to")
