"""Why a value is divergent or uniform, as Markdown with links."""

from collections.abc import Iterator, Sequence

from wavelens.analysis.uniformity.explain import Explanation, Step
from wavelens.ide import markdown
from wavelens.ide.lines import document_span

_STEPS_AT_EACH_END = 5


def verdict(explanation: Explanation) -> str:
    if not explanation.is_divergent:
        return "uniform"
    return "assumed divergent" if explanation.is_assumed else "divergent"


def why_markdown(explanation: Explanation, uri: str) -> str:
    return markdown.linked(why_pieces(explanation), uri)


def why_pieces(explanation: Explanation) -> Iterator[str | int]:
    """A chain as a numbered list, with the middle of a long one left out; otherwise one sentence.

    Each number is a line of the file, to link to.
    """
    steps = explanation.steps
    hidden = len(steps) - 2 * _STEPS_AT_EACH_END
    if len(steps) <= 1:
        yield f"{markdown.with_names(explanation.summary)}."
    elif hidden <= 1:
        yield from _numbered(steps, 1)
    else:
        yield from _numbered(steps[:_STEPS_AT_EACH_END], 1)
        yield f"\n\n… {hidden} more steps …\n\n"
        yield from _numbered(steps[-_STEPS_AT_EACH_END:], len(steps) - _STEPS_AT_EACH_END + 1)


def _numbered(steps: Sequence[Step], first: int) -> Iterator[str | int]:
    for number, step in enumerate(steps, first):
        line_break = "\n" if number > first else ""
        yield f"{line_break}{number}. {markdown.with_names(step.text)} — *{step.kind.value}*, "
        yield document_span(step.value).line
