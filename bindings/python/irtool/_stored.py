"""Pickles an instance of a generated class as plain data: original class, edited source, state."""

from __future__ import annotations

import copy
import functools
import importlib
import io
import pickle
from types import FunctionType
from typing import Any, Callable, TypedDict, cast

from irtool._editing import pretrained
from irtool._editing.functions import undecorated
from irtool._editing.graft import Patch, build_class
from irtool._errors import EditError
from irtool._frameworks import framework_of

_FORMAT = 1


class Recipe(TypedDict):
    format: int
    base: Any  # A class, or the recipe of one.
    name: str  # Not read: the class has the name of its base.
    patches: list[Patch]


class _StoredClass:
    """Stands for a generated class in a pickle, which then holds its recipe once."""

    def __init__(self, recipe: Recipe, base: type, originals: list[Any]) -> None:
        self.recipe = recipe
        extra: dict[str, Any] = {"_irtool_class": self, "__reduce_ex__": _reduce}
        if hasattr(base, "resize_token_embeddings"):
            extra["resize_token_embeddings"] = _resize_own_embeddings
        if hasattr(base, "save_pretrained") and hasattr(base, "config_class"):
            extra["save_pretrained"] = pretrained.save_pretrained
        # Its source, for `save_pretrained`.
        stored = cast("dict[str, Any]", recipe).get("module")
        lacking = {"problem": "it is a part of an edited network, or came from an old pickle"}
        self.module: Callable[[], dict[str, Any]] = lambda: stored or lacking
        self.cls: Any = build_class(base, recipe["patches"], originals, extra)

    def __reduce__(self) -> tuple[Any, ...]:
        has_module = "save_pretrained" in vars(self.cls)
        return restore, ({**self.recipe, "module": self.module()} if has_module else self.recipe,)

    def __deepcopy__(self, memo: object) -> _StoredClass:
        return self


class _CellPickler(pickle.Pickler):
    """MindSpore's operators cannot be pickled, so this builds them again as `deepcopy` does."""

    operator: type

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, self.operator):
            return functools.partial(type(value), **vars(value)["init_attrs"]), ()
        return _reduce_plainly(value) if "_irtool_class" in vars(type(value)) else NotImplemented


class _CellState(tuple[Any, ...]):
    operator: type

    def __reduce__(self) -> tuple[Any, ...]:
        file = io.BytesIO()
        pickler = _CellPickler(file, 4)
        pickler.operator = self.operator
        pickler.dump(tuple(self))
        return pickle.loads, (file.getvalue(),)

    def __deepcopy__(self, memo: dict[int, Any]) -> tuple[Any, ...]:
        return copy.deepcopy(tuple(self), memo)


def _reduce_plainly(layer: Any) -> tuple[Any, ...]:
    return restore, (layer._irtool_class,), object.__reduce_ex__(layer, 2)[2]


def _reduce(layer: Any, protocol: int) -> tuple[Any, ...]:
    function, arguments, state = _reduce_plainly(layer)
    framework = framework_of(layer)
    if framework and framework.operator:
        state = _CellState(state)
        state.operator = framework.operator
    return function, arguments, state


def _resize_own_embeddings(model: Any, *size: Any, **options: Any) -> Any:
    """transformers resizes the parameters in place, which would reach the original."""
    if any(each is not None for each in (*size, *options.values())):
        embeddings = (model.get_input_embeddings(), model.get_output_embeddings())
        own = {id(p): copy.deepcopy(p) for e in embeddings if e is not None for p in e.parameters()}
        for layer in model.modules():
            layer._parameters.update(
                {name: own[id(p)] for name, p in layer._parameters.items() if id(p) in own}
            )
    original: Any = next(cls for cls in type(model).__mro__ if "_irtool_base" not in vars(cls))
    return original.resize_token_embeddings(model, *size, **options)


def make_class(base: type, patches: list[Patch], originals: list[Any]) -> Any:
    """A subclass with the patches, whose instances can be pickled."""
    portable = vars(base)["_irtool_class"].recipe if "_irtool_class" in vars(base) else base
    recipe: Recipe = {
        "format": _FORMAT,
        "base": portable,
        "name": base.__name__,
        "patches": patches,
    }
    return _StoredClass(recipe, base, originals).cls


def _locate(base: type, patch: Patch) -> Any:
    """Finds a patch's original again, with its decorators."""
    name = patch["qualname"].rpartition(".")[2]
    for cls in base.__mro__ if patch["kind"] == "method" else ():
        for value in vars(cls).values():
            function = undecorated(value, name) if callable(value) else None
            if isinstance(function, FunctionType) and (
                function.__module__,
                function.__qualname__,
            ) == (patch["module"], patch["qualname"]):
                return value
    if patch["module"] is None:
        return None
    try:
        return functools.reduce(
            getattr, patch["qualname"].split("."), importlib.import_module(patch["module"])
        )
    except AttributeError:
        raise EditError(f"`{patch['qualname']}` is not in `{patch['module']}`") from None


def restore(stored: Recipe | _StoredClass) -> Any:
    """Turns a recipe into a stored class, and that into an empty instance.

    Pickles name this function, so it keeps its module, its name and every format it has read.
    """
    if isinstance(stored, _StoredClass):
        return stored.cls.__new__(stored.cls)
    if stored["format"] > _FORMAT:
        raise EditError("this network was pickled by a later irtool")
    base = stored["base"] if isinstance(stored["base"], type) else restore(stored["base"]).cls
    return _StoredClass(stored, base, [_locate(base, patch) for patch in stored["patches"]])
