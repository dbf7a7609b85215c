"""The commands that need a framework. The native program checks them, and hands them over."""

from __future__ import annotations

import contextlib
import json
import os
import re
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any, cast

from irtool import _core
from irtool._common import places
from irtool._common.failures import Failure
from irtool._common.table import table
from irtool._errors import Error, translated
from irtool._verify import read_report
from irtool._worker import revision
from irtool._worker.process import Lost, Worker

_DONE, _DIFFERS, _TROUBLE = 0, 1, 2
_DEVICE_FIELDS = ("version", "kind", "index", "name", "memory", "capability", "usable", "reason")


class _Command:
    def __init__(self, command: _core.Command, stack: contextlib.ExitStack) -> None:
        self._command = command
        self._stack = stack
        self._operands = [os.fsdecode(operand) for operand in command.operands]
        given = [(name, os.fsdecode(value)) for name, value in command.options]
        last = self._last = dict(given)
        self._device = last.get("device", "auto")
        self._options = {
            **{key: [value for name, value in given if name == key] for key in ("input", "inputs")},
            **{name: last.get(name) for name in ("weights", "mode")},
            **{name: float(last[name]) if name in last else None for name in ("rtol", "atol")},
            **{name: name in last for name in ("rewrite", "train", "partial")},
            "device": self._device,
            "old_mode": last.get("old-mode", "eager"),
            "seed": int(last.get("seed", 0)),
            "repeat": int(last.get("repeat", 5)),
            "output": last.get("o"),
        }
        self._changed: list[str] = []

    def _start(self, device: str, option: str = "python", directory: Path | None = None) -> Worker:
        """One for the CPU sees no card, so that a model which looks for one stays there."""
        python = self._last.get(option, self._last.get("python", sys.executable))
        timeout = float(self._last["timeout"]) if "timeout" in self._last else None
        worker = Worker(
            self._stack, python, timeout, sees_cards=device != "cpu", directory=directory
        )
        worker.handlers = {"rewrite": self._rewrite}
        return worker

    def _rewrite(self, path: str) -> str | None:
        try:
            with translated():
                text = self._command.rewrite(os.fsencode(path))
        except SyntaxError:
            return None  # Python says what is wrong with it.
        except Error as error:
            raise Failure(f"{places.short_path(path)}: {error}") from None
        if text is not None:
            places.rewritten[path] = text
            self._changed.append(places.short_path(path))
        return text

    def _say_what_changed(self) -> None:
        changed = ", ".join(self._changed) + " in memory" if self._changed else "nothing"
        print(f"The passes changed {changed}.", file=sys.stderr)

    def _print(self, report: dict[str, Any], text: str) -> None:
        print(json.dumps(report, indent=2) if self._last.get("format") == "json" else text)

    def _graph_of(self, named: bytes, rewrites: bool) -> str:
        compares = "diff" in self._last or "rewrite" in self._last
        options = {**self._options, "rewrite": rewrites, "compares": compares}
        packed: str = self._start("cpu").call("graph", os.fsdecode(named), options)
        return packed

    def graph(self) -> int:
        with translated():
            self._command.draw(self._graph_of)
        return _DONE

    show = graph

    def run(self) -> int:
        report = self._start(self._device).call("run", self._operands[0], self._options)
        if self._options["rewrite"]:
            self._say_what_changed()
        rows = [
            [
                each["name"],
                "x".join(map(str, each["shape"])) or "scalar",
                each["dtype"],
                _range(each),
            ]
            for each in report["outputs"]
        ]
        steady = report["steady_ms"]
        lines = [
            "{framework} {version} on {device}, {mode} mode".format(**report),
            table(["", "shape", "dtype", "range"], rows) if rows else "The result holds no tensor.",
            f"first call {report['first_call_ms']:.2f} ms"
            + (
                ""
                if steady is None
                else f", then {steady:.2f} ms (median of {self._options['repeat']})"
            ),
        ]
        self._print(report, "\n".join(lines))
        return _DONE

    def _absolute_files(self) -> dict[str, Any]:
        """OLD runs in another directory, and must get the same weights and inputs."""
        weights = self._last.get("weights")
        inputs = [
            re.sub(r"^(\w+=)?(.*\.npy)$", lambda m: (m[1] or "") + os.path.abspath(m[2]), each)
            for each in cast("list[str]", self._options["input"])
        ]
        return {"weights": weights and os.path.abspath(weights), "input": inputs}

    def verify(self) -> int:
        names, directory = [self._operands[0], self._operands[-1]], None
        has_two = len(self._operands) > 1 or "against" in self._last
        rewrites = self._options["rewrite"] or not has_two
        options = self._options
        if "against" in self._last:
            scratch = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="irtool-")))
            names[0], directory = revision.check_out(names[0], self._last["against"], scratch)
            options = {**options, **self._absolute_files()}
        old, new = self._start("cpu", "old-python", directory), self._start(self._device)
        new.handlers = {**new.handlers, "old": lambda request: old.call("answer", request)}
        # Both import their frameworks at once.
        reference = {"device": "cpu", "rewrite": False, "is_quiet": "old-python" not in self._last}
        old.send("load", (names[0], {**options, **reference}))
        new.send("load", (names[1], {**options, "rewrite": rewrites}))
        try:
            for side, worker in (("NEW", new), ("OLD", old)):
                try:
                    worker.result()
                except Failure as failure:
                    subject = side if has_two else "the model"
                    raise Failure(f"{subject} does not load: {failure}") from None
            if rewrites:
                self._say_what_changed()
            fields = new.call("verify", options)
        except Failure as failure:
            if str(failure).startswith("OLD") and self._changed and "old-python" not in self._last:
                raise Failure(
                    f"{failure}\nIf it needs an older framework, use --old-python."
                ) from None
            raise
        report = read_report(fields)
        self._print(fields, str(report))
        if any(check.status == "differs" for check in report.checks):
            return _DIFFERS
        return _DONE if report else _TROUBLE

    def transform(self) -> int:
        names, model = self._operands
        settings: dict[str, Any] = (
            {"target": self._last["target"]} if "target" in self._last else {}
        )
        for name in {"rank", "group-size"}.intersection(self._last):
            settings[name.replace("-", "_")] = int(self._last[name])
        options = {**self._options, "settings": settings}
        listed = [name.strip() for name in names.split(",") if name.strip()]
        outcome = self._start(self._device).call("transform", listed, model, options)
        print(outcome["diff"], end="")
        unverified = "It is not verified: give --input for that."
        lines = [outcome["summary"], outcome["report"] or unverified]
        if outcome["files"]:
            lines.append(f"Wrote {', '.join(outcome['files'])}.")
        if outcome["files"] and not self._options["weights"]:
            lines.append(
                "The weights are those that the model is built with: --weights gives others."
            )
        print(*lines, *["Nothing was written."] * outcome["differs"], sep="\n", file=sys.stderr)
        return _DIFFERS if outcome["differs"] else _DONE

    def devices(self) -> int:
        workers = {package: self._start("auto") for package in ("mindspore", "torch")}
        for package, worker in workers.items():
            worker.send("devices", (package,))
        rows = []
        for package, worker in workers.items():
            try:
                found = worker.result()
            except (Failure, Lost) as reason:
                found = [{"kind": "cpu", "reason": str(reason)}]
            blank = {"framework": package, **dict.fromkeys(_DEVICE_FIELDS), "usable": False}
            rows += [{**blank, **row} for row in found]
        header = ["framework", "version", "device", "usable", "details"]
        self._print({"schema": 1, "devices": rows}, table(header, list(map(_device_row, rows))))
        return _DONE


