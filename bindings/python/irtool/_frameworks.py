"""What differs between PyTorch's modules and MindSpore's cells. Neither is imported here."""

from __future__ import annotations

import contextlib
import math
import re
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, ClassVar

_TENSORS = ("_parameters", "_params", "_buffers")
_FLOAT = re.compile(r"float(16|32|64)$")
_SETS_DTYPE = re.compile(r"dtype|\b(half|double|b?float\d*|to_float)\b(?!\(['\"])")
_SETS_DEVICE = re.compile(r"device|cuda|cpu|npu\b")


class Framework:
    """The two have the same needs, so this is PyTorch's adapter and the base of MindSpore's."""

    package = "torch"
    entry = "forward"
    registry = "_modules"
    homes: tuple[str, ...] = ("torch.nn", "torch.nn.functional", "torch")
    class_names: ClassVar[dict[str, str]] = {
        "base": "Module",
        "sequential": "Sequential",
        "list": "ModuleList",
        "dict": "ModuleDict",
    }
    tables = frozenset((*_TENSORS, "_modules", "_cells", "_primitives", "_params_list"))
    hook_tables = ("_forward_pre_hooks", "_forward_hooks")
    # What a copy must not take over from its original.
    own_state: tuple[str, ...] = ("_compiled_call_impl",)

    def __init__(self) -> None:
        self.nn: Any = sys.modules[f"{self.package}.nn"]
        classes = {role: getattr(self.nn, name, ()) for role, name in self.class_names.items()}
        self.base: Any = classes["base"]
        self.sequential: Any = classes["sequential"]
        self.keyed: Any = classes["dict"]
        self.containers: Any = (classes["sequential"], classes["list"], classes["dict"])
        self.operator: Any = ()

    def owns(self, definition: Any) -> bool:
        """Whether a class or function is the framework's own."""
        return str(getattr(definition, "__module__", "")).partition(".")[0] == self.package

    def runs_own_code(self, cls: type) -> bool:
        """Whether a class of container can be called."""
        defining = next(each for each in cls.__mro__ if self.entry in vars(each))
        return defining.__name__ not in self.class_names.values()

    def hooks(self, layer: Any) -> list[Any]:
        """What else a call of the layer runs, with the layer as the first argument."""
        hooks = [
            hook for name in self.hook_tables for hook in (vars(layer).get(name) or {}).values()
        ]
        # PyTorch computes a parametrized weight in a property.
        computed = self.children(layer).get("parametrizations") or ()
        return hooks + [getattr(type(layer), name).fget for name in computed]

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

    def tensors(self, layer: Any) -> dict[str, Any]:
        """The parameters and buffers at any depth, by name."""
        return {**dict(layer.named_parameters()), **dict(layer.named_buffers())}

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

    def new_shell(self, cls: Any) -> Any:
        return cls.__new__(cls)

    def finish(self, shell: Any, original: Any, edited: bool, carry: Callable[[Any], Any]) -> None:
        """Brings what depends on a copy's children or functions up to date."""
        if edited and isinstance(shell, self.nn.TransformerEncoderLayer):
            shell.activation_relu_or_gelu = 0  # The fused path would skip the edits.
        if vars(original).get("_compiled_call_impl") is not None:
            shell.compile()

    def _usual_weight(self, around: list[Any]) -> Any:
        """Of the first layer that has float weights, one of the dtype that most of them have."""
        for layer in (each for each in around if isinstance(each, self.base)):
            weights = [p for p in self.parameters(layer) if _FLOAT.search(str(p.dtype).lower())]
            sizes: Counter[Any] = Counter()
            for weight in weights:
                sizes[weight.dtype] += 1 if self.is_lazy(weight) else math.prod(weight.shape)
            if weights:
                return max(weights, key=lambda each: sizes[each.dtype])
        return None

    @staticmethod
    def is_lazy(tensor: Any) -> bool:
        return "Uninitialized" in type(tensor).__name__

    def fit(self, layer: Any, text: str, around: list[Any]) -> None:
        """Gives a layer the dtype and device of its place, unless the text that built it does."""
        like = self._usual_weight(around)
        if like is not None and not _SETS_DEVICE.search(text):
            layer.to(like.device)
        if like is not None and not _SETS_DTYPE.search(text):
            layer.to(like.dtype)

    def set_training(self, layer: Any, parent: Any) -> None:
        layer.training = parent.training

    def rename(self, tensor: Any, name: str | None) -> None:
        """Gives a parameter its name back, where parameters have names."""

    def name_parameters(self, network: Any, original: Any) -> None:
        """Names the parameters that edits added."""

    def without_memory(self) -> Any:
        """A context in which new layers allocate nothing and draw no random numbers."""
        return sys.modules["torch"].device("meta")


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

    def __init__(self) -> None:
        super().__init__()
        self.operator = sys.modules["mindspore.ops"].Primitive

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
        if _SETS_DTYPE.search(text):
            return
        like = self._usual_weight(around)
        for parameter in self.parameters(layer) if like is not None else ():
            if _FLOAT.search(str(parameter.dtype).lower()) and parameter.dtype != like.dtype:
                parameter.init_data().set_dtype(like.dtype)
        # `to_float` reached only the cells that were there at the time.
        ms = sys.modules[self.package]
        place = next(each for each in around if isinstance(each, self.base))
        for flag, dtype in (("fp16", ms.float16), ("bf16", ms.bfloat16), ("fp32", ms.float32)):
            if getattr(place, flag, False):
                layer.to_float(dtype)

    def set_training(self, layer: Any, parent: Any) -> None:
        vars(layer)["_phase"] = parent.phase
        layer.add_flags(training=parent.training)

    def rename(self, tensor: Any, name: str | None) -> None:
        if name is not None:
            tensor.name = name

    def name_parameters(self, network: Any, original: Any) -> None:
        shared = {id(parameter) for parameter in self.tensors(original).values()}
        for name, parameter in self.tensors(network).items():
            if id(parameter) not in shared:
                parameter.name = name

    @contextlib.contextmanager
    def without_memory(self) -> Iterator[None]:
        # Most parameters are filled in when first used, but some layers take seeds or draw numbers.
        seeds, random = vars(sys.modules["mindspore.common.seed"]), sys.modules["numpy"].random
        taken, state = dict(seeds["_KERNEL_SEED"]), random.get_state()
        try:
            yield
        finally:
            seeds["_KERNEL_SEED"] = taken
            random.set_state(state)


def framework_of(value: object) -> Framework | None:
    """The framework of a layer or operator, or of a class of them."""
    cls = value if isinstance(value, type) else type(value)
    for adapter in (Framework, MindSpore):
        if f"{adapter.package}.nn" in sys.modules:
            framework = adapter()
            if issubclass(cls, (framework.base, framework.operator)):
                return framework
    return None
