"""Why a value is divergent or uniform, as Markdown with links."""

from collections.abc import Sequence

from wavelens.analysis.uniformity.explain import Explanation, Step
from wavelens.ide import markdown
from wavelens.ide.lines import document_span

_STEPS_AT_EACH_END = 5


def verdict(explanation: Explanation) -> str:
    if not explanation.is_divergent:
        return "uniform"
    return "assumed divergent" if explanation.is_assumed else "divergent"


def why_markdown(explanation: Explanation, uri: str) -> str:
    """A chain as a numbered list, with the middle of a long one left out; otherwise one sentence."""
    steps = explanation.steps
    if len(steps) <= 1:
        return f"{markdown.with_names(explanation.summary)}."
    hidden = len(steps) - 2 * _STEPS_AT_EACH_END
    if hidden <= 1:
        return _numbered(steps, 1, uri)
    head, tail = steps[:_STEPS_AT_EACH_END], steps[-_STEPS_AT_EACH_END:]
    ends = _numbered(head, 1, uri), _numbered(tail, len(steps) - len(tail) + 1, uri)
    return f"\n\n… {hidden} more steps …\n\n".join(ends)


def _numbered(steps: Sequence[Step], first: int, uri: str) -> str:
    return "\n".join(
        f"{number}. {markdown.with_names(step.text)} — *{step.kind.value}*, "
        + markdown.line_link(uri, document_span(step.value).line)
        for number, step in enumerate(steps, first)
    )
