"""Writes the tables in ir/operators/catalogue/. Dump each release in its own Python, oldest first:

    OLD/bin/python scripts/generate_catalogue.py dump torch torch-1.0.json ... > torch-1.6.json
    python scripts/generate_catalogue.py table torch torch-*.json > torch-2.14.txt

`dump` asks modules that make names on demand for those of the dumps that it is given. It runs on
Python 3.6 too. The format is described in ir/operators/catalogue/catalogue.cc.
"""

# ruff: noqa: UP006, UP035
import contextlib
import importlib
import inspect
import itertools
import json
import pkgutil
import re
import sys
import warnings
from pathlib import Path
from types import ModuleType
from typing import Any, Dict, Iterator, List, Optional, Sequence, Set, Tuple

# Programs, tests and generated registrations, which no model imports and some of which run things.
SKIPPED = {
    *("__main__", "tests", "_internal", "setup", "conftest", "distutils", "f2py", "_pyinstaller"),
    *("_op_impl", "_akg", "_extends", "_dynamo", "_inductor", "_export", "_vendor", "for_onnx"),
    *("benchmark", "examples", "bottleneck", "model_dump", "lib", "rewrite", "ao", "onnx", "fx"),
}
# How deep a public module may lie for its names to be listed in full.
DEEPEST = {"numpy": 2, "torch": 4, "torchvision": 3, "mindspore": 3}
# Deeper modules that people use directly.
LEAVES = {
    "functional",
    "init",
    "lr_scheduler",
    "initializer",
    "dtype",
    "serialization",
    "management",
}
# Their methods are listed as a module's names are.
CLASSES = {
    "torch": ["torch.Tensor", "torch.nn.Module"],
    "mindspore": ["mindspore.Tensor", "mindspore.Parameter", "mindspore.nn.Cell"],
    "numpy": ["numpy.ndarray"],
}
# Code is checked against these, besides the newest.
ALSO_CHECKED = {"numpy": ["1.26"]}
MISSING = object()

Json = Dict[str, Any]


def modules_of(name: str) -> Iterator[Tuple[str, ModuleType, Set[str]]]:
    """Each module that can be imported, with the names of its submodules."""
    try:
        module = importlib.import_module(name)
    except BaseException:  # An optional dependency, or another platform.
        return
    children = {each.name for each in pkgutil.iter_modules(getattr(module, "__path__", []))}
    yield name, module, children
    for child in sorted(children - SKIPPED):
        yield from modules_of(f"{name}.{child}")


def attribute(module: ModuleType, name: str) -> Any:
    try:
        return getattr(module, name)
    except Exception:
        return MISSING


def legacy_weights(function: Any) -> List[str]:
    """What torchvision's `pretrained=True` and its like choose, as `pretrained=IMAGENET1K_V1`."""
    while inspect.isfunction(function):
        flags = inspect.getclosurevars(function).nonlocals.get("weights")
        if isinstance(flags, dict):
            return [f"{flag}={getattr(chosen, 'name', '')}" for flag, chosen in flags.values()]
        function = getattr(function, "__wrapped__", None)
    return []


def is_own(value: Any, package: str) -> bool:
    """False for what a module only imports from elsewhere."""
    home = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return not isinstance(home, str) or home.partition(".")[0] == package


def parameters_of(value: Any) -> Optional[List[str]]:
    """In order, with `*` before those that only take a keyword, and `**` if any keyword may do."""
    function = value.__init__ if inspect.isclass(value) else value
    if not inspect.isfunction(inspect.unwrap(function) if inspect.isroutine(function) else None):
        return None
    parameters = list(inspect.signature(function).parameters.values())[inspect.isclass(value) :]
    names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    only = [each.name for each in parameters if each.kind is each.KEYWORD_ONLY]
    rest = ["**" for each in parameters if each.kind is each.VAR_KEYWORD]
    return [*names, *(["*"] if only else []), *only, *rest]


def only_raises(value: Any) -> bool:
    """Whether it is kept only to say that it has gone, as `torch.eig` and `numpy.pmt` are."""
    if not inspect.isfunction(value):
        return False
    texts = [each for each in value.__code__.co_consts if each is not value.__doc__]
    return value.__name__ == "_expired" or any("is now removed" in str(each) for each in texts)