def _range(output: dict[str, Any]) -> str:
    if output["not_finite"]:
        return f"{output['not_finite']} values are NaN or infinite"
    return "empty" if output["min"] is None else f"{output['min']:.6g} to {output['max']:.6g}"


def _device_row(row: dict[str, Any]) -> list[str]:
    details = [
        row["name"],
        row["memory"] and f"{row['memory'] / 2**30:.1f} GiB",
        row["capability"] and f"capability {row['capability']}",
        row["reason"] and row["reason"].partition("\n")[0],
    ]
    is_card = row["usable"] and row["kind"] != "cpu"
    return [
        row["framework"],
        row["version"] or "",
        f"{row['kind']}:{row['index']}" if is_card else row["kind"],
        "yes" if row["usable"] else "no",
        ", ".join(filter(None, details)),
    ]


class _Interrupted(BaseException):
    """Unwinds the command, so that its workers end."""


def _interrupt(number: int, _: object) -> None:
    raise _Interrupted(number)


def execute(command: _core.Command) -> int:
    """Returns the exit status."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, _interrupt)
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    try:
        with contextlib.ExitStack() as stack:
            status: int = getattr(_Command(command, stack), command.name)()
            sys.stdout.flush()
            return status
    except _Interrupted as interruption:
        return 128 + int(interruption.args[0])
    except (Failure, Lost, OSError, Error) as error:
        print(f"irtool: error: {error}", file=sys.stderr)
        return _TROUBLE
