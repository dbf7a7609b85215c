"""Compares irtool's parser with the `ast` of the Python that runs this file.

    python ast_oracle.py SERVER [--mutations N] [FOLDER...]

SERVER is the built `parse_server`. Without folders, the standard library is read.
"""

import argparse
import ast
import codecs
import io
import itertools
import keyword
import random
import re
import subprocess
import sys
import sysconfig
import tokenize
import unicodedata
import warnings
from pathlib import Path
from typing import NamedTuple

FIELDS = {
    "Value": "value func operand subject context_expr exc elt cls",
    "Target": "target targets optional_vars",
    "Test": "test ifs guard type",
    "Body": "body",
    "Else": "orelse",
    "Finally": "finalbody",
    "Iter": "iter",
    "Key": "key keys",
    "Annotation": "annotation returns bound",
    "Default": "default_value",
    "Decorator": "decorator_list",
    "Lower": "lower",
    "Upper": "upper",
    "Step": "step",
}
FIELD_OF = {name: field for field, names in FIELDS.items() for name in names.split()}
KINDS = {
    "AsyncFunctionDef": ("FunctionDef", "Async"),
    "AsyncFor": ("For", "Async"),
    "AsyncWith": ("With", "Async"),
    "TryStar": ("Try", "Star"),
    "TypeVar": ("TypeParameter", "Plain"),
    "TypeVarTuple": ("TypeParameter", "Star"),
    "ParamSpec": ("TypeParameter", "DoubleStar"),
    "FormattedValue": ("Interpolation", "Plain"),
    "MatchSingleton": ("MatchValue", "Plain"),
    "arg": ("Parameter", "Plain"),
    "alias": ("Alias", "Plain"),
    "keyword": ("Keyword", "Plain"),
    "withitem": ("WithItem", "Plain"),
    "match_case": ("MatchCase", "Plain"),
    "comprehension": ("Comprehension", "Plain"),
}
# Before 3.12, `ast` has no reliable positions inside f-strings.
SPANS_IN_STRINGS = sys.version_info >= (3, 12)


class Node(NamedTuple):
    field: str
    kind: str
    variant: str
    name: str
    begin: object  # None where `ast` has no position, or means another by it.
    end: object
    children: list


def leaf(field, name, variant="Store"):
    return Node(field, "Name", variant, name, None, None, [])


def constant_variant(value):
    if value is None or isinstance(value, bool):
        return str(value)
    return type(value).__name__.capitalize()