def describe(value: Any, package: str) -> Json:
    try:
        is_module = inspect.ismodule(value)
        facts = {
            "module": value.__name__ if is_module else None,
            "foreign": not is_own(value, package),
            "raises": only_raises(value),
            "parameters": None if is_module else parameters_of(value),
            "weights": package == "torchvision" and legacy_weights(value),
        }
    except Exception:  # A proxy that raises when it is looked at.
        return {}
    return {key: fact for key, fact in facts.items() if fact or (key, fact) == ("parameters", [])}


def dump_module(name: str, module: ModuleType, children: Set[str], others: List[Json]) -> Json:
    path = Path(str(getattr(module, "__file__", "")))
    is_lazy = type(module) is not ModuleType or "__getattr__" in vars(module)
    known = {*dir(module), *children}
    if is_lazy:  # `dir` does not have all of its names, so try the likely ones.
        for other in others:
            known.update(other["modules"].get(name, {}).get("names", ()))
        if path.suffix == ".py" and path.exists():
            known.update(re.findall(r"[A-Za-z_]\w*", path.read_text(encoding="utf-8")))
    names = {}
    for each in sorted(each for each in known if not each.startswith("__")):
        value = attribute(module, each)
        if value is MISSING:
            continue
        names[each] = describe(value, name.partition(".")[0])
        if value is sys.modules.get(f"{name}.{each}", MISSING):
            names[each]["module"] = f"{name}.{each}"
    return {
        "children": sorted(children),
        "package": hasattr(module, "__path__"),
        "lazy": is_lazy,
        "open": attribute(module, "no_such_name") is not MISSING,
        "compiled": path.suffix == ".so",
        "names": names,
    }


def dump_class(dotted: str, package: str) -> Json:
    home, _, name = dotted.rpartition(".")
    owner = getattr(sys.modules[home], name, None)
    if owner is None:
        return {}
    members = [each for each in dir(owner) if not each.startswith("_")]
    if package == "numpy":  # Its class keeps a removed method, as a property that raises.
        members = [each for each in members if hasattr(owner((2, 2)), each)]
    return {each: describe(attribute(owner, each), package) for each in members}


def dump(package: str, others: List[Json]) -> Json:
    version = importlib.import_module(package).__version__
    return {
        "release": ".".join(version.split(".")[:2]),
        "modules": {found[0]: dump_module(*found, others) for found in list(modules_of(package))},
        "classes": {each: dump_class(each, package) for each in CLASSES.get(package, [])},
    }


def ranges(having: Sequence[str], among: Sequence[str]) -> str:
    """As `@-1.4+1.7-1.9+2.3-`; empty for all."""
    runs = [list(run) for has, run in itertools.groupby(among, having.__contains__) if has]
    text = "+".join(
        f"{run[0] if run[0] != among[0] else ''}-{run[-1] if run[-1] != among[-1] else ''}"
        for run in runs
    )
    return "" if text == "-" else f"@{text}"


def is_private(dotted: str) -> bool:
    return any(part.startswith("_") for part in dotted.split("."))


def is_listed(name: str, module: Json) -> bool:
    """Whether a name that it lacks is surely wrong, even if no older release had that either."""
    parts = name.split(".")
    is_facade = module["package"] or len(parts) < 3 or parts[-1] in LEAVES
    return len(parts) == 1 or (
        len(parts) <= DEEPEST[parts[0]]
        and is_facade
        and not is_private(name)
        and not module["lazy"]
    )


def signature(facts: Dict[str, Json]) -> str:
    """The parameters of a function, from what each release that has it says."""
    newest = [*facts.values()][-1]
    taken = {release: each.get("parameters", ["**"]) for release, each in facts.items()}
    flags = newest.get("weights", [])
    if newest.get("foreign") or all("**" in each for each in taken.values()):
        return f"({','.join(['**', *flags])})" if flags else ""
    # In the newest order, and then what has gone.
    order = dict.fromkeys(key for each in reversed([*taken.values()]) for key in each)
    words = [
        key + ranges([release for release in taken if key in taken[release]], list(taken))
        for key in order
    ]
    return f"({','.join([*words, *flags])})"


