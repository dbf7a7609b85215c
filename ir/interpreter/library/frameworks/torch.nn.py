from collections import OrderedDict

from _irtool import adopt, compute, doubt_dtypes, has_input, named_parameters, some, unknown
from _layers import (
    Children,
    Keyed,
    Layer,
    Listed,
    OwnParameters,
    call_with_hooks,
    cast,
    set_children,
    set_parameters,
    walk,
)
from torch import Tensor
from torch.nn.layers import *
from torch.nn.layers import OF_EVERY_LAYER
from torch.nn.parameter import Parameter


class Module(Layer):
    _unmodelled = OF_EVERY_LAYER
    _modules = property(Children, set_children)
    _parameters = property(OwnParameters, set_parameters)
    add_module = register_module = adopt
    register_parameter = Layer.register_buffer
    named_children = Layer._named_children
    forward = compute

    def __call__(self, *args, **kwargs):
        if self._hooked and has_input():
            return call_with_hooks(self, self.forward, args, kwargs)
        return self.forward(*args, **kwargs)

    # One that `eval()` does not reach, as in a plain list, may be in either mode.
    _is_training = unknown("bool")

    def train(self, mode=True):
        if has_input():
            self.training = mode
            for layer in self.children():
                layer.train(mode)
        return self

    def eval(self):
        return self.train(False) if has_input() else self

    def load_state_dict(self, state_dict, strict=True, assign=False):
        if assign:
            doubt_dtypes()
        return unknown()

    def children(self):
        return (layer for _, layer in self.named_children())

    def named_modules(self, memo=None, prefix="", remove_duplicate=True):
        return walk(self, prefix, set() if remove_duplicate else None)

    def modules(self):
        return (layer for _, layer in self.named_modules())

    def get_submodule(self, target):
        for name in target.split(".") if target else ():
            self = getattr(self, name)
        return self

    def set_submodule(self, target, module, strict=False):
        owner, _, name = target.rpartition(".")
        setattr(self.get_submodule(owner), name, module)

    def named_parameters(self, prefix="", recurse=True, remove_duplicate=True):
        pairs = named_parameters(self, recurse, remove_duplicate)
        return ((prefix + "." + name, each) for name, each in pairs) if prefix else iter(pairs)

    def parameters(self, recurse=True):
        return (each for _, each in named_parameters(self, recurse))

    def get_parameter(self, target):
        return self.get_submodule(target)

    def buffers(self, *args, **kwargs):
        return iter(some(unknown("torch")))

    def named_buffers(self, *args, **kwargs):
        return iter(some((unknown("str"), unknown("torch"))))

    def share_memory(self, *args, **kwargs):
        return self

    to_empty, xpu, type = share_memory, share_memory, cast


class Sequential(Listed, Module):
    _layer_kind = "sequential"
    forward = Listed._chain

    def __init__(self, *args):
        if len(args) == 1 and isinstance(args[0], OrderedDict) is True:
            Children(self).update(args[0])
        else:
            Listed.extend(self, args)

    def _part(self, entries):
        return type(self)(OrderedDict(entries))

    def __add__(self, other):
        return Sequential(*self, *other)

    def __mul__(self, count):
        return Sequential(*list(self) * count)

    __rmul__ = __mul__


class ModuleList(Listed, Module):
    _layer_kind = "list"

    def __init__(self, modules=None):
        if modules is not None:
            Listed.extend(self, modules)

    def _part(self, entries):
        return type(self)([layer for _, layer in entries])

    def __add__(self, other):
        return ModuleList([*self, *other])


class ModuleDict(Keyed, Module):
    _layer_kind = "dict"

    def __init__(self, modules=None):
        if modules is not None:
            self.update(modules)


class ParameterDict(Module):
    _unmodelled = "clear copy fromkeys pop popitem setdefault"

    def __init__(self, parameters=None):
        vars(self)["_keys"] = {}
        self.update(parameters or {})

    def __setitem__(self, key, value):
        self._keys[key] = None
        is_plain = isinstance(value, Tensor) and not isinstance(value, Parameter)
        setattr(self, str(key), Parameter(value) if is_plain else value)

    def update(self, parameters):
        for key, value in dict(parameters).items():
            self[key] = value

    # fmt: off
    def __getitem__(self, key): return getattr(self, str(key))
    def __iter__(self): return iter(self._keys)
    def __len__(self): return len(self._keys)
    def __contains__(self, key): return key in self._keys
    def keys(self): return self._keys.keys()
    def values(self): return [getattr(self, str(key)) for key in self._keys]
    def items(self): return zip(self._keys, self.values())
    def get(self, key, default=None): return self[key] if key in self else default
    # fmt: on


class ParameterList(Module):
    def __init__(self, values=None):
        vars(self)["_keys"] = {}
        self.extend(values or ())

    def __setitem__(self, index, value):
        ParameterDict.__setitem__(self, index + len(self) if index < 0 else index, value)

    def extend(self, values):
        for value in values:
            self[len(self)] = value
        return self

    # fmt: off
    def __getitem__(self, index): return ParameterDict.values(self)[index]
    def __iter__(self): return iter(ParameterDict.values(self))
    def __len__(self): return len(self._keys)
    def append(self, value): return self.extend([value])
    # fmt: on
    __iadd__ = extend


class DataParallel(Module):
    _unmodelled = "*"

    def __init__(self, module, *args, **kwargs):
        self.module = module
