"""Pins what programs rely on. A release may add lines to public_surface.txt, and never drop one."""

import enum
import inspect
import re
from pathlib import Path

import irtool
from support.program import PROJECT, run

COMMANDS = ["rewrite", "check", "passes", "show", "graph", "run", "verify", "devices"]
COMMANDS += ["transform", "server", "completion"]
RESNET = PROJECT / "samples/resnet.py"


def options():
    for command in COMMANDS:
        for names in re.findall(
            r"^ +(-\w, --\S+|--?\w\S*)", run(command, "--help").out, re.MULTILINE
        ):
            yield f"irtool {command} {names}"


def rules():
    page = (PROJECT / "docs/rules.md").read_text(encoding="utf-8")
    return [f"rule {name}" for name in re.findall(r"^### (\S+/\S+)", page, re.MULTILINE)]


def fields(value, path):
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from fields(item, f"{path}.{key}")
    for item in value if isinstance(value, list) else []:
        yield from fields(item, path + "[]")


def json_fields():
    for command, *arguments in [
        ("check", PROJECT / "samples/model.py", "absent.py"),
        ("graph", RESNET, "--diff", RESNET),
        ("run", RESNET, "--input", "1x3x32x32"),
        ("verify", "old.py", "new.py", "--input", "2"),
        ("devices",),
    ]:
        yield from fields(run(command, *arguments, "--format", "json").json, f"json {command}")


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def python_names():
    for name in irtool.__all__:
        value = getattr(irtool, name)
        if inspect.ismodule(value):
            for key in value.__all__:
                member = getattr(value, key)
                yield f"irtool.{name}.{key}{'' if inspect.isclass(member) else signature(member)}"
        elif not inspect.isclass(value):
            yield f"irtool.{name}{signature(value)}"
        elif issubclass(value, enum.Enum):
            yield from (f"irtool.{name}.{each.name} = {each.value}" for each in value)
        else:
            yield f"irtool.{name}"
            for key in vars(value):
                member = getattr(value, key)
                if not key.startswith("_") or (key == "__init__" and name.endswith("Node")):
                    yield f"irtool.{name}.{key}{signature(member) if callable(member) else ''}"


def test_the_surface_is_as_recorded(expect_file):
    for index, name in enumerate(["old.py", "new.py"]):
        Path(name).write_text(
            "from torch import nn\nclass Net(nn.Module):\n"
            "    def forward(self, x):\n        if x is None:\n"
            f"            x = {index}\n        return x\n"
        )
    lines = sorted({*options(), *rules(), *json_fields(), *python_names()})
    expect_file(Path(__file__).with_name("public_surface.txt"), "\n".join(lines) + "\n")
