"""Talks to a language server through pygls, as an editor would."""

import asyncio
import contextlib
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from pygls.workspace import TextDocument

from support.program import PROGRAM

at = types.Position


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.documents, self.published, self.messages = {}, {}, []
        typed = self.protocol.get_result_type  # It rejects Ruff's capabilities.
        self.protocol.get_result_type = lambda name: None if name == "initialize" else typed(name)

        @self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def _(params):
            self.published[params.uri].put_nowait(params)

        @self.feature(types.WINDOW_SHOW_MESSAGE)
        def _(params):
            self.messages.append(params.message)

    def open(self, path, text=None):
        uri = path if str(path).startswith("untitled:") else Path(path).resolve().as_uri()
        text = Path(path).read_bytes().decode() if text is None else text
        self.documents[uri], self.published[uri] = TextDocument(uri, text, 0), asyncio.Queue()
        item = types.TextDocumentItem(uri, "python", 0, text)
        self.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return uri

    def type(self, uri, start, text, end=None):
        change = types.TextDocumentContentChangePartial(types.Range(start, end or start), text)
        document = self.documents[uri]
        document.apply_change(change)
        document.version += 1
        name = types.VersionedTextDocumentIdentifier(document.version, uri)
        self.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def apply(self, uri, action):
        for edit in reversed(action.edit.changes[uri]):
            self.type(uri, edit.range.start, edit.new_text, edit.range.end)
        return self.documents[uri].source

    async def findings(self, uri):
        """The next that are about the present text."""
        while True:
            params = await asyncio.wait_for(self.published[uri].get(), 60)
            if params.version == self.documents[uri].version:
                return params.diagnostics

    async def actions(self, uri, place, only=None, trigger=None):
        name, context = (
            types.TextDocumentIdentifier(uri),
            types.CodeActionContext([], only, trigger),
        )
        return await self.text_document_code_action_async(
            types.CodeActionParams(name, place, context)
        )

    async def hints(self, uri):
        whole = types.Range(at(0, 0), at(1_000_000, 0))
        params = types.InlayHintParams(types.TextDocumentIdentifier(uri), whole)
        found = await self.text_document_inlay_hint_async(params)
        return {(each.position.line, each.position.character): each.label for each in found}

    async def hover(self, uri, place):
        params = types.HoverParams(types.TextDocumentIdentifier(uri), place)
        found = await self.text_document_hover_async(params)
        return found and found.contents.value


@contextlib.asynccontextmanager
async def started(program=PROGRAM):
    editor = Editor()
    await editor.start_io(str(program), "server")
    params = types.InitializeParams(types.ClientCapabilities(), root_uri=Path.cwd().as_uri())
    await editor.initialize_async(params)
    editor.initialized(types.InitializedParams())
    try:
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()