class Converter:
    """Gives an `ast` tree the shape that ir/tree/node.h describes, less its groups."""

    def __init__(self, text):
        self.text = text
        self.starts = [0, *itertools.accumulate(map(len, text.splitlines(keepends=True)))]
        self.with_spans = True

    def begin(self, node):
        return self.starts[node.lineno - 1] + node.col_offset

    def convert(self, node, field="None"):
        kind, variant = KINDS.get(type(node).__name__, (type(node).__name__, "Plain"))
        begin = end = None
        if hasattr(node, "lineno") and self.with_spans:
            begin = self.begin(node)
            end = self.starts[node.end_lineno - 1] + node.end_col_offset
        if getattr(node, "decorator_list", None):
            begin = None
        children = self.children(node, kind)
        if children and children[-1].kind in ("Block", "ExceptHandler", "MatchCase"):
            end = None  # It is that of the last statement, which is compared, or of its `;`.
        return Node(field, kind, self.variant(node, variant), self.name(node), begin, end, children)

    def variant(self, node, default):
        if isinstance(node, (ast.Name, ast.Attribute, ast.Subscript)):
            return type(node.ctx).__name__.replace("Load", "Plain")
        if isinstance(node, ast.Constant):
            return constant_variant(node.value)
        if isinstance(node, ast.Compare):
            return type(node.ops[0]).__name__
        if hasattr(node, "op"):
            return type(node.op).__name__
        if getattr(node, "asname", None):
            return "Renamed"
        return "Async" if getattr(node, "is_async", False) else default

    def name(self, node):
        if isinstance(node, ast.ImportFrom):
            return "." * node.level + (node.module or "")
        if type(node).__name__ in ("ExceptHandler", "MatchAs", "MatchStar", "TypeAlias"):
            return "-"
        return (
            next((getattr(node, a) for a in ("id", "attr", "arg", "name") if hasattr(node, a)), "")
            or "-"
        )

    def children(self, node, kind):
        special = getattr(self, f"children_of_{kind}", None)
        return special(node) if special else self.fields(node, node._fields)

    def fields(self, node, names):
        children = []
        for name in names:
            value = getattr(node, name, None)
            field = FIELD_OF.get(name, "None")
            items = value if isinstance(value, list) else [value]
            if items and isinstance(items[0], ast.stmt):
                children.append(self.block(items, field))
            elif isinstance(value, ast.arguments):
                children += self.parameters(value)
            else:
                skipped = (ast.expr_context, ast.operator, ast.boolop, ast.unaryop, ast.cmpop)
                nodes = [i for i in items if isinstance(i, ast.AST) and not isinstance(i, skipped)]
                children += [self.convert(item, field) for item in nodes]
        return children

    def block(self, statements, field):
        return Node(field, "Block", "Plain", "-", None, None, [self.convert(s) for s in statements])

    def parameters(self, arguments):
        positional = [(a, "PositionalOnly") for a in arguments.posonlyargs]
        positional += [(a, "Plain") for a in arguments.args]
        defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
        rows = [(*row, default) for row, default in zip(positional, defaults)]
        rows.append((arguments.vararg, "Star", None))
        rows += [(a, "KeywordOnly", d) for a, d in zip(arguments.kwonlyargs, arguments.kw_defaults)]
        rows.append((arguments.kwarg, "DoubleStar", None))
        for argument, variant, default in rows:
            if argument:
                node = self.convert(argument)._replace(variant=variant)
                if default:
                    node.children.append(self.convert(default, "Default"))
                yield node._replace(end=None) if default else node

    def in_order(self, nodes):
        return [self.convert(n) for n in sorted(nodes, key=lambda n: (n.lineno, n.col_offset))]

    def children_of_Module(self, node):
        return [self.convert(statement) for statement in node.body]

    def children_of_FunctionDef(self, node):
        return self.fields(node, ["decorator_list", "type_params", "args", "returns", "body"])

    def children_of_ClassDef(self, node):
        head = self.fields(node, ["decorator_list", "type_params"])
        return head + self.in_order(node.bases + node.keywords) + self.fields(node, ["body"])

    def children_of_Call(self, node):
        return self.fields(node, ["func"]) + self.in_order(node.args + node.keywords)

    def children_of_If(self, node):
        children = self.fields(node, ["test", "body"])
        while len(node.orelse) == 1 and self.text.startswith(b"elif", self.begin(node.orelse[0])):
            if not isinstance(node.orelse[0], ast.If):
                break
            node = node.orelse[0]
            children += self.fields(node, ["test", "body"])
        return children + self.fields(node, ["orelse"])

    def children_of_IfExp(self, node):
        return [self.convert(node.body, "Value"), *self.fields(node, ["test", "orelse"])]

    def children_of_TypeAlias(self, node):
        return [self.convert(node.name, "Target"), *self.fields(node, ["type_params", "value"])]

    def children_of_Global(self, node):
        return [leaf("None", name, "Declaration") for name in node.names]

    children_of_Nonlocal = children_of_Global

    def children_of_Alias(self, node):
        return [] if node.name == "*" else [leaf("Target", node.asname or node.name.split(".")[0])]

    def children_of_ExceptHandler(self, node):
        bound = [leaf("Target", node.name)] if node.name else []
        return self.fields(node, ["type"]) + bound + self.fields(node, ["body"])

    def pairs(self, keys, values, field):
        pairs = [((key, "Key"), (value, field)) for key, value in zip(keys, values)]
        return [self.convert(*item) for pair in pairs for item in pair if item[0]]

    def children_of_Dict(self, node):
        return self.pairs(node.keys, node.values, "Value")

    def children_of_JoinedStr(self, node):
        outside, self.with_spans = self.with_spans, self.with_spans and SPANS_IN_STRINGS
        fields = [self.convert(v) for v in node.values if not isinstance(v, ast.Constant)]
        self.with_spans = outside
        return fields

    children_of_TemplateStr = children_of_JoinedStr

    def children_of_Interpolation(self, node):
        nested = node.format_spec if hasattr(node.format_spec, "values") else None
        return self.fields(node, ["value"]) + (self.children_of_JoinedStr(nested) if nested else [])

    def children_of_MatchValue(self, node):
        if isinstance(node.value, ast.AST):
            return self.fields(node, ["value"])
        return [Node("Value", "Constant", constant_variant(node.value), "-", None, None, [])]

    def children_of_MatchAs(self, node):
        return self.fields(node, ["pattern"]) + ([leaf("Target", node.name)] if node.name else [])

    children_of_MatchStar = children_of_MatchAs

    def children_of_MatchMapping(self, node):
        rest = [leaf("Target", node.rest)] if node.rest else []
        return self.pairs(node.keys, node.patterns, "None") + rest

    def children_of_MatchClass(self, node):
        return self.fields(node, ["cls", "patterns"]) + [
            Node("None", "Keyword", "Plain", name, None, None, [self.convert(pattern, "Value")])
            for name, pattern in zip(node.kwd_attrs, node.kwd_patterns)
        ]


