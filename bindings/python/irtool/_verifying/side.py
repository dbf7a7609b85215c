"""One of the two networks of a comparison, and the experiments that it can run."""

from __future__ import annotations

import contextlib
import ctypes
import sys
import traceback
from collections import Counter
from collections.abc import Iterator
from typing import Any, Callable, NamedTuple

import numpy as np

from .._common import places
from .._common.failures import Failure, explained
from .._common.structure import (
    Attribute,
    Value,
    generator,
    portions,
    replaced,
    sampled,
    spell,
    walk,
)
from .._frameworks.base import Framework, Setting
from .._frameworks.inputs import Inputs
from .compare import OPAQUE, UNCHANGED, Tolerance, differ, jittered
from .inventory import Function, Inventory, Survey
from .objects import OwnCode, installed_files
from .snapshot import restored
from .tracing import Coverage, Step, watching

RESULTS = ("outputs", "second call")
FORWARD_CHECKS = (*RESULTS, "inputs after the call", "buffers")
GRADIENT_CHECKS = ("input gradients", "parameter gradients")


class Summary(NamedTuple):
    """What a side is, before anything has run."""

    release: str
    device: str
    state: dict[str, Value]
    trainable: set[str]
    constants: set[str]  # What the user's own layers hold and do not train.
    owners: dict[str, tuple[str, str]]  # The layer that holds each key, and its name there.
    inputs: list[dict[str, Value]]  # For each call.


class Event(NamedTuple):
    """A layer is entered or left."""

    leaves: bool
    path: str
    call: int
    class_name: str
    place: str  # Where it is called; for the network itself, where it is defined.
    values: dict[str, Any]
    changes: list[str]  # The changed lines that ran since the event before.


