"""What editing and running a network need from its framework."""

from __future__ import annotations

import math
import os
import platform
import random
import re
import sys
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Callable, ClassVar, NamedTuple

from .._common.failures import Failure
from .._common.structure import Deferred, Value, np, walk
from .ties import Ties

KINDS = ("ascend", "gpu", "cpu")  # As `auto` prefers them.
_TENSORS = ("_parameters", "_params", "_buffers")
FLOAT = re.compile(r"float(16|32|64)$")
SETS_DTYPE = re.compile(r"dtype|\b(half|double|b?float\d*|to_float)\b(?!\(['\"])")


class Device(NamedTuple):
    kind: str
    number: int = 0

    def __str__(self) -> str:
        return "cpu" if self.kind == "cpu" else f"{self.kind}:{self.number}"


class Card(NamedTuple):
    name: str
    memory: int | None = None  # In bytes.
    capability: str | None = None


class Setting(NamedTuple):
    """How one experiment of a comparison runs."""

    mode: str
    training: bool
    seed: int
    jitter: int = 0  # Other than zero, the weights and inputs are moved by a few roundings.
    redraw: bool = False  # Another seed for the generators that only this runtime has.
    masks_in_turn: bool = False  # Each call of a dropout gets its own mask, as graph mode cannot.
    inputs: int = 0  # Which of the given calls it makes.
    outputs_only: bool = False


