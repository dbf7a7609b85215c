from collections import OrderedDict

from _irtool import adopt, compute, some, unknown
from _layers import Children, Keyed, Layer, Listed, set_children, walk
from torch.nn.layers import *
from torch.nn.layers import OF_EVERY_LAYER


class Module(Layer):
    _unmodelled = OF_EVERY_LAYER
    _modules = property(Children, set_children)
    add_module = register_module = adopt
    register_parameter = Layer.register_buffer
    named_children = Layer._named_children
    forward = compute

    def __call__(self, *args, **kwargs):
        return self.forward(*args, **kwargs)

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

    def parameters(self, *args, **kwargs):
        return iter(some(unknown("torch")))

    def named_parameters(self, *args, **kwargs):
        return iter(some((unknown("str"), unknown("torch"))))

    def type(self, *args, **kwargs):
        return self

    buffers, named_buffers, to_empty, share_memory, xpu = (
        parameters,
        named_parameters,
        type,
        type,
        type,
    )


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


class ParameterList(Module):
    _unmodelled = "append extend keys values items update get pop setdefault"

    # fmt: off
    def __getitem__(self, index): return unknown("torch")
    def __setitem__(self, index, value): ...
    def __iter__(self): return iter(some(unknown()))
    def __len__(self): return unknown("int")
    def __contains__(self, key): return unknown("bool")
    def __iadd__(self, others): return self
    # fmt: on


class ParameterDict(ParameterList): ...


class DataParallel(Module):
    _unmodelled = "*"

    def __init__(self, module, *args, **kwargs):
        self.module = module
