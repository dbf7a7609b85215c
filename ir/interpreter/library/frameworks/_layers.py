"""What PyTorch's layers and MindSpore's have in common."""

from _irtool import adopt, child, children, compute, is_known, register, unknown


def times(value, count):
    """A size for each axis."""
    if not is_known(value):
        return unknown()
    return (
        value
        if isinstance(value, str)
        else tuple(value if isinstance(value, (list, tuple)) else [value] * count)
    )


def walk(layer, prefix, seen):
    if seen is not None:
        if is_known(layer) and layer in seen:
            return
        seen.add(layer if is_known(layer) else None)
    yield prefix, layer
    for name, inner in children(layer).items() if is_known(layer) else ():
        if inner is not None:
            yield from walk(inner, prefix + "." + name if prefix else name, seen)


class Layer:
    _layer_kind = "layer"
    __setattr__, __getattr__, _compute = register, child, compute

    def __init__(self, *args, **kwargs): ...

    @property
    def training(self):
        return unknown("bool")

    @training.setter
    def training(self, value): ...

    def _named_children(self):
        seen = set()
        for name, layer in children(self).items():
            if layer is not None and not (is_known(layer) and layer in seen):
                seen.add(layer if is_known(layer) else None)
                yield name, layer

    def _hook(self, hook, *args, **kwargs):
        vars(self).setdefault("_irtool_hooks", []).append(hook)
        return unknown()

    def apply(self, fn):
        for _, layer in self._named_children():
            layer.apply(fn)
        fn(self)
        return self

    def register_buffer(self, name, tensor, persistent=True):
        vars(self)[name] = tensor

    register_forward_hook = register_forward_pre_hook = _hook


class Children(dict):
    """The `_modules` or `_cells` of a layer."""

    def __init__(self, layer):
        dict.update(self, children(layer))
        self._layer = layer

    def __setitem__(self, name, layer):
        dict.__setitem__(self, name, layer)
        adopt(self._layer, name, layer)

    def __delitem__(self, name):
        dict.__delitem__(self, name)
        delattr(self._layer, name)

    def pop(self, name, *default):
        layer = self.get(name, *default)
        if name in self:
            del self[name]
        return layer

    def update(self, *others, **entries):
        for name, layer in dict(*others, **entries).items():
            self[name] = layer

    def clear(self):
        for name in list(self):
            del self[name]


def set_children(owner, layers):
    layers = dict(layers)
    Children(owner).clear()
    Children(owner).update(layers)


class Listed:
    """The methods of a container whose children have positions."""

    def _become(self, layers):
        set_children(self, ())
        Listed.extend(self, layers)

    def __len__(self):
        return len(children(self))

    def __iter__(self):
        return iter(children(self).values())

    def __getitem__(self, index):
        if isinstance(index, slice) is True:
            return self._part(list(children(self).items())[index])
        return list(children(self).values())[index]

    def __setitem__(self, index, layer):
        adopt(self, list(children(self))[index], layer)

    def __delitem__(self, index):
        layers = list(children(self).values())
        del layers[index]
        self._become(layers)

    def __iadd__(self, layers):
        return self.extend(layers)

    def append(self, layer):
        adopt(self, str(len(children(self))), layer)
        return self

    def extend(self, layers):
        for layer in list(layers):
            adopt(self, str(len(children(self))), layer)
        return self

    def insert(self, index, layer):
        layers = list(children(self).values())
        layers.insert(index, layer)
        self._become(layers)
        return self

    def pop(self, index):
        layer = self[index]
        del self[index]
        return layer

    def _chain(self, input):
        for layer in self:
            input = layer(input)
        return input


class Keyed:
    """The methods of a container whose children have names."""

    __setitem__ = adopt

    # fmt: off
    def __getitem__(self, key): return children(self)[key]
    def __delitem__(self, key): delattr(self, key)
    def __len__(self): return len(children(self))
    def __iter__(self): return iter(children(self))
    def __contains__(self, key): return key in children(self)
    def keys(self): return children(self).keys()
    def values(self): return children(self).values()
    def items(self): return children(self).items()
    def pop(self, key): return Children(self).pop(key)
    def clear(self): Children(self).clear()
    # fmt: on

    def update(self, layers):
        for key, layer in dict(layers).items():
            self[key] = layer
