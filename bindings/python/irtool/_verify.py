"""`irtool.verify()` and its report."""

from __future__ import annotations

import itertools
import math
import textwrap
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from irtool._common.failures import Failure
from irtool._common.table import table
from irtool._errors import ArgumentTypeError, OptionError, RunError, require, require_each
from irtool._frameworks import framework_of_network

Mode = Literal["eager", "graph"]

# A comparison sets the process's seeds, precision and mode.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True)
class Check:
    """One comparison. `max_error` is the largest absolute difference, where there is one.

    `call` counts the given calls from 1.
    """

    name: str
    mode: Mode
    training: bool
    status: Literal["equal", "differs", "skipped"]
    max_error: float | None
    message: str
    call: int = 1


@dataclass(frozen=True)
class Line:
    """A line of source."""

    path: str
    line: int


@dataclass(frozen=True, repr=False)
class Report:
    """True if the networks are equal. It prints as a table."""

    equal: bool
    checks: list[Check]
    unreached: list[Line]

    def __bool__(self) -> bool:
        return self.equal

    def __repr__(self) -> str:
        lines = []
        for call, group in itertools.groupby(self.checks, lambda check: check.call):
            lines += [f"call {call}"] * self._has_calls() + [_table_of(list(group)), ""]
        remarks: dict[tuple[str, str], list[Check]] = {}
        for check in self.checks:
            if check.message:
                remarks.setdefault((check.status, check.message), []).append(check)
        for (status, message), checks in sorted(remarks.items(), key=lambda item: item[0][0]):
            text = textwrap.indent(message.replace("; ", "\n"), "  ")
            lines += [f"{status}: {self._names(checks)}", text]
        if self.unreached and not self.equal and not self._count("differs"):
            lines.append("Give more calls to reach the changed lines; --partial accepts them.")
        return "\n".join([*lines, self._verdict()])

    def _has_calls(self) -> bool:
        return any(check.call > 1 for check in self.checks)

    def _count(self, status: str) -> int:
        return sum(check.status == status for check in self.checks)

    def _names(self, checks: list[Check]) -> str:
        """As in `outputs, buffers (graph, eval; graph, train)`."""
        columns: dict[str, list[str]] = {}
        for check in checks:
            call = f"call {check.call}, " * self._has_calls()
            columns.setdefault(check.name, []).append(call + _column(check.mode, check.training))
        names: dict[str, list[str]] = {}
        for name, where in columns.items():
            names.setdefault("; ".join(where), []).append(name)
        return ", ".join(f"{', '.join(group)} ({where})" for where, group in names.items())

    def _verdict(self) -> str:
        if self._count("differs"):
            text = f"The two differ, in {self._count('differs')} of {len(self.checks)} checks."
        elif self.equal:
            text = f"The two are equal in {self._count('equal')} checks."
        else:
            text = "Nothing is proven, though no difference was found."
        skipped = [check for check in self.checks if check.status == "skipped"]
        if skipped:
            text += f" These could not be compared, and were skipped: {self._names(skipped)}."
        places = [
            f"{path}:{', '.join(str(place.line) for place in group)}"
            for path, group in itertools.groupby(self.unreached, lambda place: place.path)
        ]
        if places:
            text += f" Changed, but never reached by these inputs: {'; '.join(places)}."
        return text


def _column(mode: str, training: bool) -> str:
    return f"{mode}, {'train' if training else 'eval'}"


def _table_of(checks: list[Check]) -> str:
    columns = sorted({(check.mode, check.training) for check in checks})
    rows: dict[str, list[str]] = {}
    for check in checks:
        row = rows.setdefault(check.name, [check.name] + [""] * len(columns))
        word = check.status.upper() if check.status == "differs" else check.status
        error = f" ({check.max_error:.2g})" if check.max_error else ""
        row[1 + columns.index((check.mode, check.training))] = word + error
    return table(["", *(_column(*column) for column in columns)], list(rows.values()))


