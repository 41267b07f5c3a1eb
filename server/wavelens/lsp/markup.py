"""Gives Markdown to the clients that show it, and the same words as plain text to the others."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from wavelens.lsp.capabilities import Capabilities

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


def markup_for(client: Capabilities, markdown: str) -> dict[str, str]:
    """A MarkupContent. The protocol has no capability for the tooltips of hints, so they follow hovers."""
    kind = client.first_of("textDocument.hover.contentFormat", ("markdown", "plaintext"), "plaintext")
    return {"kind": kind, "value": markdown if kind == "markdown" else plain_text(markdown)}


@lru_cache(maxsize=1024)
def plain_text(markdown: str) -> str:
    return "".join(_pieces(_parser().parse(markdown))).strip()


@cache
def _parser() -> "MarkdownIt":
    # Few clients need it, so it is not loaded at start-up.
    from markdown_it import MarkdownIt

    parser = MarkdownIt()
    # By default a `file:` link would be left as it is written.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


def _pieces(tokens: "list[Token]") -> Iterator[str]:
    for token in tokens:
        match token.type:
            case "inline":
                yield from _pieces(token.children or [])
            case "text" | "code_inline" | "html_inline":
                yield token.content
            case "fence":
                yield f"{token.content}\n"
            case "list_item_open":
                yield f"{token.info}{token.markup} "
            case "paragraph_close":
                yield "\n" if token.hidden else "\n\n"
            case "softbreak" | "hardbreak" | "ordered_list_close" | "bullet_list_close":
                yield "\n"
