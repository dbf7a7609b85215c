"""Calls between two processes, each of which may call back while it answers."""

from __future__ import annotations

import os
import pickle
from collections.abc import Mapping
from typing import Any, Callable

from .._common.failures import Failure

PICKLE_PROTOCOL = 4


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self.incoming = os.fdopen(incoming, "rb")
        self.outgoing = os.fdopen(outgoing, "wb")
        self.handlers: Mapping[str, Callable[..., Any]] = {}

    def send(self, kind: str, content: Any) -> None:
        pickle.dump((kind, content), self.outgoing, PICKLE_PROTOCOL)
        self.outgoing.flush()

    def receive(self) -> Any:
        return pickle.load(self.incoming)

    def call(self, name: str, *arguments: Any) -> Any:
        self.send(name, arguments)
        return self.result()

    def result(self) -> Any:
        """Answers the other side's calls until its own answer comes."""
        while True:
            kind, content = self.receive()
            if kind == "result":
                return content
            if kind == "failure":
                raise Failure(content)
            try:
                answer = "result", self.handlers[kind](*content)
            except Failure as failure:
                answer = "failure", str(failure)
            self.send(*answer)
