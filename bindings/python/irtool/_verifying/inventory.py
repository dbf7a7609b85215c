"""The functions that a call of a network can run, and the settings that they can read.

It follows live objects from the layers. A method or attribute counts once any function that
counts has its name, so the answer errs on the side of too much.
"""

from __future__ import annotations

import argparse
import functools
import inspect
import linecache
import sys
from collections import defaultdict, deque
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from importlib.machinery import ModuleSpec
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from .._common import places
from .._common.structure import Value
from .._frameworks.base import Framework
from .objects import (
    CONTAINERS,
    DESCRIPTORS,
    OwnCode,
    attributes_of,
    cells_of,
    contents_of,
    defaults_of,
    wrapped_by,
)
from .references import imported_by, references
from .tracing import Coverage, codes_in, is_plain

GLOBALS = "<globals>"
_MAX_DEPTH = 16
# What the frameworks call, beside the methods of their own classes.
_CALLED_BY_FRAMEWORKS = {"forward", "construct", "bprop", "backward", "setup_context"}
_CONSTRUCTORS = {"__init__", "__new__", "__post_init__"}
_NO_PART_OF_A_CALL = {
    *("__repr__", "__str__", "extra_repr", "extend_repr", "__eq__", "__hash__", "__del__"),
    *("__getstate__", "__setstate__", "__reduce__", "__reduce_ex__", "__copy__", "__deepcopy__"),
    *("state_dict", "load_state_dict", "_load_from_state_dict"),
    *("__init_subclass__", "reset_parameters"),
}


class Function(NamedTuple):
    path: str
    line: int
    name: str
    text: str  # Of the whole file.
    fingerprint: str
    names: frozenset[str]


class Layer(NamedTuple):
    settings: dict[str, set[str]]  # Those that the framework's own code reads.
    was_called: bool
    site: tuple[str, str] | None  # The model's own layer that holds it, and under which name.


class Inventory(NamedTuple):
    """A key is a holder and a name in it. A holder is a path from the network, or GLOBALS."""

    python: str
    functions: dict[tuple[str, str], list[Function]]
    settings: dict[tuple[str, str], dict[str, set[str]]]  # Each in words, part by part.
    layers: dict[str, Layer]
    variables: dict[Function, dict[str, set[str]]]  # The plain values that they had.
    defaults: dict[Function, dict[str, str]]


class _Holder(NamedTuple):
    label: str
    value: Any
    unvisited: dict[str, Any]
    is_open: list[bool]  # Not empty once a computed name is looked up in it.


