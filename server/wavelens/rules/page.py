"""A rule's page, read from its docstring.

The docstring is a one-line summary, paragraphs on what the rule does and why that is valid, and then
sections: `GPUs:` and `Not when:` in prose, and `Before:` with `After:`, or `Example:`, in indented IR.
"""

import inspect
import re
import textwrap
from typing import NamedTuple

from wavelens.rules.rule import Rule

_HEADING = re.compile(r"^(GPUs|Not when|Before|After|Example):", re.MULTILINE)
_LINK_TO_DOCS = re.compile(r"\[([^]]+)\]\((\w[\w-]*\.md)\)")


class Page(NamedTuple):
    summary: str
    explanation: str
    gpus: str
    exceptions: str
    before: str
    after: str
    """Empty if the rule has no fix."""


def page_of(rule: Rule, is_among_docs: bool = False) -> Page:
    """Anywhere else, a link to another page would lead nowhere, so it becomes that page's name."""
    text = rule.docstring if is_among_docs else _LINK_TO_DOCS.sub(r"\1 (`docs/\2`)", rule.docstring)
    introduction, *rest = _HEADING.split(inspect.cleandoc(text))
    sections = dict(zip(rest[::2], rest[1::2], strict=True))
    summary, _, explanation = introduction.partition("\n\n")
    return Page(
        _prose(summary),
        _prose(explanation),
        _prose(sections.get("GPUs", "")),
        _prose(sections.get("Not when", "")),
        _code(sections.get("Before") or sections.get("Example", "")),
        _code(sections.get("After", "")),
    )


def page_as_markdown(rule: Rule, is_among_docs: bool = False) -> str:
    page = page_of(rule, is_among_docs)
    parts = [
        f"{'##' if is_among_docs else '#'} {rule.name}",
        page.summary,
        f"Severity: {rule.severity}." + ("" if rule.is_default else " Off by default."),
        page.explanation,
        f"**GPUs:** {page.gpus}",
        f"**Not when:** {page.exceptions}",
        f"{'Before' if page.after else 'Example'}:\n\n```llvm\n{page.before}```",
    ]
    if page.after:
        parts.append(f"After:\n\n```llvm\n{page.after}```")
    return "\n\n".join(parts) + "\n"


def _prose(text: str) -> str:
    """Unwraps lines, except those that start a list item or a table row."""
    return re.sub(r"(?<!\n)\n *(?![ \n|]|- )", " ", text.strip())


def _code(text: str) -> str:
    return textwrap.dedent(text).strip() + "\n" if text else ""