def read_report(fields: dict[str, Any]) -> Report:
    checks = [Check(**check) for check in fields["checks"]]
    return Report(fields["equal"], checks, [Line(**line) for line in fields["unreached"]])


def verify(
    old: Any,
    new: Any,
    *inputs: Any,
    keywords: Mapping[str, Any] | None = None,
    mode: Mode | None = None,
    seed: int = 0,
    rtol: float | None = None,
    atol: float | None = None,
    calls: Sequence[tuple[Any, ...]] = (),
    partial: bool = False,
    inference: bool = False,
) -> Report:
    """Checks that two networks compute the same, and leaves both as it found them.

    Each runs on the device that it is on. `new` runs with the weights of `old`, unless it shares
    tensors with it, as the result of `SymbolTree.get_network()` does.

    Args:
        old: The reference, a Cell or Module. It runs eagerly.
        new: The network to check.
        inputs: The arguments of a call.
        keywords: Its arguments by name.
        mode: How `new` runs. By default both ways for MindSpore, and eagerly for PyTorch.
        seed: For dropout and other random numbers.
        rtol: The relative tolerance. By default, it follows from each dtype.
        atol: The absolute tolerance. By default, it follows from the size of each result.
        calls: Further calls, each a tuple of arguments. `keywords` go to all of them.
        partial: Accepts changed lines that no call reaches.
        inference: Compares only the outputs in inference mode, and each network keeps its own
            weights. That suits an edit which changes the checkpoint's keys, as folding does.

    Raises:
        irtool.Error: Also a `RuntimeError` if `old` does not run on these inputs, and a
            `TypeError` or `ValueError` for a bad argument.
    """
    require("seed", seed, int)
    require("keywords", {} if keywords is None else keywords, Mapping)
    require("partial", partial, bool)
    require("inference", inference, bool)
    require_each("calls", calls, tuple)
    for name, value in (("rtol", rtol or 0), ("atol", atol or 0)):
        require(name, value, int, float)
        if not 0 <= value < math.inf:
            raise OptionError(f"{name} must be zero or more")
    if mode not in (None, "eager", "graph") or not 0 <= seed < 2**31:
        raise OptionError("mode must be `eager` or `graph`, and seed from 0 to 2**31 - 1")

    # These import NumPy, which the rest of the package does without.
    from irtool._verifying.compare import Tolerance
    from irtool._verifying.side import Side
    from irtool._verifying.tracing import Coverage
    from irtool._verifying.verifier import Verifier

    given = [inputs, *calls] if inputs or not calls else calls
    arguments = [(call, dict(keywords or {})) for call in given]
    others = set(threading.enumerate()) - {threading.current_thread()}
    # A notebook's own threads are daemons, and draw no random numbers.
    has_rivals = mode != "graph" and not all(thread.daemon for thread in others)

    def side_of(name: str, network: Any) -> tuple[Side, set[int]]:
        framework = None if isinstance(network, type) else framework_of_network(network)
        if framework is None:
            raise ArgumentTypeError(
                f"{name} must be a Cell or a Module, not {type(network).__name__}"
            )
        if framework.has_lazy_parameters(network):
            raise Failure(f"{name} has lazy parameters: call it once first")
        state = framework.state(network).values()
        first = next(iter([*state, *framework.tensors_in(arguments).values()]), None)
        framework.device = framework.device if first is None else framework.device_of(first)
        framework.has_rivals = has_rivals
        return Side(framework, network, arguments, Coverage()), set(map(id, state))

    try:
        with _ONE_AT_A_TIME:
            (before, tensors), (after, new_tensors) = side_of("old", old), side_of("new", new)
            modes = (mode,) if mode else after.default_modes
            verifier = Verifier(before, after, modes, "eager", seed, Tolerance(rtol, atol))
            if inference:
                return read_report(verifier.report_on_inference())
            verifier.share("edit" if tensors & new_tensors else "caller")
            return read_report(verifier.report(partial))
    except Failure as failure:
        raise RunError(str(failure)) from None
