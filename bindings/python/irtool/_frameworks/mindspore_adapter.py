"""MindSpore, on the CPU, GPU and Ascend. It keeps to what releases from 2.0 on have."""

from __future__ import annotations

import contextlib
import importlib
import logging
import os
import threading
import time
from collections.abc import Iterator
from typing import Any, Callable, ClassVar

from .._common.failures import Failure, bad_pairing
from .._common.structure import Value, np
from . import precision
from .base import FLOAT, SETS_DTYPE, Card, Device, Framework, Setting

_TARGETS = {"cpu": "CPU", "gpu": "GPU", "ascend": "Ascend"}
_NEEDS = {
    "gpu": "CUDA 11.1 or 11.6 with cuDNN 8, and NVIDIA's driver",
    "ascend": "Huawei's CANN toolkit",
}
_TABLES = ("_cells", "_params_list", "_primitives", "_tensor_list")  # Of a cell's attributes.
_SEEDS = ("seed", "seed2")
_DROPOUTS = {"Dropout": 0, "Dropout2D": 2, "Dropout3D": 3}  # With the axes that share a mask.


def _cells() -> Any:
    """Late, since it imports MindSpore."""
    return importlib.import_module(".mindspore_cells", __package__)


@contextlib.contextmanager
def _seeds_kept() -> Iterator[None]:
    """Puts back the seed, and the counts from which operators take theirs."""
    seeds = vars(importlib.import_module("mindspore.common.seed"))
    kept = {"_GLOBAL_SEED": seeds["_GLOBAL_SEED"], "_KERNEL_SEED": dict(seeds["_KERNEL_SEED"])}
    try:
        yield
    finally:
        seeds.update(kept)


