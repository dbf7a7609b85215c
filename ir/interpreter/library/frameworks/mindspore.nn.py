from collections import OrderedDict

import mindspore.nn.layers
from _irtool import adopt, compute, has_input, named_parameters, some, unknown
from _layers import (
    Children,
    Keyed,
    Layer,
    Listed,
    OwnParameters,
    call_with_hooks,
    set_children,
    set_parameters,
    walk,
)
from mindspore.nn.layers import *
from mindspore.nn.layers import ACTIVATIONS, OF_EVERY_LAYER


class Cell(Layer):
    _unmodelled = OF_EVERY_LAYER
    _cells = property(Children, set_children)
    _params = property(OwnParameters, set_parameters)
    insert_child_to_cell = adopt
    construct = compute

    def __call__(self, *args, **kwargs):
        if self._hooked and has_input():
            return call_with_hooks(self, self.construct, args, kwargs)
        return self.construct(*args, **kwargs)

    def name_cells(self):
        return OrderedDict(self._named_children())

    def cells(self):
        return self.name_cells().values()

    def cells_and_names(self, cells=None, name_prefix=""):
        return walk(self, name_prefix, set())

    def insert_param_to_cell(self, param_name, param, check_name_contain_dot=True):
        vars(self)[param_name] = param

    def get_parameters(self, expand=True):
        return [each for _, each in named_parameters(self, expand)]

    def parameters_and_names(self, name_prefix="", expand=True):
        return [(unknown("str"), each) for each in self.get_parameters(expand)]

    def trainable_params(self, *args, **kwargs):
        return some(unknown("mindspore"))

    untrainable_params = trainable_params


class SequentialCell(Listed, Cell):
    _layer_kind = "sequential"
    construct = Listed._chain
    cell_list = property(list)

    def __init__(self, *args):
        only = args[0] if len(args) == 1 else None
        if isinstance(only, OrderedDict) is True:
            Children(self).update(only)
        else:
            Listed.extend(self, only if isinstance(only, list) else args)

    def _part(self, entries):
        return type(self)(OrderedDict(entries))


class CellList(Listed, Cell):
    _layer_kind = "list"

    def __init__(self, *args, **kwargs):
        if args:
            Listed.extend(self, args[0])

    def _part(self, entries):
        return type(self)([layer for _, layer in entries])


class CellDict(Keyed, Cell):
    _layer_kind = "dict"

    def __init__(self, *args, **kwargs):
        if args:
            self.update(args[0])


def get_activation(name, prim_name=None):
    return None if name is None else getattr(mindspore.nn.layers, ACTIVATIONS[name])()
