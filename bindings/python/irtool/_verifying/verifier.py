"""Runs two sides through the same experiments, and says for each check whether they agree."""

from __future__ import annotations

import itertools
import math
from typing import Any

from .._common.failures import Failure
from .._common.structure import Value, sampled
from .._frameworks.base import Setting
from .._frameworks.weights import some_of
from . import locate, releases, sharing
from .changes import NEW, OLD, Changes
from .compare import OPAQUE, UNCHANGED, Gap, Tolerance, differ, gaps
from .doubts import Doubts
from .reach import unreached_lines
from .side import FORWARD_CHECKS, GRADIENT_CHECKS, RESULTS, Event, Side, Summary

_SEQUENCES = {"a list": "a tuple"}  # Compilers turn one into the other.


def _is_all_zero(found: dict[str, dict[str, Gap]]) -> bool:
    """Whether the results and their gradients are, which would hide any change before them."""
    checks = RESULTS + GRADIENT_CHECKS
    return not any(gap.scale for check in checks for gap in found.get(check, {}).values())


class Verifier:
    """`old` is a Side, or stands for one in another process."""

    def __init__(
        self,
        old: Any,
        new: Side,
        modes: tuple[str, ...],
        old_mode: str,
        seed: int,
        tolerance: Tolerance,
    ) -> None:
        self._old, self._new = old, new
        self._modes, self._old_mode, self._seed, self._tolerance = modes, old_mode, seed, tolerance
        self._after: Summary = new.summary()
        self._before: Summary = old.summary()
        self._pairs = sharing.pair_keys(self._before, self._after)
        self._checks: list[dict[str, Any]] = []
        self._traces: dict[Any, list[Event]] = {}
        self._unshared: set[tuple[str, str]] = set()  # Tensors that differ in the experiments.
        self._is_blind = False
        self.new_failure = ""  # What NEW raised, if it has not run at all.
        self._has_run = False

    def share(self, weights: str) -> None:
        """`weights` says where they came from: a `seed`, a `file`, the `caller`, or one `edit`."""
        before, after = self._before, self._after
        first = Setting(self._modes[0], False, self._seed)
        own = sharing.stirred(before, self._seed) if weights == "seed" else {}
        shared = {} if weights == "edit" else {**before.state, **own}
        apart = sharing.starting_apart(before, after) if weights != "file" else {}
        if weights == "edit":
            self._unshared, apart = {after.owners[key] for key in apart}, {}
        if weights == "seed":
            sides = [(self._old, before), (self._new, after)]
            fixed = sharing.not_random(list(apart), sides, self._seed)
            fixed += sharing.rescaled(list(apart), before, after)
        else:
            fixed = self._never_updated([key for key in apart if key in before.constants])
            fixed += sharing.filled(list(apart), before, after)
        faults = sharing.key_faults(before, after)
        note = f"NEW ran with OLD's values for {some_of(list(apart))}" if apart else ""
        self._add("state keys", first, "differs" if faults else "equal", faults or note)
        if fixed:
            self._add("initial values", first, "differs", apart[fixed[0]])
        inputs = [{name: value.copy() for name, value in call.items()} for call in before.inputs]
        given = sharing.for_new(shared, after, self._pairs)
        self._old.prepare(own, inputs)
        self._new.prepare(given, inputs)

    def _never_updated(self, keys: list[str]) -> list[str]:
        """Leaves out running statistics, which differ between any two networks that have run."""
        seen = self._old.observe(Setting("eager", True, self._seed))["buffers"] if keys else {}
        return [k for k in keys if isinstance(seen, str) or seen.get(k, UNCHANGED) == UNCHANGED]

    def report(self, partial: bool) -> dict[str, Any]:
        """Raises if OLD cannot make one of the calls. `partial` accepts unreached changes."""
        calls = range(len(self._before.inputs))
        for inputs in calls:
            self._compare_call(inputs)
        # Lines are followed eagerly, and count for any mode in which the two were compared.
        compared: dict[Setting, bool] = {}
        for check in self._checks:
            training = check["training"]
            setting = Setting("eager", training, self._seed, 0, False, training, check["call"] - 1)
            if check["status"] != "skipped" and check["name"] == "outputs":
                compared.setdefault(setting, False)
            elif check["status"] != "skipped" and check["name"] in GRADIENT_CHECKS:
                compared.update({setting: True} if setting in compared else {})
        unreached = unreached_lines(self._old, self._new, compared, self._unshared)
        is_proven = {setting.inputs for setting in compared} == set(calls) and not self._is_blind
        differs = any(check["status"] == "differs" for check in self._checks)
        return {
            "schema": 1,
            "equal": is_proven and not differs and (partial or not unreached),
            "checks": self._checks,
            "unreached": [{"path": path, "line": line} for path, line in unreached],
        }

    def report_on_inference(self) -> dict[str, Any]:
        """Only the results in inference mode, each side with its own weights."""
        inputs = [{k: value.copy() for k, value in call.items()} for call in self._before.inputs]
        for side in (self._old, self._new):
            side.prepare({}, inputs)
        for call in range(len(inputs)):
            self._compare_call(call, outputs_only=True)
        checks = [check for check in self._checks if check["name"] in RESULTS]
        compared = {check["call"] for check in checks if check["status"] == "equal"}
        differs = any(check["status"] == "differs" for check in checks)
        equal = len(compared) == len(inputs) and not differs and not self._is_blind
        return {"schema": 1, "equal": equal, "checks": checks, "unreached": []}

    def _compare_call(self, inputs: int, outputs_only: bool = False) -> None:
        results, doubts = [], None
        for training, mode in itertools.product((False, True)[: 2 - outputs_only], self._modes):
            in_turn = training and mode == self._old_mode == "eager"
            setting = Setting(mode, training, self._seed, 0, False, in_turn, inputs, outputs_only)
            old = setting._replace(mode=self._old_mode)
            if doubts is None or doubts.setting != old:
                doubts = None  # Its gradients are freed before the next are made.
                doubts = Doubts(self._old, old, self._tolerance)
            self._compare(setting, doubts)
            results.append(doubts.failure)
        if all(results):
            raise Failure(f"OLD does not run: {results[0]}")

    def _add(
        self, name: str, setting: Setting, status: str, message: str, error: float | None = None
    ) -> None:
        self._checks.append(
            {
                "name": name,
                "mode": setting.mode,
                "training": setting.training,
                "call": setting.inputs + 1,
                "status": status,
                "max_error": error if error is not None and math.isfinite(error) else None,
                "message": message,
            }
        )

    def _compare(self, setting: Setting, doubts: Doubts) -> None:
        reference = doubts.reference
        seen = {} if isinstance(reference["outputs"], str) else self._new.observe(setting)
        if isinstance(seen.get("outputs"), dict):
            self._has_run, self.new_failure = True, ""
        found = {
            check: self._gaps(check, setting, reference.get(check, {}), seen.get(check, {}))
            for check in FORWARD_CHECKS + GRADIENT_CHECKS
            if not any(isinstance(side.get(check), str) for side in (reference, seen))
        }
        # Further experiments need the memory.
        seen = {check: sampled(p) if isinstance(p, dict) else p for check, p in seen.items()}
        old_in_this_mode = None
        for check in FORWARD_CHECKS + GRADIENT_CHECKS:
            old, new = reference.get(check, {}), seen.get(check, {})
            if isinstance(old, str):
                self._add(check, setting, "skipped", f"OLD raises: {old}")
            elif isinstance(new, str):
                if setting.mode != self._old_mode and old_in_this_mode is None:
                    old_in_this_mode = self._old.observe(setting)
                if not self._has_run:
                    self.new_failure = self.new_failure or new
                if isinstance((old_in_this_mode or {}).get(check), str):
                    self._add(check, setting, "skipped", f"both raise in this mode: {new}")
                else:
                    self._add(check, setting, "differs", f"NEW raises: {new}")
            elif found[check]:
                self._judge(check, setting, doubts, seen, found)

    def _gaps(self, check: str, setting: Setting, old: Any, new: Any) -> dict[str, Gap]:
        if check in ("buffers", "parameter gradients"):
            # A key that only one side has is a matter for another check.
            new = {self._pairs.get(key, key): part for key, part in new.items()}
            paired = set(self._pairs.values()) if check != "buffers" else old.keys() & new.keys()
            old, new = ({k: v for k, v in side.items() if k in paired} for side in (old, new))
        elif setting.mode != self._old_mode:
            old, new = ({k: _SEQUENCES.get(v, v) for k, v in side.items()} for side in (old, new))
        return gaps(old, new, self._tolerance)

    def _judge(
        self,
        check: str,
        setting: Setting,
        doubts: Doubts,
        seen: dict[str, Any],
        all_found: dict[str, dict[str, Gap]],
    ) -> None:
        old, found = doubts.reference.get(check, {}), all_found[check]
        error = max(gap.error for gap in found.values())
        faulty = {name for name, gap in found.items() if gap.fault}
        is_numeric = all(found[name].is_numeric for name in faulty)
        excuse = note = ""
        if faulty and is_numeric:
            faulty, excuse, note = self._doubt(check, setting, doubts, seen, found, faulty)
        blind = next((gap.blind for gap in found.values() if gap.blind), "")
        values = [part for part in old.values() if isinstance(part, Value) and part.size]
        if faulty:
            names = [name for name in found if name in faulty]
            more = f" (and {len(names) - 1} more)" if len(names) > 1 else ""
            place = self._locate(check, setting, faulty)
            message = "; ".join(filter(None, (found[names[0]].fault + more, place)))
            self._add(check, setting, "differs", message, error if is_numeric else None)
        elif blind or excuse:
            self._is_blind |= bool(blind) and not blind.endswith(OPAQUE)
            self._add(check, setting, "skipped", blind or excuse, error)
        elif check in RESULTS and not values:
            self._add(check, setting, "skipped", "the result holds no values")
        elif check in RESULTS and _is_all_zero(all_found):
            self._add(check, setting, "skipped", "every value is zero on both sides", error)
        else:
            self._add(check, setting, "equal", note, error)

    def _doubt(
        self,
        check: str,
        setting: Setting,
        doubts: Doubts,
        seen: dict[str, Any],
        found: dict[str, Gap],
        faulty: set[str],
    ) -> tuple[set[str], str, str]:
        """The parts that really differ; why others could not be compared; a note on the rest."""
        excuse = ""
        random = doubts.unrepeatable(check, faulty)
        if random:
            excuse = "OLD does not repeat its own result from the same seed"
        elif (setting.mode, *self._after[:2]) != (self._old_mode, *self._before[:2]):
            random = doubts.drawn_apart(check, faulty, self._new, setting, seen)
            excuse = "the two runtimes draw different random numbers" if random else ""
        if check == "buffers" and self._crosses_mindspore_2_0():
            old = doubts.reference[check]
            biased = releases.biased_variances(
                old, seen[check], self._new, setting, self._tolerance
            )
            faulty = faulty - biased
            excuse = excuse or (releases.BIASED_VARIANCE if biased else "")
        rounding, is_drowned = doubts.rounding(check, found, faulty - random)
        if is_drowned:
            excuse = excuse or "rounding alone moves OLD's result by over 1%"
        note = "within the rounding noise of OLD itself" if rounding else ""
        return faulty - random - rounding, excuse, note

    def _crosses_mindspore_2_0(self) -> bool:
        old, new = (
            side.release.startswith("mindspore 2.0.") for side in (self._before, self._after)
        )
        return old and not new

    def _trace(self, side: Any, setting: Setting, calls: int) -> list[Event]:
        is_new = side is self._new
        replays = is_new and setting.mode != "eager"
        key = is_new, setting._replace(mode="eager"), calls, replays
        if key not in self._traces:
            changed = Changes(self._old, self._new, set()).lines(NEW if is_new else OLD)
            self._traces[key] = side.trace(setting, calls, changed, replays)
        return self._traces[key]

    def _locate(self, check: str, setting: Setting, faulty: set[str]) -> str:
        earlier = [
            each["name"]
            for each in self._checks
            if (each["mode"], each["training"], each["status"]) == (*setting[:2], "differs")
            and each["call"] == setting.inputs + 1
        ]
        if "outputs" in earlier or check == "inputs after the call":
            return ""
        try:
            calls = 2 if check == "second call" else 1
            new = self._trace(self._new, setting, calls)
            if check in RESULTS:
                place = locate.in_values(
                    self._trace(self._old, setting, calls), new, self._tolerance
                )
                if place or check != "outputs" or setting.mode == "eager":
                    return place
                return locate.in_layer_alone(new, lambda event: self._parts_alone(setting, event))
        except Failure:
            return ""
        owners = {self._after.owners[k][0] for k, old in self._pairs.items() if old in faulty}
        if check == "input gradients" and self._after.trainable:
            return ""  # The parameters say more.
        return (locate.in_buffers if check == "buffers" else locate.in_gradients)(new, owners)

    def _parts_alone(self, setting: Setting, event: Event) -> bool:
        return differ(
            event.values, self._new.replay(setting, event.path, event.call), self._tolerance
        )