class Survey:
    """Takes an inventory. `codes` has the code behind each function of it."""

    def __init__(
        self, framework: Framework, network: Any, coverage: Coverage, own: OwnCode
    ) -> None:
        self.codes: dict[Function, list[CodeType]] = defaultdict(list)
        self._framework = framework
        self._coverage = coverage
        self._layers = framework.layers_by_path(network)
        self._paths = {id(layer): path for path, layer in self._layers.items()}
        self._weights = {id(tensor) for tensor in framework.state(network).values()}
        self._bookkeeping = {*vars(framework.base()), "cell_init_args"}
        classes = {framework.as_written(layer)[0] for layer in self._layers.values()}
        self._instantiated = {base for cls in classes for base in cls.__mro__}
        self._own = own
        self._found = Inventory(sys.version, defaultdict(list), {}, {}, {}, {})
        self._functions: dict[int, Function] = {}
        self._names = set(_CALLED_BY_FRAMEWORKS)
        self._is_all_open = False
        self._holders: list[_Holder] = []
        self._seen: dict[int, Any] = {}
        self._pending: deque[tuple[CodeType, dict[str, Any], Any]] = deque()
        self._text = functools.lru_cache(None)(_text_of)

    def take(self) -> Inventory:
        for path, layer in self._layers.items():
            self._add_layer(path, layer)
        self._close()
        self._add_what_ran()
        self._close()
        # A class that is named, and of which there is no instance, may be built in a call.
        for holder in self._holders:
            if isinstance(holder.value, type) and holder.value not in self._instantiated:
                for name in _CONSTRUCTORS & holder.unvisited.keys():
                    self._visit_member(holder, name)
                    self._close()
        for function, codes in self.codes.items():
            seen = self._found.variables[function] = defaultdict(set)
            for code in (each for outer in codes for each in codes_in(outer)):
                record = self._coverage.records.get(id(code))
                for name, values in record.variables.items() if record else ():
                    seen[name] |= values
        return self._found

    def _add_layer(self, path: str, layer: Any) -> None:
        cls, attributes = self._framework.as_written(layer)
        self._add_holder(path, layer)
        base = next(each for each in cls.__mro__ if not self._own.has_class(each))
        key = path, "<layer>"
        self._note(key, "", base.__name__)
        if base is not self._framework.base:
            for name, value in attributes.items():
                is_layer = isinstance(value, self._framework.base)
                if name[0] != "_" and name not in self._bookkeeping and not is_layer:
                    self._visit(value, key, name)
        settings = self._found.settings.pop(key)
        if not _is_container(cls):
            was_called = id(layer) in self._coverage.called
            self._found.layers[path] = Layer(settings, was_called, self._site_of(path))

    def _site_of(self, path: str) -> tuple[str, str] | None:
        while path:
            path, _, name = path.rpartition(".")
            cls = (
                self._framework.as_written(self._layers[path])[0] if path in self._layers else list
            )
            if not _is_container(cls):
                return (path, name) if any(map(self._own.has_class, cls.__mro__)) else None
        return None

    def _add_holder(self, label: str, value: Any) -> None:
        if id(value) in self._seen:
            return
        self._seen[id(value)] = value
        if isinstance(value, ModuleType):
            self._holders.append(_Holder(GLOBALS, value, dict(vars(value)), []))
            return
        cls, attributes = type(value), attributes_of(value)
        if isinstance(value, self._framework.base):
            cls, attributes = self._framework.as_written(value)
            for name, hooks in attributes.items():
                if "hook" in name and "state_dict" not in name and hooks:
                    hooks = list(hooks.values()) if isinstance(hooks, Mapping) else hooks
                    self._visit(hooks, (label, name))
            attributes = {k: v for k, v in attributes.items() if k not in self._bookkeeping}
        elif isinstance(value, type):
            cls, attributes = value, {}
        else:
            self._instantiated.update(cls.__mro__)
        own = [base for base in cls.__mro__ if self._own.has_class(base)]
        if own or not isinstance(value, self._framework.base):
            members = {name: member for base in own[::-1] for name, member in vars(base).items()}
            slots = {
                k: getattr(value, k, None)
                for k, v in members.items()
                if inspect.ismemberdescriptor(v)
            }
            holder = _Holder(label, value, {**members, **slots, **attributes}, [])
            self._holders.append(holder)
            foreign = [base for base in cls.__mro__ if base not in own]
            for name, member in members.items():
                is_implied = name.startswith("__") or any(name in vars(base) for base in foreign)
                is_method = callable(member) or isinstance(member, (staticmethod, classmethod))
                if is_implied and is_method and name not in _CONSTRUCTORS | _NO_PART_OF_A_CALL:
                    self._visit_member(holder, name)

    def _close(self) -> None:
        """Goes on until no function names anything new."""
        is_growing = True
        while is_growing:
            while self._pending:
                self._expand(*self._pending.popleft())
            is_growing = False
            for holder in self._holders:
                is_open = self._is_all_open or holder.is_open
                for name in [each for each in holder.unvisited if is_open or each in self._names]:
                    is_wanted = name in self._names or name not in _NO_PART_OF_A_CALL
                    if is_wanted and not name.startswith("__"):
                        self._visit_member(holder, name)
                        is_growing = True
            is_growing |= bool(self._pending)

    def _visit_member(self, holder: _Holder, name: str) -> None:
        cls = holder.value if isinstance(holder.value, type) else type(holder.value)
        methods = [
            (name, each) for each in self._visit(holder.unvisited.pop(name), (holder.label, name))
        ]
        inherited = set()
        for _, method in methods:
            found = references(method.__code__)
            if "self" in found.searched:
                holder.is_open.append(True)
            owner = cells_of(method).get("__class__")
            if "super" not in found.globals or owner not in cls.__mro__:
                continue
            for each in sorted(found.names - _CONSTRUCTORS):
                later = cls.__mro__[cls.__mro__.index(owner) + 1 :]
                base = next((base for base in later if each in vars(base)), None)
                if base and self._own.has_class(base) and (base, each) not in inherited:
                    inherited.add((base, each))
                    more = self._visit(vars(base)[each], (holder.label, each))
                    methods += [(each, function) for function in more]

    def _note(self, key: tuple[str, str], part: str, words: str) -> None:
        self._found.settings.setdefault(key, {}).setdefault(part, set()).add(words)

    def _visit(
        self, value: Any, key: tuple[str, str], part: str = "", above: tuple[int, ...] = ()
    ) -> list[FunctionType]:
        """Returns the model's functions that the value is, or wraps."""
        if id(value) in above or len(above) > _MAX_DEPTH:
            return []
        above = (*above, id(value))
        label = f"{key[0]}.{key[1]}{part}"
        try:
            words, parts = self._look_into(value, label)
        except Exception:  # A proxy, or a tensor without data.
            words, parts = type(value).__name__, []
        if words:
            self._note(key, part, words)
        functions = []
        if self._own.has_function(value):
            self._add_function((key[0], key[1] + part), value.__code__, value.__globals__, value)
            functions.append(value)
        elif type(value).__name__ in ("ScriptFunction", "ScriptMethod") and not wrapped_by(value):
            script = Function("<TorchScript>", 1, value.name, value.code, "", frozenset())
            self._found.functions[key[0], key[1] + part].append(script)
        for each in wrapped_by(value):
            functions += self._visit(each, key, part, above)
        for name, each in parts:
            self._visit(each, key, f"{part}.{name}", above)
        return functions

    def _look_into(self, value: Any, label: str) -> tuple[str, list[tuple[Any, Any]]]:
        """Words for a value, and its parts by name. The model's own objects become holders."""
        framework, cls = self._framework, type(value)
        if is_plain(value):
            return repr(value), []
        if framework.is_tensor(value):
            hooks = list(enumerate((getattr(value, "_backward_hooks", None) or {}).values()))
            return "weight" if id(value) in self._weights else framework.view(value).digest(), hooks
        if isinstance(value, (np.ndarray, np.generic)) and value.dtype.kind != "O":
            return Value(np.asarray(value)).digest(), []
        if id(value) in self._paths:
            return f"the layer {self._paths[id(value)]}", []
        if isinstance(value, ModuleType):
            if not self._own.has_module(value):
                return value.__name__, []
            self._add_holder(GLOBALS, value)
            return "", []
        if self._own.has_function(value) or isinstance(value, DESCRIPTORS):
            return "", []
        if isinstance(value, MethodType):
            return "", [("self", value.__self__)]
        if isinstance(value, functools.partial):
            return "", [("arguments", value.args), ("keywords", value.keywords)]
        classes = value.__mro__ if isinstance(value, type) else cls.__mro__
        is_own = any(map(self._own.has_class, classes))
        if is_own or cls in (SimpleNamespace, argparse.Namespace):
            self._add_holder(label, value)
        if isinstance(value, CONTAINERS):
            return contents_of(value)
        if isinstance(value, type) or inspect.isroutine(value):
            name = getattr(value, "__name__", "")
            return "" if is_own or wrapped_by(value) else name, []
        if isinstance(value, Enum):
            return value.name, []
        if is_own or cls in (SimpleNamespace, argparse.Namespace):
            return "an object", []
        attributes = attributes_of(value)
        if not attributes:
            return cls.__name__ if " at 0x" in repr(value) else repr(value), []
        public = {k: v for k, v in attributes.items() if k[0] != "_" and k not in self._bookkeeping}
        layers = framework.layers_by_path(value) if isinstance(value, framework.base) else {}
        wanted = {k: v for k, v in public.items() if _is_setting(v) or framework.is_leaf(v)}
        return cls.__name__, [*wanted.items(), *((k, v) for k, v in layers.items() if k)]

    def _add_function(
        self, key: tuple[str, str], code: CodeType, names: Any = None, function: Any = None
    ) -> None:
        """With `names`, its globals, whatever it refers to is added too."""
        if id(code) not in self._functions:
            found, path = references(code), code.co_filename
            self._functions[id(code)] = entry = Function(
                path,
                1 if code.co_name == "<module>" else code.co_firstlineno,
                code.co_name,
                self._text(path),
                found.fingerprint,
                found.names | set(code.co_freevars),
            )
            self.codes[entry].append(code)
        if self._functions[id(code)] not in self._found.functions[key]:
            self._found.functions[key].append(self._functions[id(code)])
        if names is not None and id(function or code) not in self._seen:
            self._seen[id(function or code)] = function or code
            self._pending.append((code, names, function))

    def _expand(self, code: CodeType, names: dict[str, Any], function: Any) -> None:
        found = references(code)
        self._names |= found.names
        is_users = places.installed_package(code.co_filename) is None
        self._is_all_open |= is_users and bool(found.searched - {"self"})
        is_open = is_users and found.globals & {"globals", "eval"}
        given = {
            n: v for n, v in names.items() if n in found.globals or (is_open and n[:2] != "__")
        }
        if function is not None:
            defaults = defaults_of(function)
            plain = {name: repr(value) for name, value in defaults.items() if is_plain(value)}
            self._found.defaults[self._functions[id(code)]] = plain
            given.update({name: value for name, value in defaults.items() if name not in plain})
            given.update({k: v for k, v in cells_of(function).items() if k != "__class__"})
        for name, value in given.items():
            if not name.startswith("__"):
                self._visit(value, (GLOBALS, name))
        for name in found.imports:
            for module in imported_by(name, names.get("__package__")):
                self._add_import(module)

    def _add_import(self, module: Any) -> None:
        if isinstance(module, ModuleType):
            self._look_into(module, GLOBALS)
        elif isinstance(module, ModuleSpec) and self._own.has_file(module.origin or ""):
            key = "<not imported>", module.name.rpartition(".")[2]
            loader: Any = module.loader
            if all(each.path != module.origin for each in self._found.functions[key]):
                with suppress(SyntaxError, AttributeError):
                    code = loader.get_code(module.name)
                    self._add_function(key, code, {"__package__": module.parent})

    def _add_what_ran(self) -> None:
        """The constructors, and whatever a call reached by a way that is not followed here."""
        records = [
            record
            for record in self._coverage.records.values()
            if record.code.co_flags & inspect.CO_OPTIMIZED
            and self._own.has_file(record.code.co_filename)
        ]
        known = [code for codes in self.codes.values() for code in codes]
        inner = {id(each) for code in known for each in codes_in(code)}
        inner |= {id(each) for record in records for each in codes_in(record.code)[1:]}
        for record in (record for record in records if id(record.code) not in inner):
            names = None if record.only_built else record.globals
            self._add_function(("<ran>", record.code.co_name), record.code, names)


def _text_of(path: str) -> str:
    linecache.checkcache(path)
    return "".join(linecache.getlines(path))


def _is_container(cls: type) -> bool:
    return hasattr(cls, "__len__") and hasattr(cls, "__getitem__")


def _is_setting(value: Any) -> bool:
    return is_plain(value) or inspect.isroutine(value) or type(value) is list
