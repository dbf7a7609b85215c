"""Checks what `--retarget ascend` and `quantise_weights` emit against torch_npu's source.

Usage: check_npu_names.py ASCEND_PYTORCH OP_PLUGIN: a clone of Ascend/pytorch with its tags, and a
checkout of Ascend/op-plugin, which may be left out. For each release of torch_npu, each name of the
installed `torch.cuda` is called with each of its parameters, by position and by keyword. Whatever
irtool moves with `--to` that release must bind to the same parameter there.
"""

import ast
import functools
import inspect
import io
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import irtool
import torch

PROJECT = Path(__file__).parent.parent.parent
RESPELLED = {"device_name": "device", "device_id": "device", "peer_device_id": "peer_device"}
# Huawei's quarterly releases are called candidates. Those before 5.0.0 are left out.
TAG = re.compile(
    r"(?:v(?![2-4]\.|5\.0\.rc)[\d.]+(?:rc[\d.]+)?|compatibility_release)-pytorch(\d+\.\d+)\.\d+"
)
# The driver reads this one, so most releases of torch_npu do not name it.
OF_THE_DRIVER = "ASCEND_RT_VISIBLE_DEVICES"


def git(repository, *arguments):
    return subprocess.run(
        ["git", "-C", repository, *arguments], capture_output=True, check=True
    ).stdout


def definitions(files):
    """The names that `__init__.py` binds, and the parameters of each function and class."""
    exported, parameters = set(), {}
    for name, text in files.items():
        for node in ast.parse(text).body:
            if name == "__init__.py" and isinstance(node, ast.Assign):
                is_list = ast.unparse(node.targets[0]) == "__all__"
                exported |= set(ast.literal_eval(node.value) if is_list else [])
            if name == "__init__.py" and isinstance(node, ast.ImportFrom):
                exported |= {each.asname or each.name for each in node.names}
            for each in [node, *(node.body if isinstance(node, ast.ClassDef) else [])]:
                is_constructor = getattr(each, "name", "") in ("__init__", "__new__")
                if isinstance(each, ast.FunctionDef) and (each is node or is_constructor):
                    names = [arg.arg for arg in each.args.args + each.args.kwonlyargs]
                    parameters[node.name] = names[is_constructor:] + ["**"] * bool(each.args.kwarg)
    return exported, parameters


def files_in(repository, tag, folder):
    with tarfile.open(fileobj=io.BytesIO(git(repository, "archive", f"{tag}:{folder}"))) as archive:
        names = [name for name in archive.getnames() if re.fullmatch(r"\w+\.py", name)]
        return {name: archive.extractfile(name).read() for name in names}


def calls_of(function):
    try:
        parameters = inspect.signature(function).parameters
    except (TypeError, ValueError):
        parameters = {}
    names = [name for name in parameters if name not in ("args", "kwargs")]
    leading = [name for name in names if parameters[name].kind != inspect.Parameter.KEYWORD_ONLY]
    yield from (", ".join(leading[:count]) for count in range(len(leading) + 1))
    yield from (f"{name}={name}" for name in names)


@functools.cache
def moved(line, release):
    options = {"passes": "retarget", "retarget": "ascend", "to_versions": {"torch": release}}
    return irtool.rewrite(f"import torch, os\n{line}\n", **options).code.splitlines()[-1]


def check_module(prefix, module, files, release):
    exported, parameters = definitions(files)
    for name in dir(module):
        for arguments in calls_of(getattr(module, name)):
            line = moved(f"torch.cuda.{prefix}{name}({arguments})", release)
            if line.startswith("torch.npu."):
                call, wanted = ast.parse(line).body[0].value, parameters.get(name, [])
                given = [RESPELLED.get(each, each) for each in wanted[: len(call.args)]]
                fits = given == [arg.id for arg in call.args]
                takes_keywords = "**" in wanted or {k.arg for k in call.keywords} <= {*wanted}
                yield line, name in exported and fits and takes_keywords


def check_words(repository, tag, release):
    table = (PROJECT / "rewrite/passes/retarget/environment.cc").read_text()
    words = {"is_hccl_available"}
    for old in re.findall(r'{"(\w+)", "', table):
        words |= {moved(f'os.environ["{old}"]', release).split('"')[1]} - {old, OF_THE_DRIVER}
    for option in ("max_split_size_mb", "garbage_collection_threshold", "expandable_segments"):
        if "NPU" in moved(f'os.environ["PYTORCH_CUDA_ALLOC_CONF"] = "{option}:1"', release):
            words.add(option)
    found = git(repository, "grep", "-ohwE", "|".join(words), tag, "--", "torch_npu").split()
    return [(word, word.encode() in found) for word in words]


def check_operators(op_plugin):
    schemas = (op_plugin / "op_plugin/config/op_plugin_functions.yaml").read_text()
    for call in ast.walk(
        ast.parse((PROJECT / "bindings/python/irtool/portable/for_torch.py").read_bytes())
    ):
        if isinstance(call, ast.Call) and re.fullmatch(r"torch_npu\.\w+", ast.unparse(call.func)):
            schema = re.search(rf"func: {call.func.attr}\((.*)\) ->", schemas)[1].split(", ")
            optional = {each.split()[1].partition("=")[0] for each in schema if "=" in each}
            fits = len(call.args) == len(schema) - len(optional)
            yield call.func.attr, fits and {each.arg for each in call.keywords} <= optional


def main(repository, op_plugin=None):
    tags = [*filter(None, map(TAG.fullmatch, git(repository, "tag").decode().split()))]
    checks = [
        ("op-plugin", *each) for each in (check_operators(Path(op_plugin)) if op_plugin else [])
    ]
    for tag, release in (match.group(0, 1) for match in tags):
        npu, amp = (files_in(repository, tag, "torch_npu/npu" + each) for each in ("", "/amp"))
        checks += [
            (tag, *each)
            for each in (
                *check_module("", torch.cuda, npu, release),
                *check_module("amp.", torch.cuda.amp, amp, release),
                *check_words(repository, tag, release),
            )
        ]
    wrong = [f"{tag}: {form}" for tag, form, holds in checks if not holds]
    forms = {form for _, form, _ in checks}
    names = {form.partition("(")[0] for form in forms}
    summary = (
        f"{len(forms)} forms of {len(names)} names on {len(tags)} releases, {len(wrong)} wrong"
    )
    print(*wrong, summary, sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
