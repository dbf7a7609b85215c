"""Checks what `--retarget ascend` and the quantisation sample emit against torch_npu's source.

Usage: check_npu_names.py ASCEND_PYTORCH OP_PLUGIN, the checkouts of Ascend/pytorch and
Ascend/op-plugin. Each name of the installed `torch.cuda` is called with each of its parameters, by
position and by keyword. Whatever irtool moves must bind to the same parameter in torch_npu.
"""

import ast
import inspect
import re
import sys
from pathlib import Path

import irtool
import torch

PROJECT = Path(__file__).parent.parent.parent
RESPELLED = {"device_name": "device", "device_id": "device", "peer_device_id": "peer_device"}


def definitions(files):
    """The exported names, and the parameters of each function and class."""
    exported, parameters = set(), {}
    for node in (node for file in files for node in ast.parse(file.read_bytes()).body):
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            exported |= set(ast.literal_eval(node.value))
        for each in [node, *(node.body if isinstance(node, ast.ClassDef) else [])]:
            is_constructor = getattr(each, "name", "") in ("__init__", "__new__")
            if isinstance(each, ast.FunctionDef) and (each is node or is_constructor):
                names = [arg.arg for arg in each.args.args + each.args.kwonlyargs]
                parameters[node.name] = names[is_constructor:]
    return exported, parameters


def calls_of(function):
    try:
        names = [*inspect.signature(function).parameters]
    except (TypeError, ValueError):
        names = []
    names = [name for name in names if name not in ("args", "kwargs")]
    yield from (", ".join(names[:count]) for count in range(len(names) + 1))
    yield from (f"{name}={name}" for name in names)


def moved(line):
    return irtool.rewrite(f"import torch, os\n{line}\n", passes="retarget", retarget="ascend").code


def check_module(prefix, module, folder):
    exported, _ = definitions([folder / "__init__.py"])
    _, parameters = definitions(sorted(folder.glob("*.py")))
    for name in dir(module):
        for arguments in calls_of(getattr(module, name)):
            line = moved(f"torch.cuda.{prefix}{name}({arguments})").splitlines()[-1]
            if line.startswith("torch.npu."):
                call, wanted = ast.parse(line).body[0].value, parameters.get(name, [])
                given = [RESPELLED.get(each, each) for each in wanted[: len(call.args)]]
                fits = given == [arg.id for arg in call.args]
                yield (
                    line,
                    name in exported and fits and {k.arg for k in call.keywords} <= {*wanted},
                )


def check_others(source, op_plugin):
    def mentions(pattern, word):
        return any(word in file.read_text(errors="replace") for file in source.glob(pattern))

    table = (PROJECT / "rewrite/passes/retarget/environment.cc").read_text()
    for old in re.findall(r'{"(\w+)", "', table):
        new = re.search(r'"(\w+)"', moved(f'os.environ["{old}"]'))[1]
        yield new, new != old and mentions("torch_npu/**/*.[pc][yp]*", new)
    yield "hccl", mentions("torch_npu/_init/registry/*.py", 'register_backend(\n        "hccl"')
    yield "is_hccl_available", mentions("torch_npu/_init/**/*.py", "distributed.is_hccl_available")
    yield "npu(), is_npu", mentions("torch_npu/_init/**/*.py", "generate_methods_for_privateuse1")

    schemas = (op_plugin / "op_plugin/config/op_plugin_functions.yaml").read_text()
    for call in ast.walk(ast.parse((PROJECT / "samples/quantise_weights.py").read_bytes())):
        if isinstance(call, ast.Call) and re.fullmatch(r"torch_npu\.\w+", ast.unparse(call.func)):
            schema = re.search(rf"func: {call.func.attr}\((.*)\) ->", schemas)[1].split(", ")
            optional = {each.split()[1].partition("=")[0] for each in schema if "=" in each}
            fits = len(call.args) == len(schema) - len(optional)
            yield call.func.attr, fits and {each.arg for each in call.keywords} <= optional


def main(source, op_plugin):
    npu = Path(source, "torch_npu/npu")
    checks = [
        *check_module("", torch.cuda, npu),
        *check_module("amp.", torch.cuda.amp, npu / "amp"),
        *check_others(Path(source), Path(op_plugin)),
    ]
    wrong = [name for name, holds in checks if not holds]
    names = {name.partition("(")[0] for name, _ in checks}
    print(*wrong, f"{len(checks)} forms of {len(names)} names, {len(wrong)} wrong", sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