class MindSpore(Framework):
    package = "mindspore"
    entry = "construct"
    registry = "_cells"
    homes = ("mindspore.nn", "mindspore.ops", "mindspore.mint.nn", "mindspore.mint", "mindspore")
    class_names: ClassVar[dict[str, str]] = {
        "base": "Cell",
        "sequential": "SequentialCell",
        "list": "CellList",
        "dict": "CellDict",
    }
    lists_of_children = ("cell_list",)
    hook_tables = ("_lazy_forward_pre_hook", "_lazy_forward_hook")
    lazy_state = (
        "_compile_cache",
        "_phase_cache",
        "_compile_phase",
        "_compiled",
        "_lazy_construct_sig",
        "_recompute_cell",
    )
    # Cells with equal `_cell_init_args` share a compiled graph.
    own_state = (*lazy_state, "_create_time", "_cell_init_args")
    default_modes = ("eager", "graph")

    def __init__(self) -> None:
        super().__init__()
        self.operator = self.module.ops.Primitive
        self.dtype_class = self.module.Type
        self._masks_drawn = 0

    def layers_by_path(self, network: Any) -> dict[str, Any]:
        return dict(network.cells_and_names())

    def as_written(self, layer: Any) -> tuple[type, dict[str, Any]]:
        tables = [vars(layer).get(name) or {} for name in _TABLES]
        held = {name: each for table in tables for name, each in table.items()}
        return type(layer), {**vars(layer), **held, **self.own_tensors(layer)}

    def state(self, network: Any) -> dict[str, Any]:
        state: dict[str, Any] = {}
        for path, parameter in network.parameters_and_names():
            state[path if parameter.name in state else parameter.name] = parameter
        for path, cell in self.layers_by_path(network).items():
            for name, buffer in vars(cell).get("_buffers", {}).items():
                if buffer is not None and name not in cell._non_persistent_buffers_set:
                    state[f"{path}.{name}".lstrip(".")] = buffer
        return state

    def own_tensors(self, layer: Any) -> dict[str, Any]:
        held = {**layer._params, **vars(layer).get("_buffers", {})}
        return {name: tensor for name, tensor in held.items() if tensor is not None}

    def tensors(self, layer: Any) -> dict[str, Any]:
        return dict(layer.parameters_and_names())

    def new_shell(self, cls: Any) -> Any:
        shell = cls.__new__(cls)
        # `Cell.__init__` sets some sixty attributes that the copy then replaces, and is slow.
        self.base.__base__.__init__(shell, shell._cell_tag)
        self.base.total_instance_count += 1
        vars(shell).update(dict.fromkeys(self.lazy_state), _create_time=time.time_ns())
        return shell

    def finish(self, shell: Any, original: Any, edited: bool, carry: Callable[[Any], Any]) -> None:
        if isinstance(shell, self.sequential):
            vars(shell)["cell_list"] = list(self.children(shell).values())
            if len(shell._is_dynamic_name) != len(shell.cell_list):
                vars(shell)["_is_dynamic_name"] = [False] * len(shell.cell_list)
        if edited and isinstance(shell, self.nn.CellList):
            # It finds a child by `str(index)`. Checkpoints go by the parameters' own names.
            children = list(self.children(shell).values())
            self.children(shell).clear()
            self.children(shell).update((str(i), child) for i, child in enumerate(children))
        if getattr(original, "mixed_precision_type", None) is not None:
            shell.set_mixed_precision_type(original.mixed_precision_type)
        recomputed = vars(original).get("_recompute_cell")
        if isinstance(recomputed, self.base):  # The reentrant form, which has no options.
            shell.recompute()
        elif recomputed is not None:  # A closure over `construct` and the options.
            vars(shell)["_recompute_cell"] = carry(recomputed)

    def fit(self, layer: Any, text: str, around: list[Any]) -> None:
        if SETS_DTYPE.search(text):
            return
        like = self._usual_weight(around)
        for parameter in self.parameters(layer) if like is not None else ():
            if FLOAT.search(self.dtype_of(parameter)) and parameter.dtype != like.dtype:
                parameter.init_data().set_dtype(like.dtype)
        # `to_float` reached only the cells that were there at the time.
        ms = self.module
        place = next(each for each in around if isinstance(each, self.base))
        for flag, dtype in (("fp16", ms.float16), ("bf16", ms.bfloat16), ("fp32", ms.float32)):
            if getattr(place, flag, False):
                layer.to_float(dtype)

    def set_training(self, layer: Any, parent: Any) -> None:
        vars(layer)["_phase"] = parent.phase
        layer.add_flags(training=parent.training)

    def alias(self, parameter: Any, trains: bool) -> Any:
        return self.module.Parameter(parameter.init_data().value(), parameter.name, trains)

    def rename(self, tensor: Any, name: str | None) -> None:
        if name is not None:
            tensor.name = name

    def name_parameters(self, network: Any, original: Any) -> None:
        parts = importlib.import_module("irtool.portable.for_mindspore")
        parts.restore_names(network, parts.parameter_names(original))

    @contextlib.contextmanager
    def without_memory(self) -> Iterator[None]:
        # Most parameters are filled in when first used, but some layers take seeds or draw numbers.
        state = np.random.get_state()
        try:
            with _seeds_kept():
                yield
        finally:
            np.random.set_state(state)

    def without_draws(self) -> Any:
        return self.without_memory()

    def count(self, kind: str) -> int:
        if not hasattr(self.module, "hal"):
            # Older releases can only be asked for their default.
            if self.module.get_context("device_target") != _TARGETS[kind]:
                raise Failure(f"mindspore {self.version} does not default to {_TARGETS[kind]} here")
            return 1
        if not self.module.hal.is_available(_TARGETS[kind]):
            needs = _NEEDS[kind]
            raise Failure(
                f"mindspore cannot load its {_TARGETS[kind]} backend, which needs {needs}"
            )
        try:
            count = int(self.module.hal.device_count(_TARGETS[kind]))
        except RuntimeError:
            count = 0
        if count == 0:
            raise Failure(f"mindspore's {_TARGETS[kind]} backend finds no device")
        return count

    def card(self, device: Device) -> Card:
        if not hasattr(self.module, "hal"):
            return Card(_TARGETS[device.kind])
        found = self.module.hal.get_device_properties(device.number, _TARGETS[device.kind])
        capability = f"{found.major}.{found.minor}" if device.kind == "gpu" else None
        return Card(found.name, found.total_memory or None, capability)

    def usual_card(self) -> int:
        number = os.environ.get("DEVICE_ID", "")
        return int(number) if number.isdigit() else 0

    def counts_cards(self) -> bool:
        return hasattr(self.module, "hal")

    def select(self, device: Device) -> None:
        super().select(device)
        # Reading `device_id` would fix it for good, and `set_device` can be called only once.
        target = _TARGETS[device.kind]
        number = {} if device.kind == "cpu" else {"device_id": device.number}
        self.module.set_context(device_target=target, **number)
        if self.module.get_context("device_target") != target:
            raise Failure(
                f"the model's code calls `set_device`, so it cannot run on {device}: "
                "give --device as it does"
            )

    def warm_up(self) -> None:
        if bad_pairing():
            # Only the first such operation of a process fails.
            with contextlib.suppress(SystemError):
                (self.module.Tensor([1.0]) + 1).asnumpy()

    def place(self, network: Any) -> None:
        network.init_parameters_data()

    def device_of(self, tensor: Any) -> Device:
        kind = self.module.get_context("device_target").lower()
        return Device(kind, 0 if kind == "cpu" else self.module.get_context("device_id"))

    def synchronize(self) -> None:
        self.module.common.api._pynative_executor.sync()

    def seed(self, seed: int) -> None:
        super().seed(seed)
        self._masks_drawn = 0
        self.seed_own_generators(seed)

    def seed_own_generators(self, seed: int) -> None:
        self.module.set_seed(seed)
        if hasattr(self.module, "manual_seed"):
            self.module.manual_seed(seed)

    @contextlib.contextmanager
    def settings_kept(self) -> Iterator[None]:
        ms = self.module
        context = {name: ms.get_context(name) for name in ("mode", "pynative_synchronize")}
        state = ms.get_rng_state() if hasattr(ms, "get_rng_state") else None
        data_seed = ms.dataset.config.get_seed()
        calls = {cls: cls.__call__ for cls in (getattr(ms.ops, name) for name in _DROPOUTS)}
        with super().settings_kept(), _seeds_kept():
            try:
                yield
            finally:
                for cls, call in calls.items():
                    cls.__call__ = call
                self._set_context(**context)
                ms.dataset.config.set_seed(data_seed)
                if state is not None:
                    ms.set_rng_state(state)

    def _set_context(self, **settings: Any) -> bool:
        changes = {k: v for k, v in settings.items() if self.module.get_context(k) != v}
        if changes:
            level = logging.root.manager.disable
            logging.disable(logging.WARNING)  # It calls what older releases need deprecated.
            try:
                self.module.set_context(**changes)
            finally:
                logging.disable(level)
        return bool(changes)

    def make_comparable(self, network: Any, setting: Setting) -> None:
        seed, thread, cells = setting.seed, threading.get_ident(), _cells()
        self._undo.enter_context(self.full_precision())
        plain = {name: getattr(self.module.ops, name).__call__ for name in _DROPOUTS}

        def drop(operator: Any, x: Any) -> Any:
            if self.has_rivals and threading.get_ident() != thread:
                return plain[operator.name](operator, x)
            self._masks_drawn += setting.masks_in_turn
            keep, axes = operator.keep_prob, _DROPOUTS[operator.name]
            return cells.dropped(x, keep, axes, seed + self._masks_drawn * 2**31)

        for name in _DROPOUTS if setting.mode == "eager" else ():
            getattr(self.module.ops, name).__call__ = drop
        for cell in self.layers_by_path(network).values():
            attributes = vars(cell)
            attributes["_create_time"] = time.time_ns()  # So that no compiled graph is reused.
            for name, held in {**attributes.get("_primitives", {}), **attributes}.items():
                if not isinstance(held, self.operator):
                    continue
                # An operator that a cell holds has a generator of its own, which no seed resets.
                if held.name in _DROPOUTS:
                    if setting.mode == "graph":
                        axes = _DROPOUTS[held.name]
                        attributes[name] = cells.Dropout(held.keep_prob, axes, seed)
                elif held.name == "RandomChoiceWithMask":
                    attributes[name] = cells.Choice(held.count, seed)
                elif all(key in held.init_attrs for key in _SEEDS):
                    seeds = dict.fromkeys(_SEEDS, seed % 2**30 + 1 + setting.redraw)
                    attributes[name] = type(held)(**{**held.init_attrs, **seeds})
                    attributes[name].add_prim_attr("random_cache", False)

    def full_precision(self) -> Any:
        return precision.full_in_mindspore()

    @contextlib.contextmanager
    def uncompiled(self, network: Any) -> Iterator[None]:
        before = os.environ.get("MS_JIT")
        os.environ["MS_JIT"] = "0"
        try:
            yield
        finally:
            del os.environ["MS_JIT"]
            os.environ.update({} if before is None else {"MS_JIT": before})

    def raise_errors_at_once(self) -> bool:
        return self._set_context(pynative_synchronize=True)

    def view(self, tensor: Any) -> Value:
        dtype = self.dtype_of(tensor)
        if dtype == "bfloat16":
            tensor = tensor.astype(self.module.float32)
        return Value(np.asarray(tensor.asnumpy()), dtype)

    def tensor(self, value: Value) -> Any:
        storage = "float32" if value.dtype == "bfloat16" else value.dtype
        made = self.module.Tensor(np.array(value.array, storage))
        return made.astype(self.module.bfloat16) if value.dtype == "bfloat16" else made

    def write(self, tensor: Any, value: Value) -> None:
        is_parameter = isinstance(tensor, self.module.Parameter)
        if is_parameter and self._copies_in_place(tensor, value):
            # Each compiled graph would keep the storage that `set_data` replaces.
            with self.module._no_grad():
                tensor.copy_(self.tensor(value))
        else:
            (tensor.set_data if is_parameter else tensor.assign_value)(self.tensor(value))

    def _copies_in_place(self, tensor: Any, value: Value) -> bool:
        release = tuple(map(int, self.version.split(".")[:2]))
        fits = self.deferred(tensor).describe() == value.describe()
        return release >= (2, 8) and self.device.kind == "cpu" and value.dtype == "float32" and fits

    def read_checkpoint(self, path: str) -> dict[str, Any]:
        if path.endswith(".safetensors"):
            arrays = importlib.import_module("safetensors.numpy").load_file(path)
            return {key: self.module.Tensor(array) for key, array in arrays.items()}
        if not path.endswith(".ckpt"):
            raise Failure("MindSpore reads .ckpt and .safetensors files")
        return dict(self.module.load_checkpoint(path))

    def write_checkpoint(self, network: Any, path: str) -> None:
        network.init_parameters_data()
        arrays = {key: self.view(tensor).array for key, tensor in self.state(network).items()}
        importlib.import_module("safetensors.numpy").save_file(arrays, path)

    def load(self, network: Any, weights: dict[str, Any]) -> tuple[list[str], list[str]]:
        state = self.state(network)
        for key in state.keys() & weights.keys():
            self.write(state[key], self.view(weights[key].astype(state[key].dtype)))
        return [k for k in state if k not in weights], [k for k in weights if k not in state]

    def _prepare(self, network: Any, mode: str, training: bool) -> None:
        ms = self.module
        self._set_context(mode=ms.PYNATIVE_MODE if mode == "eager" else ms.GRAPH_MODE)
        network.set_train(training)

    def runner(self, network: Any, mode: str, training: bool) -> Callable[..., Any]:
        self._prepare(network, mode, training)
        if self.records_gradients and mode == "eager":
            network.set_grad()
        function: Callable[..., Any] = network
        return function

    def gradients(
        self,
        network: Any,
        mode: str,
        training: bool,
        arguments: Any,
        factors: dict[tuple[Any, ...], Value],
    ) -> tuple[dict[tuple[Any, ...], Value], dict[str, Value]]:
        ms = self.module
        self._prepare(network, mode, training)
        leaves = {p: t for p, t in self.tensors_in(arguments).items() if self.deferred(t).is_float}
        parameters = {key: p for key, p in self.state(network).items() if self.is_trainable(p)}
        if not leaves and not parameters:
            return {}, {}
        summed = _cells().CompiledSum if mode == "graph" else _cells().Sum
        total = summed(network, arguments, leaves, {p: self.tensor(f) for p, f in factors.items()})
        positions = tuple(range(len(leaves))) or None
        found = ms.grad(total, positions, list(parameters.values()) or None)(*leaves.values())
        # A copy would not free the tensor's memory, which stays in MindSpore's pool.
        gradients = [self.deferred(tensor) for tensor in self.tensors_in(found).values()]
        for gradient in gradients:
            gradient.array  # noqa: B018  An operator that ran in the background raises here.
        return dict(zip(leaves, gradients)), dict(zip(parameters, gradients[len(leaves) :]))
