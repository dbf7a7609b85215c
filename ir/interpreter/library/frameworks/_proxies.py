"""The classes that a network's layers have while one expression under edit is looked up."""

from _irtool import children, is_known, some, unknown
from _layers import Keyed, Layer, Listed, walk


class Holder(Layer):
    """A layer of either framework, whose own class may pick its children in any way."""

    _modules = _cells = property(lambda self: dict(children(self)))

    def __getitem__(self, key):
        return list(children(self).values())[unknown("int")]

    def __iter__(self):
        return iter(some(unknown()))

    def __bool__(self):
        return unknown("bool")

    def name_cells(self):
        return dict(children(self))

    def named_children(self):
        return children(self).items()

    def children(self):
        return children(self).values()

    def named_modules(self, *args, **kwargs):
        return list(walk(self, "", set()))[1:]

    def modules(self):
        return [layer for _, layer in self.named_modules()]

    def get_submodule(self, target):
        return self.modules()[unknown("int")]

    cells, cells_and_names, get_sub_cell = children, named_modules, get_submodule


class List(Holder):
    __iter__ = Listed.__iter__

    def __getitem__(self, key):
        layers = list(children(self).values())
        return layers[key if isinstance(key, (int, slice)) is True else unknown("int")]


class Dict(Holder):
    __iter__, keys, values, items = Keyed.__iter__, Keyed.keys, Keyed.values, Keyed.items

    def __getitem__(self, key):
        layers = children(self)
        is_there = is_known(key) and (key in layers) is True
        return layers[key] if is_there else list(layers.values())[unknown("int")]

    def get(self, key, default=None):
        return self[key] if unknown("bool") else default
