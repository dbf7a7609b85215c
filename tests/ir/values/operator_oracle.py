"""Runs each spelling of the operator table on a real framework, and compares with the analysis.

Usage: operator_oracle.py VALUE_SERVER FRAMEWORK. Every function, method and layer is tried with
one bank of arguments, and those in operator_arguments.txt. Wherever a call runs, its sort, dtype,
rank, writes, random numbers and shared memory must be among those that the analysis allows. Where
none runs, the framework must say that it has no CPU kernel, or EXCUSED must say why.
"""

import fnmatch
import importlib
import json
import multiprocessing
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np

IR = Path(__file__).parents[3] / "ir"
SORTS = {
    name: 1 << int(bit)
    for name, bit in re.findall(r"Sorts k(\w+) = 1U << (\d+)", (IR / "values/value.h").read_text())
}
ANYTHING = SORTS["Foreign"] | SORTS["Lost"] | SORTS["Guessed"] | SORTS["TorchOther"]
DTYPES = ["bool", "uint8", "int32", "float32", "complex64"]
WRITES, RANDOM = 1, 2

HOMES = {
    "torch": ["torch", "torch.nn", "torch.nn.functional", "torch.autograd"],
    "mindspore": ["mindspore", "mindspore.ops", "mindspore.nn", "mindspore.mint"],
    "numpy": ["numpy"],
}
# After the input `a`. `b` is like it, `m` a mask, `g` and `i` indices, and `wide` has five axes.
OPERANDS = [
    *["", "b", "2", "0.5", "0", "m", "i", "wide", "b, b", "0, 1", "-1, True", "dim=0", "axis=0"],
    *[
        "(9,)",
        "(3,)",
        "(1, 0)",
        "1, 9",
        "m, 1.0",
        "m, b",
        "0, i",
        "i, 0",
        "0, 0, 1",
        "0, g",
        "0, g, b",
    ],
    *["(3, 3)", "0, i, 1.0", "3", "0, (3, 1)", "i, i", "b, i"],
    *["INT", "0, INT", "dtype=INT", "size=(4, 4)", "inplace=True", "0.5, True"],
]
FACTORIES = [
    *["[a, b]", "m, a, b", "2, 3", "(2, 3)", "(2, 3), INT", "(2, 3), 1", "3", "0, 1, 5"],
    *["0.5, 2.5", "[[1, 2], [3, 4]]", "[1.5, 2]", "[True]", "0, 5, (2,)"],
]
SETTINGS = ["", "3", "2", "3, 3", "3, 3, 1", "(3,)", "1, 3", "(2, 2)", "scale_factor=2.0", "p=0.5"]
LAYER_OPERANDS = ["", "b", "0", "(9,)", "(1, 0)", "i, 0", "INT", "b, b"]
NO_KERNEL = re.compile(
    r"unregistered|Create kernelmod|not supported on this device|support Ascend only"
    r"|only supports Ascend|Not implement exception|should not come here"
    r"|Unsupported op .* on CPU|not compiled with CUDA|pin_memory|no branch to go"
)
EXCUSED = {
    "is not called": "torch.dtype() torch.nn.functional.DType() torch.nn.functional.Tensor() "
    "numpy.dtype() mindspore.dtype() mindspore.log() mindspore.ops.Tensor() mindspore.Loss() "
    "a.index_of_parent_() a.parent_tensor_()",
    "raises inside MindSpore": "a.eigvals() a.triangular_solve() mindspore.ops.DynamicShape()",
}


def special_calls(stem):
    lines = Path(__file__).with_name("operator_arguments.txt").read_text().splitlines()
    for names, given in (line.split(" : ") for line in lines if not line.startswith("#")):
        if stem.rpartition(".")[2] not in names.split():
            continue
        if not stem.startswith("a."):
            yield stem + given
        elif method := re.fullmatch(r"\(([\w.]+(?:\([\w.]*\))?|a \+ \w+)(?:, |(?=\)))(.*)", given):
            yield f"({method[1]}){stem[1:]}({method[2]}".replace("(a).", "a.")


