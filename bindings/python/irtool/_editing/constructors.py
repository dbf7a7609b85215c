"""Recovers the constructor call of a live layer, so that an edit can be saved as source."""

from __future__ import annotations

import ast
import inspect
import itertools
import sys
import warnings
from typing import Any

from irtool._frameworks.base import Framework
from irtool._frameworks.mindspore_adapter import MindSpore
from irtool._frameworks.torch_adapter import Torch

_UNKNOWN = object()
_MOST_GUESSES = 200


def literal(value: Any) -> str | None:
    """Source text for a constant, or for a tuple, list or dict of constants."""
    if type(value) is float and value - value != 0:
        return f'float("{value}")'
    text = (
        repr(value) if isinstance(value, (int, float, str, tuple, list, dict, type(None))) else ""
    )
    try:
        return text if ast.literal_eval(text) == value else None
    except (ValueError, SyntaxError):
        return None


def dotted_name(definition: Any) -> str:
    """Where to import a class, function or dtype from: its public place. Empty if it has none."""
    module = getattr(definition, "__module__", None) or type(definition).__module__
    name = getattr(definition, "__name__", None) or str(definition).rpartition(".")[2].lower()
    for home in (*Torch.homes, *MindSpore.homes, module):
        is_near = home.partition(".")[0] == module.partition(".")[0] and home in sys.modules
        if is_near and vars(sys.modules[home]).get(name) is definition:
            return f"{home}.{name}"
    return ""


def constructor_arguments(layer: Any, framework: Framework) -> str | None:
    """The text between the parentheses of a call that builds a layer like this, if one is found."""
    cls = type(layer)
    parameters = list(inspect.signature(cls.__init__).parameters.values())[1:]
    if not framework.owns(cls):
        takes_none = not parameters or cls.__init__ is framework.base.__init__
        return "" if takes_none else _own_arguments(layer, framework)
    if cls is framework.sequential:
        return _sequence_arguments(layer, framework)

    named = _named_parameters(cls, framework)
    # An attribute is only a hint, so each guess is built and compared.
    for values in itertools.islice(
        itertools.product(*(_guesses(layer, p, framework) for p in named)), 32
    ):
        given = {p: v for p, v in zip(named, values) if v is not _UNKNOWN}
        try:
            with framework.without_memory(), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                twin = cls(**{parameter.name: value for parameter, value in given.items()})
        except Exception:
            continue
        if _settings(twin, framework) == _settings(layer, framework):
            return ", ".join(_spelled(given))
    return None


def are_alike(one: Any, other: Any, framework: Framework) -> bool:
    """Whether two layers differ only in the values that a checkpoint holds."""
    return bool(_whole_state(one, framework) == _whole_state(other, framework))


def _own_arguments(layer: Any, framework: Framework) -> str | None:
    """For the user's class. A guess must build its like, and no other number may do so."""

    def builds_its_like(given: dict[inspect.Parameter, Any]) -> bool:
        try:
            with framework.without_draws(), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                twin = type(layer)(**{parameter.name: value for parameter, value in given.items()})
            return are_alike(twin, layer, framework)
        except Exception:
            return False

    named = _named_parameters(type(layer), framework)
    guesses = itertools.product(*(_own_guesses(layer, each, framework) for each in named))
    for values in itertools.islice(guesses, _MOST_GUESSES):
        given = {p: v for p, v in zip(named, values) if v is not _UNKNOWN}
        if builds_its_like(given):
            guessed = {p: v for p, v in given.items() if type(v) in (int, float, str)}
            others = ({**given, p: v * 2 or 1} for p, v in guessed.items())
            return None if any(map(builds_its_like, others)) else ", ".join(_spelled(given))
    return None


