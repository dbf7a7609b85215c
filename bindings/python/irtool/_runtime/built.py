"""A network that a command builds from its name, with its weights and arguments."""

from __future__ import annotations

import contextlib
from typing import Any, Callable

from . import inputs, places
from .adapter import Adapter
from .channel import Failure
from .failures import explained
from .model import Model
from .side import Side
from .structure import Value
from .tracing import Coverage
from .weights import load_weights


class Built:
    def __init__(
        self,
        named: str,
        options: dict[str, Any],
        rewrite: Callable[[str], str | None],
        coverage: Coverage | None = None,
    ) -> None:
        """`coverage` is given for a comparison, and gets what building the network runs."""
        seed = options["seed"]
        self._for_good = contextlib.ExitStack()

        def prepare(adapter: Adapter) -> None:
            with contextlib.suppress(Failure):  # The network may be the other framework's.
                adapter.select(adapter.choose(options["device"]))
            adapter.seed(seed)
            if coverage is not None and adapter.package == "mindspore":
                # Ascend reads the setting once, at the first operator.
                self._for_good.enter_context(adapter.full_precision())

        with explained():
            self.calls = [inputs.described(options["input"], seed)]
            self.model = Model(named, rewrite, prepare)
            self.model.load()
            self.adapter: Adapter
            with (
                coverage.recording(places.is_model_code, True)
                if coverage
                else contextlib.ExitStack()
            ):
                self.adapter, self.network = self.model.build(options["device"], seed)
            if options["weights"]:
                load_weights(self.adapter, self.network, options["weights"])
            if options["inputs"]:
                self.adapter.seed(seed)
                names = vars(self.model.module)
                self.calls = [inputs.evaluated(e, self.adapter, names) for e in options["inputs"]]
        self.arguments = self.calls[-1]


class BuiltSide(Side):
    def __init__(
        self, named: str, options: dict[str, Any], rewrite: Callable[[str], str | None]
    ) -> None:
        coverage = Coverage()
        self._built = built = Built(named, options, rewrite, coverage)
        super().__init__(built.adapter, built.network, built.calls, coverage)
        if built.adapter.is_lazy(built.network):
            with explained(self._calls[0].describe()):
                positional, by_name = self._calls[0].make({})
                built.adapter.runner(built.network, "eager", False)(*positional, **by_name)

    def prepare(self, weights: dict[str, Value], inputs: list[dict[str, Value]]) -> None:
        """Nobody needs this network's own weights back."""
        for key, tensor in self._adapter.state(self._network).items():
            if key in weights:
                self._adapter.write(tensor, weights[key])
        super().prepare({}, inputs)

    def state_from_seed(self, seed: int, keys: list[str]) -> dict[str, str]:
        """The digests of some tensors of the network as another seed builds it."""
        with explained():
            adapter, network = self._built.model.build(str(self._adapter.device), seed)
            if network is self._network or adapter.is_lazy(network):
                return {}
            state = adapter.state(network)
            return {key: adapter.view(state[key]).digest() for key in keys if key in state}