def spellings(letter):
    """Those of the framework's rows, less the rows that promise nothing."""
    text = re.sub(r"#.*\n", "", (IR / "operators/operators.txt").read_text()).replace("\n  ", " ")
    for row in filter(None, text.splitlines()):
        rule, names = row.split(" : ")
        if letter in rule.split()[0] and not re.search("unseen|acts|of_layer|layers", rule):
            yield from names.split()


def callables(framework, module):
    """Source text for each, with `a.` before a method or an attribute."""
    tensor = module.ndarray if framework == "numpy" else module.Tensor
    for spelling in spellings(framework[0]):
        name = spelling.strip(".()")
        is_member = spelling.startswith(".")
        if is_member or (spelling.islower() and re.fullmatch(r"\w+", spelling)):
            for each in fnmatch.filter(dir(tensor), name):
                if not each.startswith("_"):
                    yield f"a.{each}" + ("" if is_member and spelling[-1] != ")" else "()")
        inner, _, last = name.rpartition(".")
        for home in (
            []
            if is_member
            else [f"{framework}.{inner}", f"{framework}.{inner}.functional"]
            if inner
            else HOMES[framework]
        ):
            try:
                names = dir(importlib.import_module(home))
            except ImportError:
                continue
            yield from (
                f"{home}.{each}()" for each in fnmatch.filter(names, last) if each[0] != "_"
            )


def calls(callee, can_make):
    stem = callee.removesuffix("()")
    if stem == callee:
        return [callee]
    if stem.startswith("a."):
        return [f"{stem}({each})" for each in OPERANDS]
    if stem.split(".")[-1][0].isupper() and re.search(r"\.(nn|ops)\.", stem):
        layers = [f"{stem}({each})" for each in SETTINGS]
        operands = [f"a, {each}" for each in LAYER_OPERANDS] + ["[a, b]"]
        return [f"{layer}({given})" for layer in filter(can_make, layers) for given in operands]
    return [f"{stem}({each})" for each in [f"a, {each}" for each in OPERANDS] + FACTORIES]