def _own_guesses(layer: Any, parameter: inspect.Parameter, framework: Framework) -> list[Any]:
    """The attribute of that name, the default, and then the numbers in the layer's parts."""
    guesses = [] if parameter.default is parameter.empty else [_UNKNOWN]
    for name in (parameter.name, f"_{parameter.name}"):
        value = vars(layer).get(name, _UNKNOWN)
        if literal(value) is not None:
            return guesses if guesses and value == parameter.default else [value, *guesses]
    if isinstance(parameter.default, bool):
        return [*guesses, not parameter.default]
    sizes = [size for tensor in framework.tensors(layer).values() for size in tensor.shape]
    settings = [
        value
        for each in framework.layers(layer)
        for name, value in vars(each).items()
        if type(value) in (int, float, str) and not name.startswith("_")
    ]
    kind = type(parameter.default) if type(parameter.default) in (int, float, str) else object
    lengths = [len(framework.children(each)) for each in framework.layers(layer)]
    ratios = [a // b for a in set(sizes) for b in set(sizes) if b and a > b and a % b == 0]
    values = (each for each in (*sizes, *settings, *lengths, *ratios) if isinstance(each, kind))
    return [*guesses, *(value for _, value in dict.fromkeys((type(v), v) for v in values))]


def _whole_state(value: Any, framework: Framework) -> Any:
    """Stricter than `_settings`: what cannot be compared is equal only to itself."""
    if isinstance(value, (list, tuple)):
        return type(value), [_whole_state(each, framework) for each in value]
    if framework.is_tensor(value):
        return framework.view(value).digest()
    if not isinstance(value, framework.base):
        return _settings(value, framework) if isinstance(value, framework.operator) else [value]
    saved = set(map(id, framework.state(value).values()))
    parts = {name: t for name, t in framework.own_tensors(value).items() if id(t) not in saved}
    if not framework.owns(type(value)):
        usual = vars(framework.base())
        parts.update({k: v for k, v in vars(value).items() if k not in usual and k[:4] != "_is_"})
    return (
        _settings(value, framework),
        framework.hooks(value),
        {
            name: _whole_state(each, framework)
            for name, each in {**parts, **framework.children(value)}.items()
        },
    )


def likely_arguments(layer: Any, framework: Framework) -> list[str]:
    """For a label: the settings of a framework's own layer that are not its defaults."""
    if not framework.owns(type(layer)) or isinstance(layer, framework.containers):
        return []
    named = _named_parameters(type(layer), framework)
    given: dict[inspect.Parameter, Any] = {}
    for parameter in (each for each in named if not each.name.endswith("_init")):
        first, *others = _guesses(layer, parameter, framework)
        # A default of None is often filled in, as a stride is from the kernel's size.
        is_filled = bool(others) and others[0] in given.values()
        is_set = first is _UNKNOWN and others and parameter.default is None and not is_filled
        given[parameter] = others[0] if is_set else first
    return _spelled({p: value for p, value in given.items() if value is not _UNKNOWN})


def _spelled(given: dict[inspect.Parameter, Any]) -> list[str]:
    return [
        (literal(value) or dotted_name(value))
        if parameter.default is parameter.empty and parameter.kind is not parameter.KEYWORD_ONLY
        else f"{parameter.name}={literal(value) or dotted_name(value)}"
        for parameter, value in given.items()
    ]


def _sequence_arguments(layer: Any, framework: Framework) -> str | None:
    calls = []
    for index, (key, child) in enumerate(framework.children(layer).items()):
        arguments = constructor_arguments(child, framework)
        name = dotted_name(type(child))
        if (
            key != str(index)
            or arguments is None
            or not name.startswith(f"{framework.package}.nn.")
        ):
            return None
        calls.append(f"{name.partition('.')[2]}({arguments})")
    return ", ".join(calls)


def _named_parameters(cls: type, framework: Framework) -> list[inspect.Parameter]:
    """Those of the first constructor that does not just pass its arguments on."""
    for base in cls.__mro__[
        : cls.__mro__.index(framework.base) if issubclass(cls, framework.base) else 1
    ]:
        parameters = list(inspect.signature(base.__init__).parameters.values())[1:]  # type: ignore[misc]
        named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
        if len(named) == len(parameters) or named:
            # A recurrent layer tells its base its own mode.
            return [p for p in named if base is cls or p.name != "mode"]
    return []


def _hint(layer: Any, name: str, framework: Framework) -> Any:
    """The layer's attribute of that name, or that of one of its operators."""
    operators = [each for each in vars(layer).values() if isinstance(each, framework.operator)]
    value = getattr(layer, name, _UNKNOWN)
    if isinstance(value, framework.base):
        return type(value).__name__.lower()  # As in `activation="relu"`.
    hints = (each.init_attrs[name] for each in operators if name in each.init_attrs)
    return next(hints, _UNKNOWN) if value is _UNKNOWN else value


def _guesses(layer: Any, parameter: inspect.Parameter, framework: Framework) -> list[Any]:
    default = parameter.default
    value = _hint(layer, parameter.name, framework)
    if parameter.name == "dtype" and value is _UNKNOWN:
        dtype = getattr(getattr(layer, "weight", None), "dtype", None)
        return [_UNKNOWN] if dtype is None or "32" in str(dtype) else [dtype]
    if isinstance(default, bool) and not isinstance(value, bool):
        return [_UNKNOWN, not default]
    if isinstance(value, tuple) and value and all(item == value[0] for item in value):
        return [_UNKNOWN if value[0] == default else value[0], value]
    if isinstance(value, tuple) and value and "1d" in type(layer).__name__:
        return [value[-1], value]  # MindSpore keeps it for two dimensions.
    if literal(value) is None or value == default:
        return [_UNKNOWN]
    if parameter.name == "momentum" and isinstance(value, float):
        return [_UNKNOWN, value, round(1 - value, 12)]  # MindSpore keeps its complement.
    if default is parameter.empty:
        return [value]
    is_respelled = default is None or str(value).lower() == default
    return [_UNKNOWN, value] if is_respelled else [value, _UNKNOWN]


def _settings(value: Any, framework: Framework) -> Any:
    """All that a layer's behaviour depends on, other than the values of its tensors."""
    if isinstance(value, framework.operator):
        attributes = {**vars(value), **value.init_attrs, **value.attrs}
        return type(value), {
            k: _settings(v, framework)
            for k, v in attributes.items()
            if not k.startswith(("_", "seed", "Seed", "instance", "attrs", "init_attrs"))
        }
    if not isinstance(value, framework.base):
        return value if literal(value) else None
    ignored = ("_", "training", "arguments_key", "requires_grad", "is_top_cell", "seed")
    own = {
        k: v
        for k, v in vars(value).items()
        if not k.startswith(ignored) and not k.endswith("_init")
    }
    return (
        type(value),
        {
            name: _settings(each, framework)
            for name, each in {**own, **framework.children(value)}.items()
        },
        {
            name: (tuple(t.shape), t.dtype, t.requires_grad)
            for name, t in framework.tensors(value).items()
        },
    )
