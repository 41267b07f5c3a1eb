"""The code actions that show something and change nothing."""

from collections.abc import Iterator, Sequence

from lsprotocol import types as lsp

from wavelens.ide.actions.offers import QuickFix
from wavelens.lsp.features.lane_map import lane_map_actions
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.text.span import Span


def view_actions(
    server: Server, file: OpenFile, span: Span, fixes: Sequence[QuickFix]
) -> Iterator[lsp.CodeAction]:
    yield from lane_map_actions(server, file, span)
