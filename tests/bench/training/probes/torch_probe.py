"""Stops a PyTorch program after two steps of each optimiser, and makes its first loss repeatable.

Dropout is off, and a download of weights gives none. Nothing here mends an old call.
"""

import atexit
import collections
import functools
import os
import sys

import tape
import torch
import torch.hub
import torch.utils.model_zoo
from torch.utils.data import dataloader

MOST_STEPS = 12  # An optimiser may be made and never used.
PROCESS = os.getpid()
steps, seen, in_loader = {}, {}, []


def wraps(owner, *names):
    """The wrapper gets the original first."""

    def replace(wrapper, original):
        @functools.wraps(original)
        def replacement(*arguments, **keywords):
            return wrapper(original, *arguments, **keywords)

        return replacement

    def install(wrapper):
        for name in names:
            if hasattr(owner, name):
                setattr(owner, name, replace(wrapper, getattr(owner, name)))

    return install


def make_same(kind, tensor):
    if tape.is_running() and not tensor.is_sparse:
        old = tape.same(f"{kind}{list(tensor.shape)}", tensor.detach().numpy())
        if old is not None:
            tensor.data.copy_(torch.from_numpy(old))
    return tensor


def same_batch(batch):
    if isinstance(batch, dict):
        batch.update({key: same_batch(batch[key]) for key in sorted(batch, key=str)})
    elif type(batch) in (list, tuple) and batch and all(type(each) is str for each in batch):
        old = tape.same("texts", batch)
        return batch if old is None else type(batch)(old.tolist())
    elif type(batch) in (list, tuple):
        return type(batch)(map(same_batch, batch))
    elif torch.is_tensor(batch):
        old = tape.same("batch", batch.detach().numpy())
        return batch if old is None else torch.from_numpy(old).to(batch.dtype)
    return batch


def next_batch(original, self):
    in_loader.append(self)
    try:
        batch = original(self)
    finally:
        in_loader.pop()
    if in_loader or not tape.is_running():
        return batch
    tape.reseed()
    return same_batch(batch)


for iterator in list(vars(dataloader).values()):
    if isinstance(iterator, type) and iterator.__name__.endswith("DataLoaderIter"):
        wraps(iterator, *({"__next__", "next"} & set(vars(iterator))))(next_batch)


def draw(original, *arguments, **keywords):
    result = original(*arguments, **keywords)
    is_training = steps and not in_loader and os.getpid() == PROCESS
    is_weight = isinstance(result, torch.nn.Parameter)  # Those are carried when they are used.
    return make_same(original.__name__, result) if is_training and not is_weight else result


wraps(torch, "rand", "randn", "randint", "randperm", "rand_like", "randn_like")(draw)
wraps(torch, "bernoulli", "multinomial", "normal")(draw)
wraps(torch.Tensor, "bernoulli", "multinomial")(draw)
wraps(torch.Tensor, "normal_", "uniform_", "bernoulli_", "random_")(draw)


@wraps(torch.nn.functional, "dropout", "dropout2d", "dropout3d")
def dropout(original, input, p=0.5, training=True, inplace=False):
    result = original(input, p, False, inplace)
    return result.clone() if training and not inplace else result


@wraps(torch.nn.Module, "__call__")
def call(original, self, *arguments, **keywords):
    if id(self) not in seen:
        seen[id(self)] = self
        if isinstance(self, (torch.nn.RNNBase, torch.nn.MultiheadAttention)):
            self.dropout = 0.0
        for name, tensor in sorted({**self._parameters, **self._buffers}.items()):
            if tensor is not None:
                make_same(f"{type(self).__name__}.{name}", tensor)
    return original(self, *arguments, **keywords)


def step(original, self, *arguments, **keywords):
    before = steps[id(self)]
    result = original(self, *arguments, **keywords)
    steps[id(self)] = before + 1  # A subclass's step may call its base's.
    tape.report(steps=max(steps.values()))
    if min(steps.values()) >= 2 or max(steps.values()) >= MOST_STEPS:
        tape.finish()
    return result


@wraps(torch.optim.Optimizer, "__init__")
def make_optimiser(original, self, *arguments, **keywords):
    original(self, *arguments, **keywords)
    steps[id(self)] = 0
    wraps(type(self), "step")(step)
    for group in self.param_groups:
        for parameter in group["params"]:
            make_same("parameter", parameter)
    tape.reseed()


@wraps(torch.Tensor, "backward")
def backward(original, self, *arguments, **keywords):
    if tape.is_running():
        tape.report(loss=self.detach().double().mean().item())
    return original(self, *arguments, **keywords)


@wraps(torch.nn.Module, "load_state_dict")
def load_state_dict(original, self, state_dict, *arguments, **keywords):
    return original(self, state_dict, *arguments, **keywords) if state_dict else None


for module in (torch.hub, torch.utils.model_zoo):
    wraps(module, "load_state_dict_from_url", "load_url")(lambda *a, **k: collections.OrderedDict())


@atexit.register
def end():
    """A program that ends by itself without an error has finished too."""
    if steps and not hasattr(sys, "last_value"):
        tape.report(finished=True)


def pretend_that_cuda_is_the_cpu():
    """Lets code that irtool has not moved run here, so that it fails only by its age."""

    def on_cpu(value):
        is_cuda = isinstance(value, (str, torch.device)) and str(value).startswith("cuda")
        return torch.device("cpu") if is_cuda else value

    def place(original, *arguments, **keywords):
        return original(*map(on_cpu, arguments), **{k: on_cpu(v) for k, v in keywords.items()})

    wraps(torch.Tensor, "cuda", "pin_memory")(lambda _, self, *a, **k: self)
    wraps(torch.nn.Module, "cuda")(lambda _, self, *a, **k: self)
    wraps(torch.Tensor, "to")(place)
    wraps(torch.nn.Module, "to")(place)
    wraps(torch, "tensor", "zeros", "ones", "empty", "full", "arange", "rand", "randn")(place)
    wraps(torch.cuda, "set_device", "synchronize")(lambda *a, **k: None)
    for kind in ("Float", "Double", "Long", "Int", "Byte"):
        setattr(torch.cuda, f"{kind}Tensor", getattr(torch, f"{kind}Tensor"))


if tape.SIDE != "rewritten":
    pretend_that_cuda_is_the_cpu()
torch.manual_seed(0)
tape.reseed()