class Runner:
    def __init__(self, framework, current, fatal):
        """`current` gets each call before it runs, and those in `fatal` are left out."""
        self.framework, self.current, self.fatal = framework, current, fatal
        self.module = importlib.import_module(framework)
        self.errors = []

    def can_make(self, layer):
        try:
            return eval(layer, {self.framework: self.module}) is not None
        except Exception:
            return False

    def make(self, dtype, rank, is_array=False):
        # Fractions for losses, small integers for indices, and matrices that can be inverted.
        array = (np.arange(3**rank) % 4 == 0).reshape((3,) * rank) * 0.7 + 0.1
        array = (array * 2 if "int" in dtype else array > 0.5 if dtype == "bool" else array).astype(
            dtype
        )
        if is_array or self.framework == "numpy":
            return array
        return self.module.tensor(array) if self.framework == "torch" else self.module.Tensor(array)

    def variables(self, text, dtype, rank, is_array):
        makers = {
            "a": (dtype, rank, is_array),
            "b": (dtype, rank),
            "m": ("bool", rank),
            "g": ("int64", rank),
            "i": ("int64", 1),
            "wide": ("float32", 5),
        }
        return {name: how for name, how in makers.items() if re.search(rf"\b{name}\b", text)}

    def to_array(self, value):
        if isinstance(value, (np.ndarray, np.generic)):
            return np.asarray(value)
        if self.framework == "mindspore":
            return value.float().asnumpy() if "BFloat" in str(value.dtype) else value.asnumpy()
        value = value.detach().resolve_conj()
        return (value.float() if "bfloat" in str(value.dtype) else value).numpy()

    def describe(self, value):
        """Its sorts, dtype, rank and items, and its numbers."""
        if isinstance(value, (np.ndarray, np.generic, getattr(self.module, "Tensor", np.ndarray))):
            array = self.to_array(value)
            kind = "uint8" if array.dtype == np.uint8 else array.dtype.kind.replace("u", "i")
            sort = "TorchTensor" if self.framework == "torch" else "Tensor Parameter"
            sort = "Array" if isinstance(value, (np.ndarray, np.generic)) else sort
            return (
                sort,
                ["b", "uint8", "i", "f", "c", "O"].index(kind),
                array.ndim,
                [],
                array.tobytes(),
            )
        if isinstance(value, (tuple, list)):
            return "Tuple List", None, None, [self.describe(each) for each in value[:3]], None
        sort = {bool: "Bool", int: "Int", float: "Float", complex: "Float"}.get(type(value))
        return sort or ("" if value is None else "Dtype Device Str"), None, None, [], None

    def run(self, text, dtype, rank, is_array=False):
        """What the call did, or None if it raised."""
        if text in self.fatal:
            return None
        self.current.value = text.encode()
        names = self.variables(text, dtype, rank, is_array)
        scope = {name: self.make(*how) for name, how in names.items()}
        scope.update({self.framework: self.module, "INT": self.module.int32})
        given = scope.get("a")
        try:
            result = eval(text, scope)
            seen = self.describe(result)
            has_input = given is not None
            changed = has_input and self.describe(given) != self.describe(self.make(*names["a"]))
            is_tensor = seen[1] is not None and has_input
            shares = is_tensor and np.shares_memory(self.to_array(result), self.to_array(given))
            # Only a plain call is asked this, since a kernel may read stray memory in an odd one.
            is_odd = re.search(r"wide|empty|cholesky_inverse|Tensor\(\d", text)
            is_plain = dtype == "float32" and not is_odd
            results = {seen[-1]}
            for count in range(2, 5):
                if is_plain and len(results) == count - 1:
                    scope.update({name: self.make(*how) for name, how in names.items()})
                    results.add(self.describe(eval(text, scope))[-1])
            varies = len(results) == 4
        except Exception as error:
            self.errors.append(str(error))
            return None
        return seen, changed, varies, is_tensor and result is given, shares

    def source(self, text, dtype, rank, is_array):
        """The same call for the analysis. `is_array` is None for an input that it cannot know."""
        lines = ["def case(a):" if is_array is None else "def case():", "    a = None"]
        for name, (kind, axes, *_) in self.variables(text, dtype, rank, is_array).items():
            package = "numpy" if name == "a" and is_array else self.framework
            home = f"{package}.ops" if package == "mindspore" else package
            lines.append(f"    {name} = {home}.ones({(3,) * axes}, dtype={package}.{kind})")
        if is_array is None:
            lines = [line for line in lines if not line.startswith("    a =")]
        elif re.search(r"\ba\b", text):
            del lines[1]
        return "\n".join([*lines, "    r = " + text.replace("INT", f"{self.framework}.int32")])

    def cases(self, callee):
        """Each call that runs, as source and what it did."""
        starts = [("float32", rank) for rank in (2, 4, 3, 1, 5)] + [("int32", 2)]
        usual = {"1d": 2, "2d": 1, "3d": 4}.get(callee.lower()[-4:-2], 0)
        special = special_calls(callee.removesuffix("()"))
        texts = [re.sub(r"\bX\b", self.framework, text) for text in special]
        texts += calls(callee, self.can_make)
        for dtype, rank in dict.fromkeys([starts[usual], *starts]):
            running = [text for text in texts if self.run(text, dtype, rank)]
            if running:
                break
        for place, text in enumerate(running):
            inputs = [(dtype, rank, False), ("float32", rank, True)]
            if place < 4:
                inputs += [(each, rank, False) for each in DTYPES if each != dtype]
                inputs += [(dtype, each, False) for each in (1, 3) if each != rank]
            for each in inputs if re.search(r"\ba\b", text) else inputs[:1]:
                if seen := self.run(text, *each):
                    if not (each[2] and text.startswith("a.")):
                        yield self.source(text, *each), seen, False
                    if each[2] and self.framework != "numpy":
                        yield self.source(text, *each[:2], None), seen, True


