"""A network that a command builds from its name, with its weights and arguments."""

from __future__ import annotations

import contextlib
from typing import Any, Callable

from .._common import places
from .._common.failures import Failure, explained
from .._common.structure import Value
from .._frameworks import inputs
from .._frameworks.base import Framework
from .._frameworks.weights import load_weights
from .._verifying.side import Side
from .._verifying.tracing import Coverage
from .model import Model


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

        def prepare(framework: Framework) -> None:
            with contextlib.suppress(Failure):  # The network may be the other framework's.
                framework.select(framework.choose(options["device"]))
            framework.seed(seed)
            if coverage is not None and framework.package == "mindspore":
                # Ascend reads the setting once, at the first operator.
                self._for_good.enter_context(framework.full_precision())

        with explained():
            self.calls = [inputs.described(options["input"], seed)]
            self.model = Model(named, rewrite, prepare)
            self.model.load()
            self.framework: Framework
            with (
                coverage.recording(places.is_model_code, True)
                if coverage
                else contextlib.ExitStack()
            ):
                self.framework, self.network = self.model.build(options["device"], seed)
            if options["weights"]:
                load_weights(self.framework, self.network, options["weights"])
            if options["inputs"]:
                self.framework.seed(seed)
                names = vars(self.model.module)
                self.calls = [inputs.evaluated(e, self.framework, names) for e in options["inputs"]]
        self.arguments = self.calls[-1]


class BuiltSide(Side):
    def __init__(
        self, named: str, options: dict[str, Any], rewrite: Callable[[str], str | None]
    ) -> None:
        coverage = Coverage()
        self._built = built = Built(named, options, rewrite, coverage)
        super().__init__(built.framework, built.network, built.calls, coverage)
        if built.framework.has_lazy_parameters(built.network):
            with explained(self._calls[0].describe()):
                positional, by_name = self._calls[0].make({})
                built.framework.runner(built.network, "eager", False)(*positional, **by_name)

    def prepare(self, weights: dict[str, Value], inputs: list[dict[str, Value]]) -> None:
        """Nobody needs this network's own weights back."""
        for key, tensor in self._framework.state(self._network).items():
            if key in weights:
                self._framework.write(tensor, weights[key])
        super().prepare({}, inputs)

    def state_from_seed(self, seed: int, keys: list[str]) -> dict[str, str]:
        """The digests of some tensors of the network as another seed builds it."""
        with explained():
            framework, network = self._built.model.build(str(self._framework.device), seed)
            if network is self._network or framework.has_lazy_parameters(network):
                return {}
            state = framework.state(network)
            return {key: framework.view(state[key]).digest() for key in keys if key in state}
