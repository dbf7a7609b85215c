"""Plants shape errors in real models, and sees whether irtool finds each where it raises.

    python tests/bench/planted_shape_errors.py SET [--count N] [--program BINARY] [--held-out]

Run shapes_from_source.py for the set first. The first run here changes one expression at a time,
in a line that the model runs, and calls the model on the CPU until N changes have made the call
raise. Later runs need no framework. An error is found if irtool's first one is in the statement
that raises. A change that the call survives must give no error.
"""

import argparse
import ast
import collections
import functools
import gc
import importlib
import json
import logging
import os
import random
import re
import shutil
import subprocess
import sys
import traceback
import types
import warnings
from pathlib import Path

from layers_from_source import OFFLINE, SETS, is_held_out
from shapes_from_source import on_cpu, shape_options, torch_arguments

MOST_PARAMETERS = {"torchvision": 3e7, "timm": 3e7, "mindcv": 1e7, "transformers": 2e8}
LAYER = re.compile(r"(?i)conv|linear|dense|norm")
WIDTH = re.compile(r"(in|out|num)_(channels|features)")
CACHE = type(functools.cache(len))
VERDICTS = ["found", "elsewhere", "missed", "rightly silent", "FALSE"]


def changes_of(node):
    """Each as its kind, an expression in the node, and new text with `{}` for the old."""
    if not isinstance(node, ast.Call):
        return
    name = getattr(node.func, "attr", getattr(node.func, "id", ""))
    is_own = getattr(getattr(node.func, "value", None), "id", "") == "self"
    values = [each for each in node.args if not isinstance(each, ast.Starred)]
    keywords = {each.arg or "": each.value for each in node.keywords}
    if is_own and values and LAYER.search(name):
        yield "dtype", values[0], "({}).long()"
    elif LAYER.search(name):
        for each in [*values[:2], *(v for k, v in keywords.items() if WIDTH.fullmatch(k))]:
            yield "layer", each, "({}) * 2"
        for each in keywords.keys() & {"stride", "padding"}:
            yield "window", keywords[each], "({}) + 1"
    elif name in ("view", "reshape", "expand"):
        for each in getattr(values[-1], "elts", values) if values else []:
            if not isinstance(each, ast.UnaryOp):
                yield "reshape", each, "({}) + 1"
    elif name in ("cat", "concat", "flatten", "unsqueeze", "mean", "chunk", "transpose"):
        for each in [*values, *keywords.values()]:
            if re.fullmatch(r"-?\d", ast.unparse(each)):
                yield "cat" if "cat" in name else "axis", each, "({}) - 1"


def changed_text(text, change):
    lines = text.split("\n")
    old, (begin, end) = lines[change["line"] - 1].encode(), change["columns"]
    new = change["new"].format(old[begin:end].decode())
    lines[change["line"] - 1] = old[:begin].decode() + new + old[end:].decode()
    return "\n".join(lines)


@functools.cache
def nodes_of(path):
    return list(ast.walk(ast.parse(Path(path).read_text())))


def call_model(set_name, build, call):
    """Builds the model, and gives what calls it."""
    if set_name == "mindcv":
        import mindspore as ms

        ms.runtime.launch_blocking()  # Else an error comes out at a later line.
        network = build().set_train(False)
        network.init_parameters_data()
        return lambda: network(ms.ops.ones(tuple(call[""]), ms.float32)).asnumpy()
    import torch

    network, (args, kwargs) = on_cpu(build()).eval(), torch_arguments(call, "cpu")
    return torch.no_grad()(lambda: network(*args, **kwargs))


def lines_run(package, work):
    """The code object of each line of the package that runs."""
    codes = {}

    def trace(frame, _event, _argument):
        if not frame.f_code.co_filename.startswith(package):
            return None
        if not frame.f_code.co_name.startswith("<"):
            codes[frame.f_code.co_filename, frame.f_lineno] = frame.f_code
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(None)
    return codes


def codes_in(code):
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from codes_in(constant)


def outcome_with(change, old, prepare, package):
    """What the call does with the change. None if that is neither a result nor a shape error."""
    path = old.co_filename
    compiled = compile(changed_text(Path(path).read_text(), change), path, "exec")
    new = next(c for c in codes_in(compiled) if c.co_firstlineno == old.co_firstlineno)
    functions = [each for each in gc.get_referrers(old) if isinstance(each, types.FunctionType)]
    if not functions or new.co_name != old.co_name:
        return None
    for cache in (each for each in gc.get_objects() if type(each) is CACHE):
        cache.cache_clear()
    call = None
    try:
        for function in functions:
            function.__code__ = new
        call = prepare()
        call()
        return {"raises": None}
    except (RuntimeError, ValueError, IndexError, AssertionError, TypeError) as error:
        if call is None or (isinstance(error, TypeError) and change["kind"] != "dtype"):
            return None
        frames = traceback.extract_tb(error.__traceback__)
        frame = [each for each in frames if each.filename.startswith(package)][-1]
        lines = min(
            (
                (node.lineno, node.end_lineno)
                for node in nodes_of(frame.filename)
                if isinstance(node, ast.stmt) and node.lineno <= frame.lineno <= node.end_lineno
            ),
            key=lambda span: span[1] - span[0],
        )
        return {"raises": [frame.filename[len(package) :], *lines], "error": f"{error!r:.200}"}
    except Exception:
        return None
    finally:
        for function in functions:
            function.__code__ = old


