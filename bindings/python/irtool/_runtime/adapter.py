"""What running a network needs from its framework."""

from __future__ import annotations

import os
import platform
import random
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, Callable, NamedTuple

import numpy as np

from .channel import Failure
from .structure import Deferred, Value, walk

KINDS = ("ascend", "gpu", "cpu")  # As `auto` prefers them.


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


class Adapter(ABC):
    package: str
    entry: str
    default_modes: tuple[str, ...]
    layer_class: Any
    tensor_class: Any
    dtype_class: Any

    def __init__(self) -> None:
        self.module: Any = sys.modules[self.package]
        self.version = str(self.module.__version__)
        self.device = Device("cpu")
        self.records_gradients = False
        self.has_rivals = False  # Whether other threads may draw from the process's generators.
        self._undo = ExitStack()  # What `settings_kept` ends with.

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

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, self.tensor_class)

    def is_leaf(self, value: Any) -> bool:
        return isinstance(value, (self.tensor_class, self.layer_class))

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

    @abstractmethod
    def layers(self, network: Any) -> dict[str, Any]:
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

    def is_trainable(self, tensor: Any) -> bool:
        return bool(getattr(tensor, "requires_grad", False))

    def set_gradient_aside(self, tensor: Any) -> Callable[[], object]:
        """Clears a gradient that the tensor holds, and returns what puts it back."""
        return lambda: None

    def is_lazy(self, network: Any) -> bool:
        """Whether some parameters get their shape from the first call."""
        return False

    @abstractmethod
    def read_checkpoint(self, path: str) -> Any: ...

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
