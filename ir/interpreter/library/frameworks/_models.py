"""What naming and drawing a model needs to have in Python."""

import json
import sys
from importlib import import_module
from importlib.util import find_spec

from _irtool import unknown


def from_folder(folder):
    """A Hugging Face folder has the settings, and perhaps the code."""
    with open(folder + "/config.json") as file:
        settings = json.load(file)
    if not settings.get("architectures"):
        raise ValueError("config.json has no `architectures`")
    name = settings["architectures"][0]
    sys.path.append(folder)
    own = {}
    for role, place in settings.get("auto_map", {}).items():
        module, _, cls = str(place).rpartition("--")[2].rpartition(".")
        if role == "AutoConfig" or cls == name:
            own[role == "AutoConfig"] = getattr(import_module(module), cls)
    if False not in own and find_spec("transformers") is None:
        raise ValueError("the folder has no code, and transformers is not installed")
    model = own.get(False) or getattr(import_module("transformers"), name)
    return model((own.get(True) or model.config_class).from_dict(settings))


class _Fields(dict):
    def __getattr__(self, name):
        return self.get(name)

    def __getitem__(self, key):
        return self.get(key) if isinstance(key, str) else list(self.values())[key]


def record(*values, **fields):
    """What a live class, whose code is not followed, most likely makes of tensors."""
    return _Fields(enumerate(values), **fields) if fields else values


class _Context:
    def __getattr__(self, name):
        return (lambda *args, **options: None) if name != "needs_input_grad" else unknown()


def apply(cls, *args, **options):
    """Of a `torch.autograd.Function`, whose result has the shape of its `forward`'s."""
    has_context = not any("setup_context" in vars(base) for base in cls.__mro__)
    return cls.forward(*[_Context()] * has_context, *args, **options)