def plant(set_name, truth, folder, count):
    os.environ.update(OFFLINE)
    logging.disable()
    warnings.simplefilter("ignore")
    package = str(Path(importlib.import_module(set_name).__file__).parent) + os.sep
    models = [
        (name, truth["models"][name], build)
        for name, _, build in SETS[set_name](folder)
        if truth["models"].get(name, {"parameters": 1e18})["parameters"] < MOST_PARAMETERS[set_name]
    ]
    generator, planted = random.Random(0), []
    generator.shuffle(models)
    for name, entry, build in models:
        prepare = functools.partial(call_model, set_name, build, entry["call"])
        try:
            codes = lines_run(package, lambda prepare=prepare: prepare()())
        except Exception:
            continue
        kinds = collections.defaultdict(list)
        for path in sorted({path for path, _ in codes}):
            for kind, node, new in (each for n in nodes_of(path) for each in changes_of(n)):
                if (path, node.lineno) in codes and node.lineno == node.end_lineno:
                    place = {"line": node.lineno, "columns": [node.col_offset, node.end_col_offset]}
                    kinds[kind].append(
                        {"kind": kind, "file": path[len(package) :], "new": new, **place}
                    )
        changes = [generator.choice(each) for each in kinds.values()]
        for change in [*changes, *generator.sample(kinds["layer"], min(len(kinds["layer"]), 2))]:
            old = codes[package + change["file"], change["line"]]
            is_new = all({**each, **change, "name": name} != each for each in planted)
            if is_new and (outcome := outcome_with(change, old, prepare, package)):
                planted.append({"name": name, **change, **outcome})
        if sum(each["raises"] is not None for each in planted) >= count:
            break
    return {"package": package, "planted": planted}


def verdict_on(change, entry, copy, command):
    path = copy / change["file"]
    text = path.read_text()
    path.write_text(changed_text(text, change))
    try:
        arguments = [entry["model"], *shape_options(entry["call"])]
        environment = {**os.environ, **OFFLINE, "PYTHONPATH": str(copy.parent)}
        result = subprocess.run([*command, *arguments], env=environment, capture_output=True)
    finally:
        path.write_text(text)
    graph = json.loads(result.stdout or '{"errors": [], "notes": ["refused"]}')
    if not graph["errors"]:
        return "missed" if change["raises"] else "rightly silent", "; ".join(graph["notes"][:1])
    error = graph["errors"][0]
    detail = "{path}:{line}: {message}".format(**error)
    if not change["raises"]:
        return "FALSE", detail
    file, first, last = change["raises"]
    is_there = error["path"].endswith(file) and first <= error["line"] <= last
    return "found" if is_there else "elsewhere", detail


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", choices=MOST_PARAMETERS)
    parser.add_argument("--count", type=int, default=125)
    parser.add_argument("--program", default="irtool")
    parser.add_argument("--held-out", action="store_true", help="take the fifth set aside")
    options = parser.parse_args()
    folder = Path("shapes", options.set).absolute()
    truth = json.loads(folder.with_suffix(".json").read_text())
    path = folder.with_suffix(".planted.json")
    if not path.exists():
        path.write_text(json.dumps(plant(options.set, truth, folder, options.count)))
    record = json.loads(path.read_text())
    copy = folder.with_suffix(".copy") / "site-packages" / options.set
    if not copy.exists():
        shutil.copytree(record["package"], copy, ignore=shutil.ignore_patterns("*.pyc", "*.so"))

    command = [options.program, "show", "--format", "json", "--python", truth["python"]]
    counts = collections.Counter()
    for change in record["planted"]:
        if is_held_out(change["name"]) != options.held_out:
            continue
        verdict, detail = verdict_on(change, truth["models"][change["name"]], copy, command)
        counts[verdict] += 1
        if verdict not in ("found", "rightly silent"):
            place = "{name}: {kind} at {file}:{line}, raises at {raises}".format(**change)
            print(f"{verdict}: {place}: {change.get('error')}\n    {detail}", flush=True)
    print(", ".join(f"{counts[each]} {each}" for each in VERDICTS))


if __name__ == "__main__":
    main()
