"""Asks whether a difference in values can be OLD's own doing: rounding, or random numbers."""

from __future__ import annotations

from typing import Any

from .._common.structure import sampled
from .._frameworks.base import Setting
from .compare import Gap, Tolerance, gaps
from .side import RESULTS

_JITTERS = (1, -1, 2, -2)
_MARGIN = 4  # NEW may stray this many times as far as a jitter moves OLD.
_TOO_NOISY = 1e-2  # Of the largest value.


class Doubts:
    """For one setting of OLD. Each further experiment runs once, and only if it is needed."""

    def __init__(self, old: Any, setting: Setting, tolerance: Tolerance) -> None:
        self._old = old
        self.setting = setting
        self._tolerance = tolerance
        self._moved: dict[Any, dict[str, dict[str, Gap]]] = {}
        self.reference: dict[str, Any] = old.observe(setting)
        outputs = self.reference["outputs"]
        self.failure = outputs if isinstance(outputs, str) else ""

    def _movement(self, side: Any, setting: Setting, base: Any, check: str) -> dict[str, Gap]:
        key = id(side), setting
        if key not in self._moved:
            self._moved[key] = {
                name: gaps(
                    base[name], parts if side is self._old else sampled(parts), self._tolerance
                )
                for name, parts in side.observe(setting).items()
                if isinstance(parts, dict) and isinstance(base.get(name), dict)
            }
        return self._moved[key].get(check, {})

    def _moves_old(self, check: str, **changes: Any) -> dict[str, Gap]:
        return self._movement(self._old, self.setting._replace(**changes), self.reference, check)

    def unrepeatable(self, check: str, names: set[str]) -> set[str]:
        return {name for name in names if self._moves_old(check).get(name, Gap()).fault}

    def drawn_apart(
        self, check: str, names: set[str], new: Any, setting: Setting, seen: Any
    ) -> set[str]:
        """Those that are random in OLD, and in NEW come from a generator that is not OLD's.

        `seen` has samples of what NEW gave.
        """
        redrawn = self._moves_old(check, seed=self.setting.seed + 1)
        names = {name for name in names if redrawn.get(name, Gap()).fault}
        if not names:
            return names
        redrawn = self._movement(new, setting._replace(redraw=True), seen, check)
        return {name for name in names if redrawn.get(name, Gap()).fault}

    def rounding(self, check: str, found: dict[str, Gap], names: set[str]) -> tuple[set[str], bool]:
        """Those within OLD's own rounding noise, and whether that noise drowns the check."""
        within: set[str] = set()
        for jitter in _JITTERS if self._tolerance == Tolerance() else ():
            if within == names:
                break
            noise = self._moves_old(check, jitter=jitter)
            within |= {n for n in names if found[n].error <= _MARGIN * noise.get(n, Gap()).error}
        # A gradient may be all rounding, as a bias's before BatchNorm is. A result may not.
        largest = max(gap.scale for gap in found.values()) if check not in RESULTS else 0
        return within, any(
            found[name].error > _TOO_NOISY * max(found[name].scale, largest) for name in within
        )
