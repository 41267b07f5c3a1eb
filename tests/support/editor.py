"""A small editor, for driving the real server over stdio. It keeps its text by its own means."""

import asyncio
import re
import sys

import pytest_lsp
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter

SERVER = [sys.executable, "-m", "wavelens", "serve", "--stdio"]
URI = "file:///nowhere/kernel.ll"
TIMEOUT = 120


def modern_capabilities(encoding="utf-16", resolves=True):
    """What VS Code and Neovim declare, as far as the server reads it."""
    kinds = {"valueSet": list(range(1, 26))}
    return {
        "general": {"positionEncodings": [encoding]},
        "window": {"workDoneProgress": True},
        "workspace": {
            "applyEdit": True,
            "workspaceEdit": {"documentChanges": True},
            "inlayHint": {"refreshSupport": True},
        },
        "textDocument": {
            "codeAction": {
                "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "source"]}},
                "isPreferredSupport": True,
                "resolveSupport": {"properties": ["edit"] * resolves},
            },
            "completion": {"completionItem": {"tagSupport": {"valueSet": [1]}}, "completionItemKind": kinds},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": True, "symbolKind": kinds},
            "hover": {"contentFormat": ["markdown", "plaintext"]},
            "publishDiagnostics": {"relatedInformation": True},
            "signatureHelp": {
                "signatureInformation": {
                    "activeParameterSupport": True,
                    "parameterInformation": {"labelOffsetSupport": True},
                }
            },
        },
    }


def client_factory():
    client = pytest_lsp.make_test_lsp_client()
    client.published, client.applied, client.refreshes = [], [], []
    del client.protocol.fm.features[lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS]

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def publish(params):
        client.published.append(params)

    @client.feature(lsp.WORKSPACE_APPLY_EDIT)
    def apply_edit(params):
        client.applied.append(params.edit)
        return lsp.ApplyWorkspaceEditResult(applied=True)

    @client.feature(lsp.WORKSPACE_INLAY_HINT_REFRESH)
    def refresh(_):
        client.refreshes.append("hints")

    return client


class Editor:
    def __init__(self, client):
        self.client = client
        self.uri, self.text, self.version = URI, "", 0

    @property
    def document(self):
        return lsp.TextDocumentIdentifier(self.uri)

    async def start(self, encoding="utf-16", settings=None, resolves=True):
        self._codec, self._unit = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}[encoding]
        capabilities = get_converter().structure(
            modern_capabilities(encoding, resolves), lsp.ClientCapabilities
        )
        params = lsp.InitializeParams(capabilities, initialization_options=settings)
        return await self.client.initialize_session(params)

    async def open(self, text, uri=URI):
        """Returns the diagnostics."""
        self.uri, self.text, self.version = uri, text, self.version + 1
        item = lsp.TextDocumentItem(uri, "llvm", self.version, text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return await self.diagnostics()

    def edit(self, range, text):
        self.text = self.text[: self.offset(range.start)] + text + self.text[self.offset(range.end) :]
        self.version += 1
        document = lsp.VersionedTextDocumentIdentifier(version=self.version, uri=self.uri)
        change = lsp.TextDocumentContentChangePartial(range=range, text=text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def type(self, text, before):
        """Sends one change per character."""
        offset = self.text.index(before)
        for typed, character in enumerate(text):
            position = self.position_at(offset + typed)
            self.edit(lsp.Range(position, position), character)

    def apply(self, workspace_edit):
        [change] = workspace_edit.document_changes
        assert (change.text_document.uri, change.text_document.version) == (self.uri, self.version)
        in_order = sorted(change.edits, key=lambda edit: self.offset(edit.range.start))
        for edit in reversed(in_order):
            self.edit(edit.range, edit.new_text)

    async def diagnostics(self, after=0):
        """Waits for those of the current version. `after` skips that many publications."""

        def current():
            published = self.client.published[after:]
            return [each for each in published if (each.uri, each.version) == (self.uri, self.version)]

        await self.until(current)
        return list(current()[-1].diagnostics)

    async def actions(self, range, only=None):
        context = lsp.CodeActionContext(diagnostics=[], only=only)
        params = lsp.CodeActionParams(self.document, range, context)
        return list(await self.client.text_document_code_action_async(params))

    async def hover(self, needle, skip=0):
        params = lsp.HoverParams(self.document, self.position(needle, skip))
        return await self.client.text_document_hover_async(params)

    @staticmethod
    async def until(condition):
        async with asyncio.timeout(TIMEOUT):
            while not condition():
                await asyncio.sleep(0.01)

    def position(self, needle, skip=0):
        """Of the first occurrence, plus `skip` characters."""
        return self.position_at(self.text.index(needle) + skip)

    def range(self, needle):
        return lsp.Range(self.position(needle), self.position(needle, len(needle)))

    def text_in(self, range):
        return self.text[self.offset(range.start) : self.offset(range.end)]

    def position_at(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return lsp.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._unit)

    def offset(self, position):
        start = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", self.text))][position.line]
        before = self.text[start:].encode(self._codec)[: position.character * self._unit]
        return start + len(before.decode(self._codec))
