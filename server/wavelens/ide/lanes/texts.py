"""What hovers and inlay hints say about lanes and memory, as Markdown."""

from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import describe_lanes
from wavelens.analysis.memory.costs import Costed, authors_costs
from wavelens.analysis.memory.judgement import is_costly
from wavelens.analysis.memory.reasons import assumptions_of
from wavelens.analysis.memory.screening import may_have_findings
from wavelens.ide import markdown
from wavelens.ide.lanes.figures import (
    costs_of,
    offsets_in_words,
    short_cost,
    summary_of,
    title_of,
    totals_in_words,
)
from wavelens.ide.lanes.lane_map import drawing_of, is_wasteful
from wavelens.ir.instructions import Instruction, Local


def lanes_paragraph(facts: Facts, value: Local, user: Instruction | None = None) -> str:
    """Empty if there is nothing to add to LLVM's verdict. `user` must use the value."""
    words = describe_lanes(facts, value, user)
    if not words:
        return ""
    full_stop = "" if words.endswith(".") else "."
    return f"**Lanes:** {markdown.with_names(words)}{full_stop}"


def access_hover(facts: Facts, instruction: Instruction) -> str:
    """Empty unless the instruction accesses memory."""
    return "\n\n".join(
        filter(None, (part for each in costs_of(instruction, facts) for part in _parts(each, facts)))
    )


def _parts(costed: Costed, facts: Facts) -> Iterator[str]:
    yield f"**{markdown.plain(title_of(costed))}.** {markdown.sentence(summary_of(costed, facts))}"
    if costed.observed and costed.observed.totals.executions > 1:
        yield f"That was its worst in the run, which had {totals_in_words(costed.observed.totals)}."
    yield markdown.plain(offsets_in_words(costed, facts))
    if is_wasteful(costed):
        yield markdown.fenced("\n".join(drawing_of(costed, facts)), "text")
    if assumptions := assumptions_of(costed, facts):
        yield f"*Assumed:* {markdown.plain('. '.join(assumptions))}."


def cost_hints(facts: Facts) -> dict[Instruction, str]:
    """A short label for each costly access. It is an analysis, so ask for it with `facts.get`."""
    costs = facts.get(authors_costs) if facts.get(may_have_findings) else []
    return {each.access.instruction: short_cost(each) for each in costs if is_costly(each, facts)}
