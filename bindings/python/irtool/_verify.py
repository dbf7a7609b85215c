"""`irtool.verify()` and its report."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from irtool._errors import ArgumentTypeError, OptionError, RunError, require
from irtool._table import table

Mode = Literal["eager", "graph"]


@dataclass(frozen=True)
class Check:
    """One comparison. `max_error` is the largest absolute difference, where there is one."""

    name: str
    mode: Mode
    training: bool
    status: Literal["equal", "differs", "skipped"]
    max_error: float | None
    message: str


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
        columns = sorted({(check.mode, check.training) for check in self.checks})
        rows: dict[str, list[str]] = {}
        remarks: dict[tuple[str, str], list[Check]] = {}
        for check in self.checks:
            row = rows.setdefault(check.name, [check.name] + [""] * len(columns))
            word = check.status.upper() if check.status == "differs" else check.status
            error = f" ({check.max_error:.2g})" if check.max_error else ""
            row[1 + columns.index((check.mode, check.training))] = word + error
            if check.message:
                remarks.setdefault((check.status, check.message), []).append(check)
        lines = [table(["", *(_column(*column) for column in columns)], list(rows.values())), ""]
        for (status, message), checks in sorted(remarks.items(), key=lambda item: item[0][0]):
            names = ", ".join(dict.fromkeys(check.name for check in checks))
            where = "; ".join(dict.fromkeys(_column(each.mode, each.training) for each in checks))
            text = message.replace("; ", "\n")
            lines += [f"{status}: {names} ({where})", textwrap.indent(text, "  ")]
        for path, places in itertools.groupby(self.unreached, lambda place: place.path):
            numbers = ", ".join(str(place.line) for place in places)
            lines.append(f"changed, but never reached by these inputs: {path}:{numbers}")
        return "\n".join([*lines, self._verdict()])

    def _verdict(self) -> str:
        counts = {
            s: sum(c.status == s for c in self.checks) for s in ("equal", "differs", "skipped")
        }
        rest = f"; {counts['skipped']} could not be compared" if counts["skipped"] else ""
        if counts["differs"]:
            return f"The two differ, in {counts['differs']} of {len(self.checks)} checks{rest}."
        if not self.equal:
            return f"Nothing is proven: no difference was found{rest}."
        return f"The two are equal in {counts['equal']} checks{rest}."


def _column(mode: str, training: bool) -> str:
    return f"{mode}, {'train' if training else 'eval'}"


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

    Raises:
        irtool.Error: Also a `RuntimeError` if `old` does not run on these inputs, and a
            `TypeError` or `ValueError` for a bad argument.
    """
    require("seed", seed, int)
    require("keywords", {} if keywords is None else keywords, Mapping)
    for name, value in (("rtol", rtol or 0), ("atol", atol or 0)):
        require(name, value, int, float)
        if not 0 <= value < math.inf:
            raise OptionError(f"{name} must be zero or more")
    if mode not in (None, "eager", "graph") or not 0 <= seed < 2**31:
        raise OptionError("mode must be `eager` or `graph`, and seed from 0 to 2**31 - 1")

    # These import NumPy, which the rest of the package does without.
    from irtool._runtime.channel import Failure
    from irtool._runtime.compare import Tolerance
    from irtool._runtime.frameworks import adapter_of
    from irtool._runtime.side import Side
    from irtool._runtime.verifier import Verifier

    sides, tensors = [], []
    arguments = inputs, dict(keywords or {})
    try:
        for name, network in (("old", old), ("new", new)):
            adapter = None if isinstance(network, type) else adapter_of(network)
            if adapter is None:
                raise ArgumentTypeError(
                    f"{name} must be a Cell or a Module, not {type(network).__name__}"
                )
            if adapter.is_lazy(network):
                raise Failure(f"{name} has lazy parameters: call it once first")
            state = adapter.state(network).values()
            first = next(iter([*state, *adapter.tensors_in(arguments).values()]), None)
            adapter.device = adapter.device if first is None else adapter.device_of(first)
            sides.append(Side(adapter, network, arguments))
            tensors.append(set(map(id, state)))
        modes = (mode,) if mode else sides[1].default_modes
        verifier = Verifier(sides[0], sides[1], modes, "eager", seed, Tolerance(rtol, atol))
        verifier.share("edit" if tensors[0] & tensors[1] else "caller")
        return read_report(verifier.report())
    except Failure as failure:
        raise RunError(str(failure)) from None
