"""What PyTorch's layers and MindSpore's have in common."""

from _irtool import (
    adopt,
    child,
    children,
    compute,
    doubt_dtypes,
    has_input,
    is_device,
    is_known,
    named_parameters,
    register,
    unknown,
)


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


def cast(layer, *targets, **options):
    if not targets or not all(map(is_device, targets)) or "dtype" in options:
        if list(options) != ["device"]:
            doubt_dtypes()
    return layer


class Hook:
    """Also its own handle."""

    def __init__(self, layer, function, is_before, prepend=False, with_kwargs=False, **options):
        self.function, self.is_before, self.with_kwargs = function, is_before, with_kwargs
        self.layer = layer
        vars(layer).setdefault("_irtool_hooks", []).append(function)
        vars(layer)["_hooked"] = (self, *layer._hooked) if prepend else (*layer._hooked, self)

    def remove(self):
        vars(self.layer)["_hooked"] = tuple([x for x in self.layer._hooked if x is not self])

    def __call__(self, layer, args, kwargs, *result):
        return self.function(layer, args, *([kwargs] if self.with_kwargs else []), *result)


def call_with_hooks(layer, entry, args, kwargs):
    """A hook may change shapes, so it runs where they are followed."""
    for hook in layer._hooked:
        changed = hook(layer, args, kwargs) if hook.is_before else None
        if changed is not None and hook.with_kwargs:
            args, kwargs = changed
        elif changed is not None:
            args = changed if isinstance(changed, tuple) else (changed,)
    result = entry(*args, **kwargs)
    for hook in layer._hooked:
        changed = hook(layer, args, kwargs, result) if not hook.is_before else None
        result = result if changed is None else changed
    return result


class Layer:
    _layer_kind = "layer"
    _hooked = ()
    _is_training = False
    __setattr__, __getattr__, _compute = register, child, compute

    def __init__(self, *args, **kwargs): ...

    @property
    def training(self):
        return self._is_training if has_input() else unknown("bool")

    @training.setter
    def training(self, value):
        if has_input():
            vars(self)["_is_training"] = value

    def _named_children(self):
        seen = set()
        for name, layer in children(self).items():
            if layer is not None and not (is_known(layer) and layer in seen):
                seen.add(layer if is_known(layer) else None)
                yield name, layer

    def register_forward_pre_hook(self, hook, **options):
        return Hook(self, hook, True, **options)

    def register_forward_hook(self, hook, **options):
        return Hook(self, hook, False, **options)

    def apply(self, fn):
        for _, layer in self._named_children():
            layer.apply(fn)
        fn(self)
        return self

    def register_buffer(self, name, tensor, persistent=True):
        vars(self)[name] = tensor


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


class OwnParameters(Children):
    """Likewise for its parameters."""

    def __init__(self, layer):
        dict.__init__(self, named_parameters(layer, False, False))
        self._layer = layer

    def __setitem__(self, name, parameter):
        dict.__setitem__(self, name, parameter)
        vars(self._layer)[name] = parameter


def set_parameters(owner, parameters):
    OwnParameters(owner).clear()
    OwnParameters(owner).update(parameters)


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
