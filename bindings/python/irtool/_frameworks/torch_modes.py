"""Other ways to run PyTorch for a while: without compilers, and without its shared generator."""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import MethodType
from typing import Any

torch: Any = importlib.import_module("torch")


def scripted_class(layer: Any) -> Any:
    """The class that a TorchScript module was compiled from, if it is one and that is known."""
    return getattr(vars(layer).get("_concrete_type"), "py_class", None)


@contextmanager
def uncompiled(layers: list[Any]) -> Iterator[None]:
    """Runs the Python behind `torch.compile` and TorchScript. The layers' methods stay replaced."""
    script = getattr(torch.jit, "ScriptFunction", torch._C.ScriptFunction)
    compiled = script.__call__

    def call(function: Any, *positional: Any, **named: Any) -> Any:
        written = vars(function).get("_torchdynamo_inline") or functools.partial(compiled, function)
        return written(*positional, **named)

    for layer in filter(scripted_class, layers):
        for name in layer._c._method_names():
            if hasattr(scripted_class(layer), name):
                vars(layer)[name] = MethodType(getattr(scripted_class(layer), name), layer)
    with ExitStack() as stack:
        stack.callback(setattr, script, "__call__", compiled)
        script.__call__ = call
        if "torch._dynamo" in sys.modules and hasattr(
            getattr(torch, "compiler", None), "set_stance"
        ):
            stack.enter_context(torch.compiler.set_stance("force_eager"))
        if hasattr(torch.autograd, "set_multithreading_enabled"):
            # A card's backward pass would run in a thread that is not traced.
            stack.enter_context(torch.autograd.set_multithreading_enabled(False))
        yield


@functools.lru_cache(maxsize=None)  # noqa: UP033
def _with_generator(operator: Any) -> Any:
    """The overload of a random operator that also takes a generator."""

    def names(overload: Any) -> set[str]:
        return {argument.name for argument in overload._schema.arguments}

    packet = operator.overloadpacket
    overloads = [operator, *(getattr(packet, name) for name in packet.overloads())]
    return next(
        (each for each in overloads if names(each) == {*names(operator), "generator"}), None
    )


def drawing_from(generator: Any) -> Any:
    """A context in which this thread draws the CPU's random numbers from that generator."""
    dispatch = importlib.import_module("torch.utils._python_dispatch")

    class Drawing(dispatch.TorchDispatchMode):  # type: ignore[misc,name-defined]
        supports_higher_order_operators = True

        def __torch_dispatch__(
            self, operator: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            named = kwargs or {}
            if torch.Tag.nondeterministic_seeded in getattr(operator, "tags", ()):
                device = named.get("device") or (getattr(args[0], "device", None) if args else None)
                has_own = any(isinstance(a, torch.Generator) for a in (*args, *named.values()))
                if str(device or "cpu") == "cpu" and not has_own and _with_generator(operator):
                    return _with_generator(operator)(*args, **{**named, "generator": generator})
            return operator(*args, **named)

    return Drawing()
