"""Stops a MindSpore program before its third step, and makes its first loss repeatable.

A step is an outermost call of a Cell that holds an optimiser, or of an optimiser. What the program
does between the second step and the third runs too. Dropout is off, and a dataset gets no more
workers than there are cores. Nothing here mends an old call.
"""

import atexit
import collections
import os
import sys

import mindspore
import tape
from mindspore import Tensor, nn, ops
from mindspore.dataset.core import validator_helpers
from mindspore.dataset.engine.datasets import Dataset

MOST_STEPS = 12  # One network may train only now and then.
steps, seen, calls = collections.Counter(), {}, []
call_cell, make_dataset = nn.Cell.__call__, Dataset.__init__


def is_new(value):
    known = id(value) in seen
    seen[id(value)] = value
    return not known


def cells_in(cell):
    """Children come first, so that a weight is met in its own layer."""
    for child in cell.cells():
        yield from cells_in(child)
    yield cell


def tensors_in(value):
    if isinstance(value, (list, tuple)):
        return [tensor for each in value for tensor in tensors_in(each)]
    return [value] if isinstance(value, Tensor) else []


def turn_off_dropout(cell):
    for value in vars(cell).values():
        if isinstance(value, (ops.Dropout, ops.Dropout2D, ops.Dropout3D)):
            if "keep_prob" in value.attrs:
                value.add_prim_attr("keep_prob", 1.0)
            else:
                value._set_prim_arg("keep_prob", 1.0)


def make_weights_same(cell):
    for name, weight in cell._params.items():
        if weight is not None and is_new(weight):
            kind = name.replace("/", ".").split(".")[-1]
            old = tape.same(f"{kind}{list(weight.shape)}", weight.asnumpy())
            if old is not None:
                weight.set_data(Tensor(old, weight.dtype))


def same_input(value):
    if type(value) in (list, tuple):
        return type(value)(map(same_input, value))
    old = tape.same("input", value.asnumpy()) if isinstance(value, Tensor) else None
    return value if old is None else Tensor(old.astype(value.asnumpy().dtype))


def loss_in(result):
    """The first number that a step returns, or else the mean of its first array."""
    arrays = [each.asnumpy() for each in tensors_in(result)]
    arrays = sorted((each for each in arrays if each.dtype.kind == "f"), key=lambda a: a.size > 1)
    return float(arrays[0].astype(float).mean()) if arrays else None


def call(self, *arguments, **keywords):
    if calls:
        return call_cell(self, *arguments, **keywords)
    cells = list(cells_in(self))
    is_step = any(isinstance(each, nn.Optimizer) for each in cells)
    if steps[id(self)] >= 2 and (min(steps.values()) >= 2 or steps[id(self)] >= MOST_STEPS):
        tape.finish()
    for cell in filter(is_new, cells):
        turn_off_dropout(cell)
        if tape.is_running() and not isinstance(cell, nn.Optimizer):
            make_weights_same(cell)
    if is_step and tape.is_running() and not isinstance(self, nn.Optimizer):
        arguments = same_input(arguments)
    calls.append(self)
    try:
        result = call_cell(self, *arguments, **keywords)
    finally:
        calls.pop()
    if is_step:
        loss = loss_in(result)  # This waits for the step to end.
        steps[id(self)] += 1
        tape.report(steps=max(steps.values()))
        if tape.is_running():
            tape.report(loss=loss)
    return result


def make_dataset_for_few_cores(self, *arguments, **keywords):
    make_dataset(self, *arguments, **keywords)
    if self.num_parallel_workers:
        self.num_parallel_workers = min(self.num_parallel_workers, os.cpu_count())


@atexit.register
def end():
    """A program that ends by itself without an error has finished too."""
    if steps and not hasattr(sys, "last_value"):
        tape.report(finished=True)


nn.Cell.__call__ = call
Dataset.__init__ = make_dataset_for_few_cores
validator_helpers.cpu_count = lambda: 256
mindspore.set_seed(0)
tape.reseed()
