"""A network that a command builds from its name, with its weights and arguments."""

from __future__ import annotations

import contextlib
import os
from typing import Any, Callable

from . import inputs, places
from .adapter import Adapter
from .changes import Passage, methods_of, watching
from .failures import explained
from .model import Model
from .side import Side
from .structure import Value
from .weights import load_weights


class Built:
    def __init__(
        self,
        named: str,
        options: dict[str, Any],
        rewrite: Callable[[str], str | None],
        lines: set[tuple[str, int]] | None = None,
    ) -> None:
        """`lines` gets those that importing and building it run."""
        seed = options["seed"]
        with explained(), contextlib.ExitStack() as stack:
            arguments = inputs.described(options["input"], seed)
            self.model = Model(named, seed, rewrite)
            self.model.import_frameworks()
            if lines is not None:
                files = self.model.importer.files
                stack.enter_context(watching(lambda path: path in files.values(), lines.add))
            self.model.load()
            self.adapter: Adapter
            self.adapter, self.network = self.model.build(options["device"], seed)
            if options["weights"]:
                load_weights(self.adapter, self.network, options["weights"])
            if options["inputs"]:
                self.adapter.seed(seed)
                arguments = inputs.evaluated(
                    options["inputs"], self.adapter, vars(self.model.module)
                )
        self.arguments = arguments


class BuiltSide(Side):
    def __init__(
        self, named: str, options: dict[str, Any], rewrite: Callable[[str], str | None]
    ) -> None:
        lines: set[tuple[str, int]] = set()
        built = Built(named, options, rewrite, lines)
        super().__init__(built.adapter, built.network, built.arguments)
        self._model = built.model
        self._reached |= lines
        self._by_method = options["same_file"]
        if built.adapter.is_lazy(built.network):
            with explained(self._inputs.describe()):
                positional, by_name = self._inputs.make({})
                built.adapter.runner(built.network, "eager", False)(*positional, **by_name)

    def passages(self) -> dict[Any, Passage]:
        """The files, by where they lie from the model's own; within one file, the methods."""
        if self._by_method:
            return methods_of(self._adapter.layers(self._network))
        main = str(self._model.module.__file__)
        return {
            "" if path == main else os.path.relpath(path, main): Passage(
                path, 1, places.rewritten.get(path) or places.text_on_disk(path)
            )
            for path in self._model.importer.files.values()
        }

    def state_from_seed(self, seed: int, keys: list[str]) -> dict[str, Value]:
        """Some tensors of the network as another seed builds it."""
        with explained():
            adapter, network = self._model.build(str(self._adapter.device), seed)
            if network is self._network or adapter.is_lazy(network):
                return {}
            return {k: adapter.read(t) for k, t in adapter.state(network).items() if k in keys}
