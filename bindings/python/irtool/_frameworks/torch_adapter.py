"""PyTorch, on the CPU, CUDA, ROCm, and Ascend through torch_npu."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import inspect
import pickle
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Callable, ClassVar

from .._common.failures import Failure, explain
from .._common.structure import Value, follow, np, replaced
from . import precision, unpickling
from .base import SETS_DTYPE, Card, Device, Framework, Setting
from .ties import Ties, TorchTies

_TYPES = {"cpu": "cpu", "gpu": "cuda", "ascend": "npu"}
_SETS_DEVICE = re.compile(r"device|cuda|cpu|npu\b")
_DROPOUTS = ("dropout", "dropout1d", "dropout2d", "dropout3d")


def _modes() -> Any:
    """Late, since it imports PyTorch."""
    return importlib.import_module(".torch_modes", __package__)


def _is_torchscript(path: str) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(name.endswith("/constants.pkl") for name in archive.namelist())


def _require_npu_compiler() -> None:
    find = importlib.util.find_spec
    if not (find("torch_npu") and find("torch_npu._inductor") and find("triton")):
        raise Failure(
            "`torch.compile` on an NPU needs torch_npu 2.6 or later and triton-ascend: "
            "install them, or use --mode eager"
        )


class Torch(Framework):
    package = "torch"
    entry = "forward"
    registry = "_modules"
    homes = ("torch.nn", "torch.nn.functional", "torch")
    class_names: ClassVar[dict[str, str]] = {
        "base": "Module",
        "sequential": "Sequential",
        "list": "ModuleList",
        "dict": "ModuleDict",
    }
    hook_tables = ("_forward_pre_hooks", "_forward_hooks")
    own_state = ("_compiled_call_impl",)
    default_modes = ("eager",)

    def __init__(self) -> None:
        super().__init__()
        self.dtype_class = self.module.dtype
        self._compiler_options: dict[str, Any] | None = None
        self._own_generator = self.module.Generator()

    def hooks(self, layer: Any) -> list[Any]:
        # A parametrized weight is computed in a property.
        computed = self.children(layer).get("parametrizations") or ()
        return super().hooks(layer) + [getattr(type(layer), name).fget for name in computed]

    def layers_by_path(self, network: Any) -> dict[str, Any]:
        return dict(network.named_modules())

    def as_written(self, layer: Any) -> tuple[type, dict[str, Any]]:
        attributes = {**vars(layer), **dict(layer._modules.items()), **self.own_tensors(layer)}
        if not isinstance(layer, self.module.jit.ScriptModule):
            return type(layer), attributes
        cls = _modes().scripted_class(layer)
        if cls is None:
            return type(layer), {**attributes, "forward": getattr(layer, "forward", None)}
        names = [*layer._concrete_type.get_attributes(), *layer._concrete_type.get_constants()]
        return cls, {name: getattr(layer, name) for name in (*names, *layer._modules.keys())}

    def state(self, network: Any) -> dict[str, Any]:
        entries = network.state_dict(keep_vars=True).items()
        return {key: tensor for key, tensor in entries if self.is_tensor(tensor)}

    def own_tensors(self, layer: Any) -> dict[str, Any]:
        return dict([*layer.named_parameters(recurse=False), *layer.named_buffers(recurse=False)])

    def tensors(self, layer: Any) -> dict[str, Any]:
        return {**dict(layer.named_parameters()), **dict(layer.named_buffers())}

    def has_lazy_parameters(self, network: Any) -> bool:
        return any(map(self.is_lazy, self.state(network).values()))

    def finish(self, shell: Any, original: Any, edited: bool, carry: Callable[[Any], Any]) -> None:
        if edited and isinstance(shell, self.nn.TransformerEncoderLayer):
            shell.activation_relu_or_gelu = 0  # The fused path would skip the edits.
        if vars(original).get("_compiled_call_impl") is not None:
            shell.compile()

    def fit(self, layer: Any, text: str, around: list[Any]) -> None:
        like = self._usual_weight(around)
        if like is not None and not _SETS_DEVICE.search(text):
            layer.to(like.device)
        if like is not None and not SETS_DTYPE.search(text):
            layer.to(like.dtype)

    def set_training(self, layer: Any, parent: Any) -> None:
        layer.training = parent.training

    def alias(self, parameter: Any, trains: bool) -> Any:
        return self.nn.Parameter(parameter.detach(), trains)

    def ties(self) -> Ties:
        return TorchTies()

    def without_memory(self) -> Any:
        return self.module.device("meta")

    def without_draws(self) -> Any:
        return self.module.random.fork_rng([])

    @property
    def _target(self) -> str:
        kind, number = self.device
        return "cpu" if kind == "cpu" else f"{_TYPES[kind]}:{number}"

    def count(self, kind: str) -> int:
        torch = self.module
        if kind == "gpu" and not (torch.version.cuda or torch.version.hip):
            raise Failure(f"torch {self.version} is a build without CUDA or ROCm")
        if kind == "ascend" and not hasattr(torch, "npu"):
            if importlib.util.find_spec("torch_npu") is None:
                raise Failure("torch_npu is not installed (it also needs Huawei's CANN toolkit)")
            try:
                importlib.import_module("torch_npu")
            except Exception as error:
                raise Failure(f"torch_npu cannot be imported: {explain(error)}") from None
        backend = getattr(torch, _TYPES[kind], None)  # None while torch_npu is being imported.
        if backend is None or not backend.is_available():
            raise Failure(f"torch.{_TYPES[kind]} finds no device, or no working driver")
        return int(backend.device_count())

    def card(self, device: Device) -> Card:
        found = getattr(self.module, _TYPES[device.kind]).get_device_properties(device.number)
        capability = None
        if device.kind == "gpu":
            is_rocm = bool(self.module.version.hip)
            capability = found.gcnArchName if is_rocm else f"{found.major}.{found.minor}"
        return Card(found.name, found.total_memory, capability)

    def select(self, device: Device) -> None:
        super().select(device)
        if device.kind != "cpu":
            getattr(self.module, _TYPES[device.kind]).set_device(device.number)

    def place(self, network: Any) -> None:
        network.to(self._target)

    def device_of(self, tensor: Any) -> Device:
        kinds = {name: kind for kind, name in _TYPES.items()}
        if tensor.device.type not in kinds:
            raise Failure(f"irtool does not run networks on the device `{tensor.device}`")
        return Device(kinds[tensor.device.type], tensor.device.index or 0)

    def synchronize(self) -> None:
        if self.device.kind != "cpu":
            getattr(self.module, _TYPES[self.device.kind]).synchronize()

    def seed(self, seed: int) -> None:
        super().seed(seed)
        # `torch.manual_seed` would also seed the cards that are not in use, when they start.
        self.module.default_generator.manual_seed(seed)
        self._own_generator.manual_seed(seed)
        self.seed_own_generators(seed)

    def seed_own_generators(self, seed: int) -> None:
        for backend in self._backends_in_use():
            backend.manual_seed_all(seed)

    def _backends_in_use(self) -> list[Any]:
        backends = {kind: getattr(self.module, _TYPES[kind], None) for kind in ("gpu", "ascend")}
        return [
            backend
            for kind, backend in backends.items()
            if hasattr(backend, "get_rng_state_all")
            and (kind == self.device.kind or backend.is_initialized())  # type: ignore[union-attr]
        ]

    @contextmanager
    def settings_kept(self) -> Iterator[None]:
        torch = self.module
        functional = vars(torch.nn.functional)
        with super().settings_kept():
            dropouts = {name: functional[name] for name in _DROPOUTS if name in functional}
            self._undo.callback(functional.update, dropouts)
            self._undo.callback(torch.set_rng_state, torch.get_rng_state())
            for backend in self._backends_in_use():
                self._undo.callback(backend.set_rng_state_all, backend.get_rng_state_all())
            yield

    def full_precision(self) -> Any:
        return precision.full_in_torch(self.module, self.device.kind)

    def uncompiled(self, network: Any) -> Any:
        return _modes().uncompiled(list(self.layers_by_path(network).values()))

    def make_comparable(self, network: Any, setting: Setting) -> None:
        self._compiler_options = {"fallback_random": True}
        self._undo.enter_context(self.full_precision())
        if self.has_rivals and hasattr(self.module, "Tag"):
            self._undo.enter_context(_modes().drawing_from(self._own_generator))
        functional = vars(self.module.nn.functional)
        for name in _DROPOUTS if self.device.kind != "cpu" else ():
            if name in functional:
                functional[name] = self._with_cpu_mask(functional[name])

    def _with_cpu_mask(self, dropout: Callable[..., Any]) -> Callable[..., Any]:
        ones_like = self.module.ones_like

        def masked(input: Any, p: float = 0.5, training: bool = True, inplace: bool = False) -> Any:
            if not training:
                return input
            mask = dropout(ones_like(input, device="cpu"), p, training).to(input.device)
            return input.mul_(mask) if inplace else input * mask

        return masked

    def view(self, tensor: Any) -> Value:
        dtype = self.dtype_of(tensor)
        tensor = tensor.detach().cpu()
        if tensor.is_quantized:
            tensor = tensor.dequantize()
        if tensor.layout != self.module.strided:
            tensor = tensor.to_dense()
        if tensor.is_floating_point() and not hasattr(np, dtype):
            tensor = tensor.float()
        if hasattr(tensor, "resolve_conj"):
            tensor = tensor.resolve_conj().resolve_neg()
        return Value(tensor.numpy(), dtype)

    def tensor(self, value: Value) -> Any:
        made = self.module.from_numpy(np.array(value.array))
        return made.to(self._target, getattr(self.module, value.dtype))

    def write(self, tensor: Any, value: Value) -> None:
        new = self.tensor(value).to(tensor.device)
        if (new.shape, new.dtype, new.layout) == (tensor.shape, tensor.dtype, tensor.layout):
            tensor.data.copy_(new)
        else:
            tensor.data = new.to_sparse() if tensor.is_sparse else new

    def set_gradient_aside(self, tensor: Any) -> Callable[[], object]:
        if not tensor.is_leaf:
            return super().set_gradient_aside(tensor)
        kept, tensor.grad = tensor.grad, None
        return lambda: setattr(tensor, "grad", kept)

    def read_checkpoint(self, path: str) -> Any:
        if path.endswith(".safetensors"):
            return importlib.import_module("safetensors.torch").load_file(path)
        if _is_torchscript(path):
            raise Failure("it is a TorchScript program, which is not run: save its `state_dict()`")
        load = functools.partial(self.module.load, path, map_location="cpu")
        if "weights_only" in inspect.signature(self.module.load).parameters:
            with suppress(pickle.UnpicklingError):
                return load(weights_only=True)
            load = functools.partial(load, weights_only=False)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # They are about classes that are not loaded.
            return load(pickle_module=unpickling)

    def write_checkpoint(self, network: Any, path: str) -> None:
        state = {key: tensor.detach() for key, tensor in self.state(network).items()}
        seen = set()
        for key, tensor in state.items():
            memory = tensor.untyped_storage()
            is_own = memory.data_ptr() not in seen and memory.nbytes() == tensor.nbytes
            state[key] = (tensor if is_own else tensor.clone()).contiguous()
            seen.add(memory.data_ptr())
        importlib.import_module("safetensors.torch").save_file(state, path, {"format": "pt"})

    def load(self, network: Any, weights: dict[str, Any]) -> tuple[list[str], list[str]]:
        missing, unexpected = network.load_state_dict(weights, strict=False)
        return missing, unexpected

    def _callable(self, network: Any, mode: str, training: bool) -> Any:
        network.train(training)
        if mode == "eager":
            return network
        if self.device.kind == "ascend":
            _require_npu_compiler()
        return self.module.compile(network, options=self._compiler_options)

    def runner(self, network: Any, mode: str, training: bool) -> Callable[..., Any]:
        function = self._callable(network, mode, training)

        def call(*positional: Any, **named: Any) -> Any:
            if self.records_gradients:
                (positional, named), _ = self._differentiable((positional, named))
            with self.module.set_grad_enabled(self.records_gradients):
                return function(*positional, **named)

        return call

    def _differentiable(self, arguments: Any) -> tuple[Any, dict[tuple[Any, ...], Any]]:
        leaves = {
            path: tensor.detach().requires_grad_()
            for path, tensor in self.tensors_in(arguments).items()
            if tensor.is_floating_point() or tensor.is_complex()
        }
        # A leaf cannot be changed in place.
        with self.module.enable_grad():
            return replaced(
                arguments, {path: leaf.clone() for path, leaf in leaves.items()}
            ), leaves

    def gradients(
        self,
        network: Any,
        mode: str,
        training: bool,
        arguments: Any,
        factors: dict[tuple[Any, ...], Value],
    ) -> tuple[dict[tuple[Any, ...], Value], dict[str, Value]]:
        torch = self.module
        (positional, named), leaves = self._differentiable(arguments)
        parameters = {key: p for key, p in self.state(network).items() if self.is_trainable(p)}

        def gradient(tensor: Any) -> Value:
            return self.view(torch.zeros_like(tensor) if tensor.grad is None else tensor.grad)

        with torch.enable_grad():
            result = self._callable(network, mode, training)(*positional, **named)
        outputs = [(follow(result, path), factor) for path, factor in factors.items()]
        pairs = [(out, self.tensor(f).to(out.device)) for out, f in outputs if out.requires_grad]
        if pairs:
            torch.autograd.backward(*zip(*pairs))
        return (
            {path: gradient(leaf) for path, leaf in leaves.items()},
            {key: gradient(parameter) for key, parameter in parameters.items()},
        )
