"""What a worker can be asked to do. Only plain data and bytes pass through its parent."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import os
import sys
from typing import Any, Callable

from .._common.failures import Failure, bad_pairing, explain, explained, install_advice
from .._frameworks import FRAMEWORKS
from .._frameworks.base import KINDS
from .channel import Channel


def _import(name: str) -> Any:
    """Late, so that a missing NumPy is an ordinary failure."""
    return importlib.import_module(name, __package__)


class _Jobs:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def _build(self, kind: str, named: str, options: dict[str, Any]) -> Any:
        def rewrite(path: str) -> Any:
            return self._channel.call("rewrite", path) if options["rewrite"] else None

        if not any(map(importlib.util.find_spec, ("numpy", "torch", "mindspore"))):
            raise Failure(install_advice("torch", "mindspore"))
        try:
            return getattr(_import(".built"), kind)(named, options, rewrite)
        finally:
            if bad_pairing() and not options.get("is_quiet"):
                print(f"irtool: warning: {bad_pairing()}", file=sys.stderr)

    def run(self, named: str, options: dict[str, Any]) -> Any:
        built = self._build("Built", named, options)
        inputs = _import(".._frameworks.inputs").Inputs(
            built.framework, built.network, built.arguments
        )
        return _import(".run").run(built.framework, built.network, inputs, options)

    def graph(self, named: str, options: dict[str, Any]) -> Any:
        os.environ["MS_JIT"] = "0"  # Shapes are seen only where Python runs the code.
        built = self._build("Built", named, {**options, "device": "cpu"})
        runs = bool(options["input"] or options["inputs"])
        return _import(".drawing").graph_of(built, runs, options["compares"])

    def transform(self, names: list[str], named: str, options: dict[str, Any]) -> Any:
        built = self._build("Built", named, options)
        return _import(".transforming").transform(built, names, options)

    def load(self, named: str, options: dict[str, Any]) -> None:
        self._side = self._build("BuiltSide", named, options)
        self._served = _import(".remote").Served(self._side)

    def answer(self, request: bytes) -> Any:
        return self._served.answer(request)

    def verify(self, options: dict[str, Any]) -> Any:
        modes = (options["mode"],) if options["mode"] else self._side.default_modes
        tolerance = _import(".._verifying.compare").Tolerance(options["rtol"], options["atol"])
        verifier = _import(".._verifying.verifier").Verifier(
            _import(".remote").OtherSide(self._channel),
            self._side,
            modes,
            options["old_mode"],
            options["seed"],
            tolerance,
        )
        verifier.share("file" if options["weights"] else "seed")
        report = verifier.report(options["partial"])
        if verifier.new_failure:
            raise Failure(f"NEW does not run: {verifier.new_failure}")
        return report

    def devices(self, package: str) -> list[dict[str, Any]]:
        if importlib.util.find_spec(package) is None:
            raise Failure(install_advice(package))
        try:
            importlib.import_module(package)
        except Exception as error:
            raise Failure(f"{package} cannot be imported: {explain(error)}") from None
        _import("numpy")  # No device is usable without it.
        framework = FRAMEWORKS[package]()
        rows: list[dict[str, Any]] = []
        for kind in reversed(KINDS):
            row = {"version": framework.version, "kind": kind, "reason": bad_pairing()}
            try:
                with explained():
                    cards = framework.cards(kind)
            except Failure as reason:
                rows.append({**row, "reason": str(reason)})
                continue
            rows += [
                {**row, "index": i, **card._asdict(), "usable": True}
                for i, card in enumerate(cards)
            ]
        return rows


def serve(channel: Channel) -> None:
    jobs = _Jobs(channel)

    def guarded(job: Callable[..., Any], *arguments: Any) -> Any:
        with explained():
            return job(*arguments)

    names = (name for name in vars(_Jobs) if not name.startswith("_"))
    channel.handlers = {name: functools.partial(guarded, getattr(jobs, name)) for name in names}
    channel.result()