class Side:
    def __init__(
        self, framework: Framework, network: Any, calls: list[Any], coverage: Coverage
    ) -> None:
        """`calls` has the arguments of each, by position and by name."""
        self._framework = framework
        self._network = network
        self.default_modes = framework.default_modes
        self._calls = [Inputs(framework, network, arguments) for arguments in calls]
        self._coverage = coverage
        self._weights: dict[str, Value] = {}
        self._input_values: list[dict[str, Value]] = [{} for _ in calls]
        self._layer_inputs: dict[tuple[str, int], Any] = {}

    def summary(self) -> Summary:
        framework = self._framework
        state = framework.state(self._network)
        holders = {
            id(tensor): (path, name, layer)
            for path, layer in reversed([*framework.layers_by_path(self._network).items()])
            for name, tensor in framework.own_tensors(layer).items()
        }
        held = {
            key: holders.get(id(tensor), ("", key, self._network)) for key, tensor in state.items()
        }
        trainable = {key for key, tensor in state.items() if framework.is_trainable(tensor)}
        return Summary(
            f"{framework.package} {framework.version}",
            str(framework.device),
            {key: framework.deferred(tensor) for key, tensor in state.items()},
            trainable,
            {
                key
                for key, (_, _, layer) in held.items()
                if key not in trainable
                and not type(layer).__module__.startswith(framework.package + ".")
            },
            {key: (path, name) for key, (path, name, _) in held.items()},
            [inputs.values for inputs in self._calls],
        )

    def prepare(self, weights: dict[str, Value], inputs: list[dict[str, Value]]) -> None:
        """What each experiment starts from."""
        self._weights, self._input_values = weights, inputs

    def installed_files(self) -> dict[str, set[str]]:
        return installed_files(self._framework.layers_by_path(self._network).values())

    def inventory(self, files: set[str], packages: set[str]) -> Inventory:
        """Of installed code, it looks only into these."""
        own = OwnCode(files, packages)
        self._survey = Survey(self._framework, self._network, self._coverage, own)
        return self._survey.take()

    def steps(self, function: Function) -> list[Step]:
        """Of a function of the last inventory."""
        return self._coverage.steps(self._survey.codes[function])

    def follow(self, setting: Setting, backwards: bool) -> None:
        """Records what Python runs in this experiment, when no compiler does it."""
        framework, network = self._framework, self._network
        with contextlib.suppress(Failure), self._experiment(setting) as fresh_arguments:
            call = framework.runner(network, "eager", setting.training)
            with framework.uncompiled(network), self._coverage.recording(places.is_model_code):
                for _ in range(1 if backwards else 2):
                    arguments = fresh_arguments()
                    outputs = framework.tensors_in(call(*arguments[0], **arguments[1]))
                if backwards:
                    factors = _factors({path: framework.view(t) for path, t in outputs.items()})
                    framework.gradients(
                        network, "eager", setting.training, fresh_arguments(), factors
                    )

    @contextlib.contextmanager
    def _experiment(self, setting: Setting) -> Iterator[Callable[[], Any]]:
        """Gives a function that seeds the generators, and makes the arguments for one call."""
        framework, network = self._framework, self._network
        self._inputs = self._calls[setting.inputs]
        inputs = {
            name: jittered(value, name, setting.jitter)
            for name, value in self._input_values[setting.inputs].items()
        }

        def fresh_arguments() -> Any:
            framework.seed(setting.seed)
            if setting.redraw:
                framework.seed_own_generators(setting.seed + 1)
            return self._inputs.make(inputs)

        with contextlib.ExitStack() as stack:
            _return_freed_memory()
            stack.callback(_return_freed_memory)
            stack.enter_context(explained(self._inputs.describe()))
            stack.enter_context(framework.settings_kept())
            stack.enter_context(restored(framework, network))
            for key, tensor in framework.state(network).items():
                if key in self._weights:
                    framework.write(tensor, self._weights[key])
                if setting.jitter and framework.is_trainable(tensor):
                    framework.write(tensor, jittered(framework.view(tensor), key, setting.jitter))
            framework.raise_errors_at_once()
            framework.make_comparable(network, setting)
            yield fresh_arguments

    def _copy(self, root: str, result: Any) -> dict[str, Any]:
        """Each part by name: a Value for a tensor or a number, and otherwise words."""
        parts: dict[str, Any] = {}
        for path, part, is_entered in walk(result, self._framework.is_leaf):
            name = spell(root, path)
            if self._framework.is_tensor(part):
                parts[name] = self._framework.read(part)
            elif isinstance(part, (np.ndarray, np.generic)) and part.dtype.kind in "biufc":
                parts[name] = Value(np.array(part), f"numpy.{part.dtype}")
            elif isinstance(part, (float, complex)):
                parts[name] = Value(np.array(part), type(part).__name__)
            elif part is None or isinstance(part, (int, str, bytes)):
                parts[name] = repr(part)
            elif isinstance(part, (set, frozenset)) and all(type(x) in (int, str) for x in part):
                parts[name] = f"a set of {sorted(part, key=repr)}"
            elif isinstance(part, self._framework.dtype_class):
                parts[name] = str(part)
            elif is_entered:
                fields = ", ".join(part._fields) if hasattr(part, "_make") else ""
                parts[name] = f"a {type(part).__name__}" + (fields and f"({fields})")
            elif type(part).__name__ in ("device", "Decimal", "Fraction", "range", "slice"):
                parts[name] = "a device" if type(part).__name__ == "device" else repr(part)
            elif not callable(part) or not any(isinstance(step, Attribute) for step in path):
                parts[name] = OPAQUE
        return parts

    def _copy_arguments(self, arguments: Any) -> dict[str, Any]:
        return {
            name: part
            for kind, group in enumerate(arguments)
            for key, argument in (group.items() if kind else enumerate(group))
            for name, part in self._copy(self._inputs.name_of((kind, key)), argument).items()
        }

    def _held(self) -> dict[str, Any]:
        """The state, and the buffers and attributes that a checkpoint leaves out."""
        held = self._framework.state(self._network)
        saved = set(map(id, held.values()))
        for path, layer in self._framework.layers_by_path(self._network).items():
            for name, tensor in {**vars(layer), **self._framework.own_tensors(layer)}.items():
                if self._framework.is_tensor(tensor) and id(tensor) not in saved:
                    held[f"{path}.{name}".lstrip(".")] = tensor
        return held

    def observe(self, setting: Setting) -> dict[str, Any]:
        """For each check its parts by name, or the message of the error that stopped it."""
        seen: dict[str, Any] = {}
        try:
            factors = self._forward(setting, seen)
            if factors and not setting.outputs_only:
                with self._experiment(setting) as fresh_arguments:
                    inputs, parameters = self._framework.gradients(
                        self._network, setting.mode, setting.training, fresh_arguments(), factors
                    )
                seen["input gradients"] = {self._inputs.name_of(p): v for p, v in inputs.items()}
                seen["parameter gradients"] = parameters
        except Failure as failure:
            if not seen and self._framework.needs_gradients(failure):
                return self.observe(setting)
            checks = FORWARD_CHECKS + GRADIENT_CHECKS
            return {check: seen.get(check, str(failure)) for check in checks}
        return seen

    def _forward(self, setting: Setting, seen: dict[str, Any]) -> dict[tuple[Any, ...], Value]:
        """Returns the factors for the gradients."""
        framework = self._framework
        with self._experiment(setting) as fresh_arguments:
            saved = framework.state(self._network)
            before = {
                key: framework.view(tensor).digest() if key in saved else framework.read(tensor)
                for key, tensor in self._held().items()
            }
            call = framework.runner(self._network, setting.mode, setting.training)
            arguments = fresh_arguments()
            given = self._copy_arguments(arguments)
            result = call(*arguments[0], **arguments[1])
            seen["outputs"] = self._copy("output", result)
            outputs = {p: seen["outputs"][spell("output", p)] for p in framework.tensors_in(result)}
            left = self._copy_arguments(arguments)
            seen["inputs after the call"] = {
                name: _change(left.get(name, "removed"), given.get(name))
                for name in {**given, **left}
            }
            seen["buffers"] = {
                key: _updated(framework.view(tensor), before.get(key))
                for key, tensor in self._held().items()
            }
            del result
            arguments = fresh_arguments()
            seen["second call"] = self._copy("output", call(*arguments[0], **arguments[1]))
        return _factors(outputs)

    def trace(
        self, setting: Setting, calls: int, changed: set[tuple[str, int]], keeps_inputs: bool
    ) -> list[Event]:
        """What goes into and out of every layer in the last of some eager calls."""
        events: list[Event] = []
        changes: list[str] = []
        counts: Counter[tuple[bool, str]] = Counter()
        framework = self._framework

        def note(place: tuple[str, int]) -> None:
            changes.append(places.name_of(*place))

        def record(path: str, layer: Any, leaves: bool) -> Callable[..., None]:
            code = getattr(getattr(layer, framework.entry), "__code__", None)

            def hook(_: Any, *passed: Any) -> None:
                stack = [
                    (f.f_code.co_filename, n) for f, n in traceback.walk_stack(sys._getframe())
                ]
                inside = next(i for i, (file, _) in enumerate(stack[1:]) if file == __file__)
                place = places.innermost(stack[inside::-1])
                if place is None and code is not None and places.is_model_code(code.co_filename):
                    place = code.co_filename, code.co_firstlineno
                counts[leaves, path] += 1
                values = self._copy("value", passed[-1])
                if keeps_inputs and not leaves:
                    tensors = framework.tensors_in(passed[0])
                    self._layer_inputs[path, counts[leaves, path]] = (
                        replaced(passed[0], dict.fromkeys(tensors)),
                        {p: values[spell("value", p)] for p in tensors},
                    )
                where = places.name_of(*place) if place else ""
                samples = sampled(values)
                name = type(layer).__name__
                events.append(
                    Event(leaves, path, counts[leaves, path], name, where, samples, changes[:])
                )
                changes.clear()

            return hook

        eager = setting._replace(mode="eager")
        with self._experiment(eager) as fresh_arguments, contextlib.ExitStack() as hooks:
            if changed:
                hooks.enter_context(framework.uncompiled(self._network))
                hooks.enter_context(watching(changed, note))
            call = framework.runner(self._network, "eager", setting.training)
            for path, layer in framework.layers_by_path(self._network).items():
                hooks.callback(layer.register_forward_pre_hook(record(path, layer, False)).remove)
                hooks.callback(layer.register_forward_hook(record(path, layer, True)).remove)
            for _ in range(calls):
                events.clear()
                counts.clear()
                arguments = fresh_arguments()
                call(*arguments[0], **arguments[1])
        return events

    def running_variances(self, setting: Setting) -> dict[str, tuple[Any, int]]:
        """For each batch norm of MindSpore: what one call leaves of its variance, and the batch."""
        framework = self._framework
        self.trace(setting, 1, set(), True)
        found = {}
        with self._experiment(setting):
            keys = {id(tensor): key for key, tensor in framework.state(self._network).items()}
            for path, layer in framework.layers_by_path(self._network).items():
                calls = [seen for (at, _), (_, seen) in self._layer_inputs.items() if at == path]
                if calls and id(getattr(layer, "moving_variance", None)) in keys:
                    start = framework.read(layer.moving_variance).array
                    count = next(iter(calls[0].values())).array.size // start.size
                    kept = start * (1 - layer.momentum) ** len(calls)
                    found[keys[id(layer.moving_variance)]] = kept, count
        return found

    def replay(self, setting: Setting, path: str, call: int) -> dict[str, Any]:
        """One layer's result on the inputs that it had in the last trace."""
        framework = self._framework
        passed, values = self._layer_inputs[path, call]
        with self._experiment(setting) as fresh_arguments:
            fresh_arguments()
            function = framework.runner(
                framework.layers_by_path(self._network)[path], setting.mode, setting.training
            )
            result = function(
                *replaced(passed, {p: framework.tensor(v) for p, v in values.items()})
            )
            return sampled(self._copy("value", result))


def _return_freed_memory() -> None:
    """The C library would keep it, in pieces that the next experiment or process cannot use."""
    getattr(ctypes.CDLL(None), "malloc_trim", int)(0)


def _change(now: Any, before: Any) -> Any:
    are_values = isinstance(now, Value) and isinstance(before, Value)
    return UNCHANGED if (now.is_identical(before) if are_values else now == before) else now


def _updated(now: Value, before: Value | str | None) -> Any:
    """`before` is a digest, or the value of a cache, which may be computed again with rounding."""
    if isinstance(before, str):
        return UNCHANGED if now.digest() == before else now.copy()
    return now.copy() if differ({"": before}, {"": now}, Tolerance()) else UNCHANGED


def _factors(outputs: dict[tuple[Any, ...], Value]) -> dict[tuple[Any, ...], Value]:
    """One for each float output, so that a gradient shows any mix-up."""
    factors = {}
    for path, value in outputs.items():
        if value.is_float:
            array, numbers = (
                np.empty(value.shape, value.array.dtype),
                generator("factor", spell("", path)),
            )
            for portion in portions(array):
                portion[:] = numbers.standard_normal(portion.size)
            factors[path] = Value(array, value.dtype)
    return factors