def read_dump(lines):
    """The root of irtool's tree, with each group replaced by what it holds."""
    path = []
    for line in lines:
        depth, field, kind, variant, name, begin, end = line.split(" ")
        del path[int(depth) :]
        if path and path[-1].kind == "Group":
            field = path[-1].field
        name = unicodedata.normalize("NFKC", name)
        siblings = path[-1].children if path else []
        variant = variant.replace("Echoed", "Plain")
        node = Node(field, kind, variant, name, int(begin), int(end), [])
        if kind == "Group":
            node = node._replace(children=siblings)
        else:
            siblings.append(node)
        path.append(node)
    return path[0]


def first_difference(expected, actual):
    pending = [(expected, actual)]
    while pending:
        want, got = pending.pop()
        same = all(a is None or a == b for a, b in zip(want[:6], got))
        if not same or len(want.children) != len(got.children):
            return f"ast has {want[:6]}, irtool has {got[:6]}"
        pending += zip(want.children, got.children)
    return None


def python_parse(source):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(source)
        except (SyntaxError, ValueError):
            return None


def as_utf8(source):
    lines = iter(source.splitlines(keepends=True))
    encoding, _ = tokenize.detect_encoding(lambda: next(lines, b""))
    return codecs.decode(source, encoding).encode()


class Oracle:
    def __init__(self, server):
        self.process = subprocess.Popen([server], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))

    def close(self):
        self.process.communicate()

    def ask(self, source):
        self.process.stdin.write(b"%d\n%s" % (len(source), source))
        self.process.stdin.flush()
        return self.process.stdout.read(int(self.process.stdout.readline())).decode().splitlines()

    def disagreement(self, source):
        """How irtool and `ast` differ on `source`, or None."""
        verdict, *details = self.ask(source)
        tree = python_parse(source)
        if tree is None:
            return None if verdict == "rejected" else "only irtool accepts it"
        if verdict != "accepted":
            return f"{verdict} {details}"
        return first_difference(Converter(as_utf8(source)).convert(tree), read_dump(details))


PUNCTUATION = "( ) [ ] { } , : ; . ... = := == != < -> + - * ** / @ | ~ += ! \\ # ' \""
ATOMS = "x match case type _ 0 1.5 0x 1_ 2j 'a' b'a' f'{x}' f'{' é \N{FULLWIDTH COMMA}"
REPLACEMENTS = [*keyword.kwlist, *PUNCTUATION.split(), *ATOMS.split(), "\n", "\n    ", " ", "\t"]


def mutate(source, generator):
    """Deletes, doubles, replaces or inserts one token."""
    text = source.decode()
    starts = [0, *itertools.accumulate(map(len, re.findall(r"[^\n]*\n?", text)))]
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    token = generator.choice([t for t in tokens if t.string and t.type != tokenize.COMMENT])
    begin, end = (starts[line - 1] + column for line, column in (token.start, token.end))
    other = generator.choice(REPLACEMENTS)
    new = generator.choice(["", f"{token.string} {token.string}", other, f"{other} {token.string}"])
    return (text[:begin] + new + text[end:]).encode(), token.start[0]


def mutants(paths, count, seed):
    generator = random.Random(seed)
    small = [path for path in paths if 200 < path.stat().st_size < 20_000]
    while count:
        path = generator.choice(small)
        source = path.read_bytes()
        tree = python_parse(source)
        if tree and tree.body and source.isascii():
            mutant, line = mutate(source, generator)
            yield f"{path}:{line}", mutant
            count -= 1


def python_files(folders):
    folders = folders or [Path(sysconfig.get_path("stdlib"))]
    return sorted(
        path
        for folder in folders
        for path in folder.rglob("*.py")
        if path.is_file() and "site-packages" not in path.relative_to(folder).parts
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server")
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--mutations", type=int, default=0, help="compare N mutants instead")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--at-least", type=float, default=100, help="percent that must agree")
    options = parser.parse_args()

    paths = python_files(options.folders)
    sources = ((path, path.read_bytes()) for path in paths)
    if options.mutations:
        sources = mutants(paths, options.mutations, options.seed)
    oracle = Oracle(options.server)
    results = [(name, oracle.disagreement(source)) for name, source in sources]
    oracle.close()
    failures = [f"{name}: {problem}" for name, problem in results if problem]
    print(*failures, f"{len(results) - len(failures)} of {len(results)} agree", sep="\n")
    return 100 * (len(results) - len(failures)) < options.at_least * len(results)


if __name__ == "__main__":
    sys.exit(main())