class Table:
    def __init__(self, package: str, dumps: List[Json]) -> None:
        self.package = package
        ordered = sorted(dumps, key=lambda each: [*map(int, each["release"].split("."))])
        self.dumps = {each["release"]: each for each in ordered}
        self.checked = [*ALSO_CHECKED.get(package, []), ordered[-1]["release"]]

    def lines(self) -> Iterator[str]:
        yield " ".join(["#", *self.dumps])
        for name in sorted({name for each in self.dumps.values() for name in each["modules"]}):
            words = self.module_words(name)
            if words != ["*"]:
                yield " ".join([name, *words])
        for name in CLASSES.get(self.package, []):
            yield " ".join([name, "*", *self.class_words(name)])

    def class_words(self, name: str) -> Iterator[str]:
        having: Dict[str, List[str]] = {}
        for release, each in self.dumps.items():
            functions = each["modules"][self.package]["names"]
            for member, facts in each["classes"][name].items():
                # `Tensor.eig` only calls `torch.eig`.
                if not facts.get("raises") and not functions.get(member, {}).get("raises"):
                    having.setdefault(member, []).append(release)
        for member in sorted(having):
            yield member + ranges(having[member], list(self.dumps))

    def versions_of(self, name: str) -> Dict[str, Optional[Json]]:
        """A module in each release that has it; None where its names could not be read."""
        parent, _, last = name.rpartition(".")
        versions: Dict[str, Optional[Json]] = {}
        for release, above in (
            self.versions_of(parent) if parent else dict.fromkeys(self.dumps)
        ).items():
            module = self.dumps[release]["modules"].get(name)
            if module is not None:
                versions[release] = None if module["open"] or module["compiled"] else module
            elif (
                above is None
                or last in above["children"]
                or "module" in above["names"].get(last, {})
            ):
                versions[release] = None
        return versions

    def module_words(self, name: str) -> List[str]:
        versions = self.versions_of(name)
        read = {release: module for release, module in versions.items() if module is not None}
        listed = [each for each in self.checked if each in read and is_listed(name, read[each])]
        unlisted = [each for each in self.checked if each not in listed]
        words = ["*" + ranges(unlisted, self.checked)] if unlisted else []
        is_public = not is_private(name) and name.count(".") < DEEPEST[self.package]
        current = [each for each in self.checked if each in versions] or list(versions)[-1:]
        names = {key for each in read.values() for key in [*each["names"], *each["children"]]}
        for key in sorted(names - {"__main__"}):
            facts = self.facts_of(name, key, read)
            if not facts:
                continue
            is_own = (
                name == self.package
                or name.endswith("_six")
                or any(not each.get("foreign") for each in facts.values())
            )
            # A release that could not be read may have any of the names.
            for release in versions.keys() - read.keys():
                facts[release] = {**[*facts.values()][-1], "parameters": ["**"]}
            facts = {release: facts[release] for release in versions if release in facts}
            own = self.name_words(name, key, facts, list(versions))
            text = " ".join(own)
            is_gone = any(each not in facts for each in current)
            is_shown = bool(listed) and not key.startswith("_")
            leads_on = re.search(rf"[/!]|>{self.package}", text) and current[0] in self.checked
            has_lost = re.search(r"-[\d.]+[,)]", text) and current[0] in self.checked
            has_changed = is_public and "@" in text and not key.startswith("_")
            if (is_shown and any(each in facts for each in listed)) or (
                is_own and (is_gone or leads_on or has_lost or has_changed)
            ):
                words += own
        return words

    def facts_of(self, name: str, key: str, read: Dict[str, Json]) -> Dict[str, Json]:
        """By release, for those that have the name."""
        facts: Dict[str, Json] = {}
        for release, module in read.items():
            found = module["names"].get(key)
            is_child = key in module["children"]
            if found is None and is_child:
                facts[release] = {"module": f"{name}.{key}"}
            elif found is not None and not found.get("raises"):
                facts[release] = {**found, "hides": is_child}
        return facts

    def name_words(
        self, name: str, key: str, facts: Dict[str, Json], among: List[str]
    ) -> List[str]:
        kinds: Dict[str, List[str]] = {}
        for release, each in facts.items():
            if "module" in each:
                kind = "/" if each["module"] == f"{name}.{key}" else f">{each['module']}"
            else:
                kind = ("!" if "/" in kinds else "?") if each["hides"] else ""
            kinds.setdefault(kind, []).append(release)
        words = []
        for kind, having in kinds.items():
            is_plain = not kind and not key.startswith("_")
            listed = signature({each: facts[each] for each in having}) if is_plain else ""
            words.append(key + kind + listed + ranges(having, among))
        return words


def main() -> None:
    command, package, *paths = sys.argv[1:]
    warnings.simplefilter("ignore")
    dumps = [json.loads(Path(path).read_text(encoding="utf-8")) for path in paths]
    with contextlib.redirect_stdout(sys.stderr):
        is_dump = command == "dump"
        text = (
            json.dumps(dump(package, dumps))
            if is_dump
            else "\n".join(Table(package, dumps).lines())
        )
    print(text)


if __name__ == "__main__":
    main()