class Framework(ABC):
    """Making one changes nothing in the framework, and needs no NumPy."""

    package: str
    entry: str
    registry: str  # The attribute that holds a layer's children.
    homes: tuple[str, ...]  # The modules by which its classes and functions are named.
    class_names: ClassVar[dict[str, str]]
    tables = frozenset((*_TENSORS, "_modules", "_cells", "_primitives", "_params_list"))
    lists_of_children: tuple[str, ...] = ()  # Which assigning to a child keeps up to date.
    hook_tables: tuple[str, ...]
    own_state: tuple[str, ...]  # What a copy must not take over from its original.
    default_modes: tuple[str, ...]
    dtype_class: Any

    def __init__(self) -> None:
        self.module: Any = sys.modules[self.package]
        self.version = str(self.module.__version__)
        self.nn: Any = sys.modules[f"{self.package}.nn"]
        classes = {role: getattr(self.nn, name, ()) for role, name in self.class_names.items()}
        self.base: Any = classes["base"]
        self.sequential: Any = classes["sequential"]
        self.keyed: Any = classes["dict"]
        self.containers: Any = (classes["sequential"], classes["list"], classes["dict"])
        self.operator: Any = ()
        self.tensor_class: Any = self.module.Tensor
        self.device = Device("cpu")
        self.records_gradients = False
        self.has_rivals = False  # Whether other threads may draw from the process's generators.
        self._undo = ExitStack()  # What `settings_kept` ends with.

    # Layers and their tensors.

    def owns(self, definition: Any) -> bool:
        """Whether a class or function is the framework's own."""
        return str(getattr(definition, "__module__", "")).partition(".")[0] == self.package

    def runs_own_code(self, cls: type) -> bool:
        """Whether a class of container can be called."""
        defining = next(each for each in cls.__mro__ if self.entry in vars(each))
        return defining.__name__ not in self.class_names.values()

    def hooks(self, layer: Any) -> list[Any]:
        """What else a call of the layer runs, with the layer as the first argument."""
        return [
            hook for name in self.hook_tables for hook in (vars(layer).get(name) or {}).values()
        ]

    def children(self, layer: Any) -> dict[str, Any]:
        """The layer's own table of children, in which one may be None or stand twice."""
        children = vars(layer)[self.registry]
        return children if isinstance(children, dict) else {}  # TorchScript's are its own.

    def layers(self, root: Any) -> Iterator[Any]:
        """The layer and all below it, each once."""
        seen, pending = {id(root)}, [root]
        while pending:
            layer = pending.pop()
            yield layer
            for child in self.children(layer).values():
                if child is not None and id(child) not in seen:
                    seen.add(id(child))
                    pending.append(child)

    @abstractmethod
    def layers_by_path(self, network: Any) -> dict[str, Any]:
        """By path, each once. The network's own is empty."""

    @abstractmethod
    def as_written(self, layer: Any) -> tuple[type, dict[str, Any]]:
        """A layer's class, and its attributes with its children and tensors."""

    @abstractmethod
    def state(self, network: Any) -> dict[str, Any]:
        """The tensors that a checkpoint holds, by its keys."""

    @abstractmethod
    def own_tensors(self, layer: Any) -> dict[str, Any]:
        """A layer's parameters and buffers, without those of its children."""

    @abstractmethod
    def tensors(self, layer: Any) -> dict[str, Any]:
        """The parameters, and in PyTorch the buffers, at any depth and by path."""

    def parameters(self, root: Any) -> Iterator[Any]:
        """At any depth, trainable or not. A tied one comes more than once."""
        for layer in self.layers(root):
            for table in ("_parameters", "_params"):
                yield from (
                    each for each in vars(layer).get(table, {}).values() if each is not None
                )
            for group in vars(layer).get("_params_list", {}).values():
                yield from group

    def own_names(self, root: Any) -> list[tuple[Any, str | None]]:
        """Each tensor with the name that it carries. Quicker than the framework's walk."""
        tables = (vars(layer).get(table, {}) for layer in self.layers(root) for table in _TENSORS)
        return [
            (t, getattr(t, "name", None))
            for table in tables
            for t in table.values()
            if t is not None
        ]

    def has_state(self, layer: Any) -> bool:
        """Whether it has tensors or children of its own."""
        return any(vars(layer).get(table) for table in (*_TENSORS, self.registry))

    def is_scripted(self, layer: Any) -> bool:
        """Whether its state and its code are TorchScript's, which a copy cannot take apart."""
        return not isinstance(vars(layer)[self.registry], dict)

    @staticmethod
    def is_lazy(tensor: Any) -> bool:
        return "Uninitialized" in type(tensor).__name__

    def has_lazy_parameters(self, network: Any) -> bool:
        """Whether some parameters get their shape from the first call."""
        return False

    # Building an edited copy.

    def new_shell(self, cls: Any) -> Any:
        return cls.__new__(cls)

    @abstractmethod
    def finish(self, shell: Any, original: Any, edited: bool, carry: Callable[[Any], Any]) -> None:
        """Brings what depends on a copy's children or functions up to date."""

    def _usual_weight(self, around: list[Any]) -> Any:
        """Of the first layer that has float weights, one of the dtype that most of them have."""
        for layer in (each for each in around if isinstance(each, self.base)):
            weights = [p for p in self.parameters(layer) if FLOAT.search(self.dtype_of(p))]
            sizes: Counter[Any] = Counter()
            for weight in weights:
                sizes[weight.dtype] += 1 if self.is_lazy(weight) else math.prod(weight.shape)
            if weights:
                return max(weights, key=lambda each: sizes[each.dtype])
        return None

    @abstractmethod
    def fit(self, layer: Any, text: str, around: list[Any]) -> None:
        """Gives a layer the dtype and device of its place, unless the text that built it does."""

    @abstractmethod
    def set_training(self, layer: Any, parent: Any) -> None: ...

    @abstractmethod
    def alias(self, parameter: Any, trains: bool) -> Any:
        """Another parameter with the same values."""

    def ties(self) -> Ties:
        return Ties()

    def exchange(self, network: Any, others: dict[int, Any]) -> None:
        """Puts other parameters in the places of some, which are given by id."""
        for layer in self.layers(network):
            for table in (vars(layer).get(name, {}) for name in _TENSORS):
                table.update({k: others[id(p)] for k, p in table.items() if id(p) in others})
            groups = vars(layer).get("_params_list", {})
            for name, group in groups.items():
                groups[name] = type(group)(others.get(id(each), each) for each in group)

    def rename(self, tensor: Any, name: str | None) -> None:  # noqa: B027
        """Gives a parameter its name back, where parameters have names."""

    def name_parameters(self, network: Any, original: Any) -> None:  # noqa: B027
        """Names the parameters that edits added."""

    @abstractmethod
    def without_memory(self) -> Any:
        """A context in which new layers allocate nothing and draw no random numbers."""

    @abstractmethod
    def without_draws(self) -> Any:
        """A context after which the random generators are as they were."""

    # Devices.

    @abstractmethod
    def count(self, kind: str) -> int:
        """How many GPUs or Ascend devices there are. Raises a Failure with the reason for none."""

    @abstractmethod
    def card(self, device: Device) -> Card: ...

    def cards(self, kind: str) -> list[Card]:
        if kind != "cpu":
            return [self.card(Device(kind, number)) for number in range(self.count(kind))]
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return [Card(f"{platform.machine()}, {os.cpu_count()} cores", memory)]

    def choose(self, wanted: str) -> Device:
        """`auto`, or a kind with perhaps `:N`."""
        if wanted == "auto":
            passed_over = os.environ.get("IRTOOL_DEVICE_EXCEPT_FOR", "")
            for kind in KINDS:
                try:
                    if kind not in passed_over.lower().replace(",", " ").split():
                        return self.choose(kind)
                except Failure:
                    continue
            raise Failure(f"IRTOOL_DEVICE_EXCEPT_FOR={passed_over} leaves {self.package} no device")
        kind, _, number = wanted.partition(":")
        if kind == "cpu":
            if int(number or 0):
                raise Failure(f"there is no device {wanted}: {self.package} sees 1 of that kind")
            return Device(kind)
        try:
            count = self.count(kind)
        except Failure as reason:
            raise Failure(f"there is no device {wanted}: {reason}") from None
        device = Device(kind, int(number) if number else self.usual_card())
        if device.number >= count and self.counts_cards():
            raise Failure(f"there is no device {device}: {self.package} sees {count} of that kind")
        return device

    def usual_card(self) -> int:
        return 0

    def counts_cards(self) -> bool:
        return True

    def select(self, device: Device) -> None:
        self.device = device

    def warm_up(self) -> None:  # noqa: B027
        """Comes between importing a model's file and building its network."""

    @abstractmethod
    def place(self, network: Any) -> None:
        """Gets a newly built network ready on the selected device."""

    @abstractmethod
    def device_of(self, tensor: Any) -> Device: ...

    def synchronize(self) -> None:  # noqa: B027
        """Waits for the work that the device has queued."""

    # Making runs comparable.

    def seed(self, seed: int) -> None:
        random.seed(seed)
        np.random.seed(seed)

    @abstractmethod
    def seed_own_generators(self, seed: int) -> None:
        """Seeds those whose numbers may differ on another device, in another mode or release."""

    @contextmanager
    def settings_kept(self) -> Iterator[None]:
        """Puts back the process's random state and whatever `make_comparable` changes."""
        with ExitStack() as self._undo:
            self._undo.callback(random.setstate, random.getstate())
            self._undo.callback(np.random.set_state, np.random.get_state())
            yield

    @abstractmethod
    def make_comparable(self, network: Any, setting: Setting) -> None:
        """Gives it the same dropout masks and precision on every device and in each mode."""

    @abstractmethod
    def full_precision(self) -> Any:
        """A context in which float32 is computed with all its bits."""

    @abstractmethod
    def uncompiled(self, network: Any) -> Any:
        """A context in which Python runs the functions that are marked for a compiler."""

    def raise_errors_at_once(self) -> bool:
        """Has operators raise at the line that calls them. False if they do so already."""
        return False

    def needs_gradients(self, error: Exception) -> bool:
        """Whether to try again while recording them, as a model that registers a hook requires."""
        if self.records_gradients or not re.search("requires?[ _]grad", str(error)):
            return False
        self.records_gradients = True
        return True

    # Values, checkpoints and calls.

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, self.tensor_class)

    def is_leaf(self, value: Any) -> bool:
        return isinstance(value, (self.tensor_class, self.base))

    def tensors_in(self, value: Any) -> dict[tuple[Any, ...], Any]:
        return {path: part for path, part, _ in walk(value, self.is_leaf) if self.is_tensor(part)}

    @abstractmethod
    def view(self, tensor: Any) -> Value:
        """It may share the tensor's memory."""

    def read(self, tensor: Any) -> Value:
        return self.view(tensor).copy()

    def deferred(self, tensor: Any) -> Value:
        """Whatever the tensor holds when the value is used."""
        return Deferred(tuple(tensor.shape), self.dtype_of(tensor), lambda: self.view(tensor).array)

    def dtype_of(self, tensor: Any) -> str:
        return str(tensor.dtype).lower().rpartition(".")[2]

    @abstractmethod
    def tensor(self, value: Value) -> Any:
        """A new tensor on the selected device."""

    @abstractmethod
    def write(self, tensor: Any, value: Value) -> None: ...

    def is_trainable(self, tensor: Any) -> bool:
        return bool(getattr(tensor, "requires_grad", False))

    def set_gradient_aside(self, tensor: Any) -> Callable[[], object]:
        """Clears a gradient that the tensor holds, and returns what puts it back."""
        return lambda: None

    @abstractmethod
    def read_checkpoint(self, path: str) -> Any: ...

    @abstractmethod
    def write_checkpoint(self, network: Any, path: str) -> None:
        """As safetensors, with a tied tensor under each of its keys."""

    @abstractmethod
    def load(self, network: Any, weights: dict[str, Any]) -> tuple[list[str], list[str]]:
        """Returns the keys that were missing, and those that were not expected."""

    @abstractmethod
    def runner(self, network: Any, mode: str, training: bool) -> Callable[..., Any]:
        """What to call with the network's arguments."""

    @abstractmethod
    def gradients(
        self,
        network: Any,
        mode: str,
        training: bool,
        arguments: Any,
        factors: dict[tuple[Any, ...], Value],
    ) -> tuple[dict[tuple[Any, ...], Value], dict[str, Value]]:
        """Of the sum of each output times its factor: for the float inputs, and the parameters.

        `arguments` is a pair, of those by position and those by name.
        """