def allows(claim, seen):
    sorts, dtypes, ranks, items = claim
    names, dtype, rank, parts, _ = seen
    # None has no method to mistake. An array stands for whatever NumPy gives,
    # and a MindSpore Tensor for a tuple of them.
    if sorts & ANYTHING or not names or (sorts & SORTS["Array"] and dtype is None):
        return True
    if "Tuple" in names and sorts & SORTS["Tensor"]:
        return all(allows([sorts, dtypes, 0xFFFF, []], part) for part in parts)
    if not any(sorts & SORTS[name] for name in names.split()):
        return False
    if dtype is not None:
        return (dtypes == 31 or dtypes >> dtype & 1) and (ranks == 0xFFFF or ranks >> rank & 1)
    return all(allows(items[min(i, len(items) - 1)], part) for i, part in enumerate(parts))


def faults(claim, seen, is_unknown_array, text):
    value, effects, is_same, is_view, is_demanded = claim
    result, changed, varies, was_same, was_view = seen
    makes_layer = text.count(")(") > 0
    checks = {
        "takes an array": is_unknown_array and is_demanded,
        f"gives {result[:3]}": not is_unknown_array and not allows(value, result),
        "writes": changed and not is_unknown_array and not effects & WRITES,
        "is random": varies and not effects & RANDOM,
        "returns its input": was_same and not is_same,
        "shares memory": was_view and not is_view and not makes_layer,
    }
    return [name for name, has_failed in checks.items() if has_failed]


def work(framework, callees, sender, *watch):
    """A kernel that is given the wrong arguments prints a lot, and may end the process."""
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    runner = Runner(framework, *watch)
    if framework == "torch":
        runner.module.set_num_threads(1)
    if framework == "mindspore":
        runner.module.set_context(pynative_synchronize=True, runtime_num_threads=1)
    for callee in callees:
        runner.errors.clear()
        cases = list(runner.cases(callee))
        sender.send((cases, "" if cases else "\n".join(dict.fromkeys(runner.errors))))


def run_all(framework, callees):
    """The cases of each callee, and its errors if it has none."""
    results, fatal = [], set()
    current = multiprocessing.Array("c", 200, lock=False)
    while len(results) < len(callees):
        receiver, sender = multiprocessing.Pipe(duplex=False)
        arguments = (framework, callees[len(results) :], sender, current, fatal)
        worker = multiprocessing.get_context("fork").Process(target=work, args=arguments)
        worker.start()
        sender.close()
        try:
            while len(results) < len(callees) and receiver.poll(30):
                results.append(receiver.recv())
        except EOFError:
            pass
        worker.kill()
        assert len(results) == len(callees) or current.value.decode() not in fatal
        fatal.add(current.value.decode())
    return dict(zip(callees, results))


def main(server, framework, only="*"):
    callees = sorted(set(callables(framework, importlib.import_module(framework))))
    results = run_all(framework, fnmatch.filter(callees, only))
    cases = [(callee, *case) for callee, (each, _) in results.items() for case in each]
    header = f"import {framework}, numpy\n"
    text = header + "".join(source + "\n" for _, source, _, _ in cases)
    claims = subprocess.run([server], input=text, capture_output=True, text=True, check=True).stdout
    wrong = {}
    for (callee, source, *seen), claim in zip(cases, map(json.loads, claims.splitlines())):
        for fault in faults(claim, *seen, source):
            wrong.setdefault((callee, fault.split(" (")[0]), f"{fault}: {source.splitlines()[1:]}")
    for (callee, _), example in wrong.items():
        print(callee, example)
    unrun = {callee: errors for callee, (each, errors) in results.items() if not each}
    print(f"{len(results) - len(unrun)} of {len(results)} spellings ran, in {len(cases)} calls")
    left = {callee: errors for callee, errors in unrun.items() if not NO_KERNEL.search(errors)}
    print(len(unrun) - len(left), "have no CPU kernel")
    for callee, errors in left.items():
        excuse = next((why for why, names in EXCUSED.items() if callee in names.split()), None)
        print(callee, excuse or f"never ran: {errors[:200]!r}")
        if excuse is None:
            wrong[callee] = errors
    return len(wrong) > 0


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.environ.setdefault("GLOG_v", "4")
    sys.exit(main(*sys.argv[1:]))
