"""`irtool transform`, on a network that a worker has built."""

from __future__ import annotations

import inspect
import warnings
from typing import Any

from .._common.failures import Failure, explained
from .._frameworks.inputs import Inputs
from .built import Built
from .own_package import import_irtool

_QUANTISING_ERROR = 0.05  # Of the largest output.


def transform(built: Built, names: list[str], options: dict[str, Any]) -> dict[str, Any]:
    """Writes nothing unless some transform changed something, and the result was verified."""
    import_irtool("`transform` needs")
    from irtool import Error, SymbolTree, transforms

    built.framework.runner(built.network, "eager", False)  # Puts it in inference mode.
    outcome: dict[str, Any] = {"report": "", "differs": False, "diff": "", "files": []}
    try:
        tree, results = SymbolTree.create(built.network), []
        for name in names:
            function = getattr(transforms, name.replace("-", "_"))
            takes = inspect.signature(function).parameters
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # The summary says it.
                results.append(
                    function(tree, **{k: v for k, v in options["settings"].items() if k in takes})
                )
        outcome["summary"] = "\n".join(map(repr, results))
        if not any(results):
            raise Failure(f"{outcome['summary']}\nSo there is nothing to write.")
        if options["input"] or options["inputs"]:
            report = _verify(
                built, tree.get_network(), {each.name for each in results if each}, options
            )
            outcome.update(report=repr(report), differs=not report)
        if outcome["differs"]:
            return outcome
        if options["output"] is None:
            return {**outcome, "diff": tree.diff()}
        return {**outcome, "files": tree.save(options["output"], weights=True)}
    except Error as error:
        raise Failure(str(error)) from None


def _verify(built: Built, new: Any, done: set[str], options: dict[str, Any]) -> Any:
    from irtool import verify

    framework, atol = built.framework, options["atol"]
    inputs = Inputs(framework, built.network, built.arguments)
    if "quantise_weights" in done and atol is None:
        positional, named = inputs.make({})
        with explained(inputs.describe()):
            result = framework.runner(built.network, "eager", False)(*positional, **named)
        values = [framework.view(each) for each in framework.tensors_in(result).values()]
        sizes = [float(abs(each.array).max()) for each in values if each.is_float and each.size]
        atol = _QUANTISING_ERROR * max(sizes, default=0)
    positional, named = inputs.make({})
    return verify(
        built.network,
        new,
        *positional,
        keywords=named,
        mode="eager",
        seed=options["seed"],
        rtol=options["rtol"],
        atol=atol,
        partial=True,
        inference=done != {"checkpoint_activations"},
    )
