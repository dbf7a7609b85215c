"""Random networks whose layers depend on all kinds of Python, and how irtool's view of them holds.

    python tests/support/random_networks.py FIRST END [--program BINARY] [--unknown SHARE]
                                                      [--keep FOLDER]

A program computes with a few variables, which decide the layers that it builds and calls. It is
made of templates with these holes:

    $E  an integer        $V  an integer variable    $L  a new layer
    $C  a condition       $K  a digit from 1 to 4    $N  a number that is the template's own

and with these, each on a line of its own, for a block of statements:

    $BLOCK  may jump wherever the template may       $PLAIN  never jumps
    $LOOP   may also break, continue and read i$N    $TRY    may also raise Stop
    $DEF    a function's body, which may return      $SCOPE  a function's body that never jumps

Every template keeps `items` and `word` from being empty, and the key 'p' in `table`.
"""

import argparse
import collections
import fnmatch
import itertools
import json
import random
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

PROGRAM = Path(sysconfig.get_path("scripts")) / "irtool"
UNKNOWN_SHARE = 0.04
KINDS = ["ReLU", "Tanh", "GELU", "Sigmoid", "ELU", "Softsign", "SiLU"]


def paragraphs(text):
    return text.split("\n\n")


HEAD = """\
import collections
import contextlib
import copy
import dataclasses
import enum
import functools
import itertools
import math
import operator

import torch
from torch import nn

KINDS = [nn.ReLU, nn.Tanh, nn.GELU, nn.Sigmoid, nn.ELU, nn.Softsign, nn.SiLU]
NAMES = ['ReLU', 'Tanh', 'GELU', 'Sigmoid', 'ELU', 'Softsign', 'SiLU']
counter = 0
"""

# A program gets those that it names. One may name those before it.
HELPERS = paragraphs("""\
def make(n):
    return KINDS[n % len(KINDS)]()

def bump(step=1):
    global counter
    counter = (counter + step) % 11
    return counter

def total(first, second=2, *rest, scale=1, **named):
    return (first + second + sum(rest)) * scale + sum(named.values())

@functools.lru_cache(maxsize=None)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

def remember(value, memory=[]):
    memory.append(value)
    return len(memory) + memory[0] % 5

def shifted(by):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*arguments, **named):
            return function(*arguments, **named) + by
        return wrapper
    return decorate

def countdown(n):
    while n > 0:
        yield n
        n -= 1
    return 3

class Stop(ValueError):
    def __init__(self, code):
        super().__init__('stop')
        self.code = code

class Mode(enum.Enum):
    LOW = 0
    MIDDLE = 1
    HIGH = 2

class Level(enum.IntEnum):
    ONE = enum.auto()
    TWO = enum.auto()

Pair = collections.namedtuple('Pair', 'left right', defaults=[3])

@dataclasses.dataclass
class Settings:
    width: int
    depth: int = 2
    extra: list = dataclasses.field(default_factory=list)
    def __post_init__(self):
        self.area = self.width * self.depth

class Clamped:
    def __set_name__(self, owner, name):
        self.name = '_' + name
    def __get__(self, instance, owner=None):
        return getattr(instance, self.name, 1)
    def __set__(self, instance, value):
        setattr(instance, self.name, max(0, min(value, 9)))

class Box:
    limit = Clamped()
    def __init__(self, value):
        self.value = value
    @property
    def double(self):
        return self.value * 2
    @double.setter
    def double(self, value):
        self.value = value // 2
    @functools.cached_property
    def first(self):
        return self.value + 1
    @classmethod
    def of(cls, value):
        return cls(value + 1)
    @staticmethod
    def half(value):
        return value // 2
    def __call__(self, value):
        return self.value + value
    def __add__(self, other):
        return Box(self.value + other.value)
    def __bool__(self):
        return self.value % 2 == 0
    def __getitem__(self, index):
        return self.value - index
    def __iter__(self):
        return iter((self.value, self.double))

class Crate(Box):
    def __call__(self, value):
        return super().__call__(value) + 1

class Lookup:
    def __init__(self, **fields):
        self.__dict__.update(fields)
    def __getattr__(self, name):
        if name.startswith('no'):
            raise AttributeError(name)
        return len(name)

class Plugin:
    known = {}
    def __init_subclass__(cls, weight=0, **named):
        super().__init_subclass__(**named)
        cls.weight = weight
        Plugin.known[weight % 3] = cls

class Guard:
    def __init__(self, log):
        self.log = log
    def __enter__(self):
        self.log.append(1)
        return len(self.log)
    def __exit__(self, kind, error, trace):
        self.log.append(2 if kind is None else 5)
        return isinstance(error, Stop)
""")

SIMPLE_INTEGERS = """\
$V
$V
$V
$K
len(items)
items[-1]
alias[0]
table['p']
len(word)
len(seen)
counter""".splitlines()

INTEGERS = """\
($E + $E)
($E - $E)
($E * $K)
($E // $K)
($E % 5)
($E ^ $E)
($E << 1 | $K)
(($E % 4) ** 2)
($E if $C else $E)
($E or $E)
($E and $E)
int($C)
abs(-$E)
max($E, $E)
min(items)
sum(items)
divmod($E, $K)[1]
round($E / 2)
math.ceil($E / $K)
math.gcd($E, 12)
items[$E % len(items)]
items.count($E)
sorted(items, key=lambda v: -v)[0]
sum(items[::2])
table.get('q', $E)
sum(table.values())
len(seen & {1, 2, $E})
sum(v * $K for v in items if v % 2)
len([(u, v) for u in range($K) for v in range(u)])
len({v % 3 for v in items})
{k: v + 1 for k, v in table.items()}['p']
{**table, 'q': $E}['p']
next((v for v in items if v > $K), $E)
sum(u * v for u, v in zip(items, reversed(items)))
sum(map(lambda v: v + $K, filter(None, items)))
(lambda u, v=$E: u - v)($E)
[f() for f in [lambda: v for v in range($K)]][0]
ord(word[-1])
word.count('1')
len(f'{$V:03d}-{word!r}')
int('%d%d' % ($K, $E % 10))
len('{}_{n}'.format($E, n=word).split('_')[0])
bump($E)
remember($E)
fibonacci($E % 7)
total($E, scale=$K)
total(*items[:3], **table)
sum(countdown($K))
functools.reduce(operator.add, items, $E)
functools.partial(total, $E, scale=2)($E)
operator.itemgetter(0)(items)
list(itertools.accumulate(items))[-1]
sum(itertools.chain(items, [$E]))
sum(itertools.islice(itertools.cycle(items), $K))
len(list(itertools.product(range($K), 'ab')))
len([k for k, _ in itertools.groupby(items)])
collections.Counter(items).most_common(1)[0][0]
Mode($E % 3).value
len(list(Mode)[$E % 3].name)
(Level.TWO + $E)
Pair($E).right
Pair($E, $E)._replace(left=$K)[1]
Settings($E, depth=$K).area
Box.of($E).double
Box.half($E)
Crate($E)($E)
(Box($E) + Box($K))[1]
sum(Box($E))
Lookup(size=$E).size
Lookup().anything
getattr(Lookup(), 'nothing', $E)""".splitlines()

CONDITIONS = """\
$E % 2 == 0
$E % 3 != 1
$E > $E
$E <= $E
0 < $E < 9
(not $C)
($C and $C)
($C or $C)
$E in items
$E not in seen
'q' in table
alias is items
items == alias
table.get('r') is None
word.endswith(('a', '1'))
($E, $E) < ($E, $E)
any(v > $E for v in items)
all(items)
isinstance([$E, word, None][$E % 3], (int, str))
Mode($E % 3) is Mode.LOW
bool(Box($E))
Settings($E % 2) == Settings(1)""".splitlines()

UNKNOWN_INTEGERS = [
    "int(torch.ones(2, 2).det().item())",
    "round(torch.eye(2).mul($K).det().item())",
    "int(torch.linalg.matrix_rank(torch.eye($K)))",
]
UNKNOWN_CONDITIONS = ["torch.eye(2).det().item() > 0", "bool(torch.ones(2, 2).det() > 0.5)"]
TESTS_OF_THE_INPUT = ["x.sum().item() > 0", "bool(x.mean() > 0.4)"]

LAYERS = """\
make($E)
make($E)
KINDS[$E % 7]()
getattr(nn, NAMES[$E % 7])()
(nn.ReLU() if $C else nn.Tanh())
{0: nn.GELU, 1: nn.ELU}.get($E % 3, nn.Sigmoid)()
functools.partial(make, $E)()
copy.deepcopy(make($E))
nn.Sequential(*[make(v) for v in items[:$K]])
nn.Sequential(collections.OrderedDict([('one', make($E)), (word + '_', make($E))]))""".splitlines()

STATEMENTS = paragraphs("""\
$V = $E % 17

$V += $E % 5

$V -= $E % 3

a, b = b, $E % 13

a = c = $E % 11

$V, *rest$N = [$E % 9, *items[:2]]
items.append(len(rest$N))

(a, b), [*_, c] = (c, a), items

items.append($E % 9)

alias += [$E % 9]

items = items[-3:] + [$E % 9]

alias = items

alias = list(items)

items[0] = $E % 9

alias[-1] += 1

items[1:3] = [$E % 9]

items.insert(0, $E % 9)
$V = items.pop()

alias.sort(reverse=$C)

del items[2:]

table['q'] = $E % 9

table.update(p=$E % 9, r=$K)

$V = table.pop('q', $K) + table.setdefault('r', $K)

seen.add($E % 6)

seen ^= {$K, $E % 6}

seen.discard($E % 6)

word = f'{word[-3:]}{$V % 10}'

word = '_'.join([word[:2].upper(), str($E % 7)]).replace('A', 'b')

bump()

grid$N = [[0, 1]] * 2
grid$N[0].append($E % 9)
copy$N = copy.deepcopy(grid$N)
copy$N[1].clear()
$V = sum(grid$N[1]) + len(copy$N[0])

groups$N = collections.defaultdict(list)
for v$N in items:
    groups$N[v$N % 2].append(v$N)
$V = len(groups$N[1])

queue$N = collections.deque(items, maxlen=3)
queue$N.appendleft($E % 9)
$V = queue$N.pop()

box$N = Box($E)
box$N.limit = box$N.first
box$N.double += $E
$V = (box$N.limit + box$N.first + vars(box$N)['value']) % 17

settings$N = Settings($E % 5, extra=items)
settings$N.extra.append($K)
$V = dataclasses.replace(settings$N, depth=$K).area

class Added$N(Plugin, weight=$E):
    size = $E
$V = (Added$N.size + Added$N.weight + len(Plugin.known)) % 17""")

COMPOUND_STATEMENTS = paragraphs("""\
if $C:
    $BLOCK

if $C:
    $BLOCK
else:
    $BLOCK

if $C:
    $BLOCK
elif $C:
    $BLOCK
else:
    $BLOCK

if (found$N := $E % 7) > $K:
    $V = found$N
    $BLOCK

for i$N in range($E % 4):
    $LOOP

for i$N in items[:3]:
    $LOOP
else:
    $BLOCK

for i$N, (key$N, value$N) in enumerate(sorted(table.items()), $K):
    $V = value$N + len(key$N)
    $LOOP

i$N = $E % 4
while i$N > 0:
    i$N -= 1
    $LOOP
else:
    $BLOCK

i$N = 0
while True:
    i$N += 1
    if i$N > 2 or $C:
        break
    $LOOP

source$N = iter(items[:3])
while (i$N := next(source$N, None)) is not None:
    $LOOP

try:
    $TRY
except Stop as error$N:
    $V = error$N.code % 17
    $BLOCK

try:
    $TRY
except KeyError:
    $BLOCK
except ValueError:
    $BLOCK
else:
    $BLOCK
finally:
    $PLAIN

try:
    $BLOCK
finally:
    $PLAIN

try:
    $V = (items[$E % 6] + table['q'] + 6 // ($E % 3)) % 17
except LookupError as error$N:
    $V = len(type(error$N).__name__)
except ZeroDivisionError:
    $BLOCK

try:
    try:
        $TRY
    except Stop as error$N:
        if $C:
            raise
        raise TypeError(word) from error$N
except (Stop, TypeError) as outer$N:
    $V = len(str(outer$N))

try:
    assert $C, word
    $BLOCK
except AssertionError:
    $BLOCK

spare$N = Box($E)
if $C:
    del spare$N.value
try:
    $V = spare$N.value % 17
except AttributeError:
    $BLOCK
del spare$N

with Guard(items) as size$N:
    $V = size$N % 17
    $TRY

with contextlib.suppress(Stop), contextlib.nullcontext($E) as given$N:
    $TRY
    $V = given$N % 17

with contextlib.ExitStack() as stack$N:
    stack$N.callback(items.append, $E % 9)
    stack$N.enter_context(Guard(alias))
    $TRY

@contextlib.contextmanager
def managed$N():
    $SCOPE
    try:
        yield $E
    finally:
        items.append($K)
with managed$N() as given$N:
    $V = given$N % 17
    $BLOCK

def helper$N(step=$E):
    $DEF
    return step
$V = (helper$N() + helper$N(step=$K)) % 17

@shifted($E)
def helper$N():
    $DEF
    return $E
$V = helper$N() % 17

def recurse$N(depth):
    $DEF
    return recurse$N(depth - 1) + 1 if depth else 0
$V = recurse$N($E % 3) % 17

def generate$N():
    $SCOPE
    yield $E % 9
    last = yield from countdown($E % 3)
    yield last + $V
for i$N in generate$N():
    $LOOP

def receive$N():
    $SCOPE
    got = 0
    while True:
        got += yield got + $V
receiver$N = receive$N()
next(receiver$N)
$BLOCK
$V = receiver$N.send($E) % 17
receiver$N.close()

lazy$N = (v + $V for v in items[:3])
$BLOCK
$V = sum(lazy$N) % 17""")

MATCH_STATEMENTS = paragraphs("""\
match $E % 5:
    case 0 | 1:
        $BLOCK
    case other$N if other$N > $K:
        $BLOCK
    case _:
        $BLOCK

match items:
    case [only$N]:
        $V = only$N
    case [0 | 1 | 2, *rest$N]:
        $V = len(rest$N)
    case [*_, int() as last$N] if $C:
        $V = last$N
        $BLOCK

match [table, Settings($E % 2), Pair($E, 1), Mode($E % 3)][$E % 4]:
    case {'q': value$N, **rest$N}:
        $V = value$N + len(rest$N)
    case Settings(0, depth=value$N) | Pair(value$N, 1):
        $V = value$N % 17
    case Mode.LOW:
        $BLOCK""")

if sys.version_info >= (3, 10):
    COMPOUND_STATEMENTS += MATCH_STATEMENTS

BUILDING = paragraphs("""\
self.first = $L

self.layer$N = $L

setattr(self, 'extra%d' % ($E % 3), $L)

self.add_module(f'extra{$V % 3}', $L)

self.stack.append($L)

self.stack.insert($E % len(self.stack), $L)

self.stack.extend(make(v) for v in items[:2])

self.stack[-1] = $L

self.chain.append($L)

self.named[f'key{$V % 3}'] = $L

self.named.update({word + '_': $L})

self.shared = self.stack[$E % len(self.stack)]

if hasattr(self, 'extra1'):
    del self.extra1""")

CALLING = paragraphs("""\
x = self.first(x)

x = self.pool[$E % 3](x)

x = x + self.pool[$E % 3](x)

x = self.stack[$E % len(self.stack)](x)

x = self.chain(x)

x = getattr(self, f'extra{$V % 3}', self.first)(x)

x = (self.first if $C else self.pool[0])(x)

x = functools.reduce(lambda value, layer: layer(value), self.pool[$E % 3 :], x)

for layer$N in self.stack[:$K]:
    x = layer$N(x)

for name$N, layer$N in self.named.items():
    if name$N != f'key{$V % 3}':
        x = layer$N(x)""")

# Both methods end by showing all of their variables in their layers.
CONSTRUCTOR = """\
def __init__(self, a=$K):
    super().__init__()
    b, c, word = $K, $K, 'a'
    items = alias = [$K, a % 9, $K]
    table, seen = {'p': $K}, {$K}
    self.first = $L
    self.stack = nn.ModuleList([$L])
    self.chain = nn.Sequential($L)
    self.named = nn.ModuleDict()
    $PLAIN
    self.pool = nn.ModuleList(make(v) for v in (a, b, c))
    self.last = make(sum(items) + sum(alias) + sum(table.values()) + sum(seen) + len(word))
    self.state = a, b, c, word, items, table, seen"""

FORWARD = """\
def forward(self, x):
    a, b, c, word, items, table, seen = copy.deepcopy(self.state)
    alias = items
    $BLOCK
    for v in (a, b, c, sum(items) + sum(alias) + sum(table.values()) + sum(seen) + len(word)):
        x = self.pool[v % 3](x)
    return self.last(x)"""


class Place(NamedTuple):
    """What may be written at some point of a program."""

    in_forward: bool
    depth: int
    layers: list
    jumps: tuple = ()
    readable: tuple = ()


class Writer:
    def __init__(self, chance, with_unknowns):
        self.chance = chance
        self.with_unknowns = with_unknowns
        self.has_unknown = False
        self.numbers = itertools.count()

    def program(self):
        classes = [self.network("Net", 3, LAYERS)]
        if self.chance.random() < 0.3:
            layers = [*LAYERS, "Part($E % 9)", "Part(a=$V)"]
            classes = [self.network("Part", 1, LAYERS), self.network("Net", 2, layers)]
        for helper in reversed(HELPERS):
            name = re.search(r"^(?:def |class )?(\w+)", helper, re.MULTILINE)[1]
            if re.search(rf"\b{name}\b", "\n".join(classes)):
                classes.insert(0, helper)
        return "\n\n\n".join(text.strip() for text in [HEAD, *classes]) + "\n"

    def network(self, name, depth, layers):
        constructor = self.fill(CONSTRUCTOR, Place(False, depth + 1, layers), size=4)
        forward = self.fill(FORWARD, Place(True, depth + 1, layers, ("return x",)), size=3)
        body = textwrap.indent(f"{constructor}\n\n{forward}", "    ")
        return f"class {name}(nn.Module):\n{body}"

    def fill(self, template, place, size=1):
        """Fills a statement's holes. A block gets `size` statements, or up to twice as many."""
        number = str(next(self.numbers))
        lines = []
        for line in template.replace("$N", number).splitlines():
            hole = re.fullmatch(r"( *)\$([A-Z]{2,})", line)
            if hole:
                lines.append(textwrap.indent(self.block(hole[2], number, place, size), hole[1]))
            else:
                lines.append(self.fill_line(line, place))
        return "\n".join(lines)

    def block(self, kind, number, place, size):
        jumps = {
            "BLOCK": place.jumps,
            "LOOP": (*place.jumps, "break", "continue"),
            "TRY": (*place.jumps, "raise Stop($E)"),
            "DEF": (*(jump for jump in place.jumps if jump.startswith("raise")), "return $E"),
            "PLAIN": (),
            "SCOPE": (),
        }[kind]
        readable = (*place.readable, f"i{number}") if kind == "LOOP" else place.readable
        inner = place._replace(depth=place.depth - 1, jumps=jumps, readable=readable)
        lines = [self.statement(inner) for _ in range(self.chance.randint(size, 2 * size))]
        if kind not in ("BLOCK", "PLAIN", "SCOPE") and self.chance.random() < 0.6:
            jump = self.fill(f"if $C:\n    {self.chance.choice(jumps[-2:])}", inner)
            lines.insert(self.chance.randint(0, len(lines)), jump)
        if kind in ("DEF", "SCOPE"):
            variables = "a, b, c, word, items, alias, table, seen"
            lines.insert(0, f"nonlocal {variables}{', x' if place.in_forward else ''}")
        return "\n".join(lines)

    def statement(self, place):
        roll = self.chance.random()
        if roll < 0.35 and place.depth > 0:
            templates = COMPOUND_STATEMENTS
        elif roll < 0.65:
            templates = STATEMENTS
        elif roll < 0.7 and place.jumps:
            templates = [f"if $C:\n    {jump}" for jump in place.jumps]
        else:
            templates = CALLING if place.in_forward else BUILDING
        return self.fill(self.chance.choice(templates), place)

    def fill_line(self, line, place, nesting=0):
        def fill_hole(hole):
            template = self.chance.choice(self.choices(hole[1], place, nesting))
            return self.fill_line(template, place, nesting + 1)

        return re.sub(r"\$([ECVKL])", fill_hole, line)

    def choices(self, kind, place, nesting):
        if kind in "EC" and self.with_unknowns and self.chance.random() < 0.03:
            self.has_unknown = True
            if kind == "E":
                return UNKNOWN_INTEGERS
            return TESTS_OF_THE_INPUT if place.in_forward else UNKNOWN_CONDITIONS
        if kind == "E" and (nesting > 2 or self.chance.random() < 0.6):
            return [*SIMPLE_INTEGERS, *place.readable]
        if kind == "C":
            return [f"({condition})" if nesting else condition for condition in CONDITIONS]
        return {"E": INTEGERS, "V": "abc", "K": "1234", "L": place.layers}[kind]


def program_of(seed, unknown_share=UNKNOWN_SHARE):
    """The source of a file with a class `Net`."""
    chance = random.Random(seed)
    with_unknowns = chance.random() < unknown_share
    while True:
        writer = Writer(chance, with_unknowns)
        source = writer.program()
        if writer.has_unknown == with_unknowns:
            return source


class Live(NamedTuple):
    layers: dict  # a class's name by a layer's first path
    first_paths: dict  # by every path, since a layer may be shared
    calls: list  # the first paths of the innermost layers


def run_live(path):
    import torch

    network = runpy.run_path(str(path))["Net"]()
    paths = {layer: name for name, layer in network.named_modules() if name}
    calls = []
    for layer in paths:
        if type(layer).__name__ in KINDS:
            layer.register_forward_hook(lambda layer, *_: calls.append(paths[layer]))
    network(torch.linspace(-1, 2, 4))
    return Live(
        {name: type(layer).__name__ for layer, name in paths.items()},
        {name: paths[x] for name, x in network.named_modules(remove_duplicate=False) if name},
        calls,
    )


def class_of(entry):
    return (entry["op"] or "").rpartition(".")[2]


def is_marked(entry):
    return entry["unresolved"] or "*" in (entry["attribute"] or "")


def passes_of(node):
    """How often what is inside a node runs, or None if that is not known."""
    if node["kind"] != "loop" or not node["arguments"]:
        return 1
    count = "".join(node["arguments"])
    return int(count) if count.isdigit() else None


def drawn_calls(nodes, parent=None):
    """The nodes of the innermost layers, as they run. None stands for an unknown number of them."""
    calls = []
    for node in nodes:
        if node["parent"] != parent:
            continue
        if node["kind"] == "module" and class_of(node) in KINDS:
            calls.append(node)
        elif inside := drawn_calls(nodes, node["id"]):
            passes = passes_of(node)
            calls += [None] if passes is None else inside * passes
    return calls


def unmarked_mistake(graph, live):
    """What a graph with doubts gets wrong outside of them, or None."""
    if graph["notes"]:
        return None
    marked = tuple(f"{layer['attribute']}." for layer in graph["layers"] if is_marked(layer))
    for layer in graph["layers"]:
        path = layer["attribute"]
        real = live.layers.get(live.first_paths.get(path))
        if not f"{path}.".startswith(marked) and class_of(layer) != real:
            return f"{path} is {real}, not {class_of(layer)}"
    if any(node["unresolved"] for node in graph["nodes"]):
        return None
    patterns = {node["attribute"] or "" for node in graph["nodes"] if node["kind"] == "module"}
    drawn = {live.first_paths[x] for p in patterns for x in fnmatch.filter(live.first_paths, p)}
    return next(
        (f"the call of {path} is missing" for path in live.calls if path not in drawn), None
    )


def first_difference(what, drawn, real):
    for index, (found, expected) in enumerate(itertools.zip_longest(drawn, real)):
        if found != expected:
            return f"{what} {index} is {expected}, not {found}"
    return None


def judge(graph, live):
    """The verdict, which is "exact", "doubtful" or "wrong", and the reason for it."""
    calls = drawn_calls(graph["nodes"])
    doubts = [
        *graph["notes"],
        *(f"{x['attribute']} is marked" for x in graph["layers"] if is_marked(x)),
        *(f"a mark at line {x['line']}" for x in graph["nodes"] if is_marked(x)),
        *(f"a branch at line {x['line']}" for x in graph["nodes"] if x["kind"] == "branch"),
        *("a loop of unknown count" for call in calls if call is None),
    ]
    if doubts:
        mistake = unmarked_mistake(graph, live)
        return ("wrong", mistake) if mistake else ("doubtful", doubts[0])
    mistake = first_difference(
        "layer", [(x["attribute"], class_of(x)) for x in graph["layers"]], live.layers.items()
    ) or first_difference(
        "call",
        [(live.first_paths.get(x["attribute"], x["attribute"]), class_of(x)) for x in calls],
        [(path, live.layers[path]) for path in live.calls],
    )
    return ("wrong", mistake) if mistake else ("exact", "")


def check(seed, folder, program=PROGRAM, unknown_share=UNKNOWN_SHARE):
    """Writes a seed's program as net.py in a folder, and judges what irtool makes of it."""
    path = Path(folder, "net.py")
    path.write_text(program_of(seed, unknown_share))
    live = run_live(path)
    command = [program, "show", "net.py:Net()", "--format", "json"]
    try:
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=10)
    except subprocess.TimeoutExpired:
        return "wrong", "timed out"
    if result.returncode:
        return "wrong", f"status {result.returncode}: {result.stderr.strip():.200}"
    return judge(json.loads(result.stdout), live)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("first", type=int)
    parser.add_argument("end", type=int)
    parser.add_argument("--program", default=str(PROGRAM))
    parser.add_argument(
        "--unknown",
        type=float,
        default=UNKNOWN_SHARE,
        metavar="SHARE",
        help="of programs with values that source cannot know, from 0 to 1",
    )
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for those that are not exact")
    options = parser.parse_args()
    program = Path(shutil.which(options.program) or options.program).absolute()

    counts = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(options.first, options.end):
            verdict, reason = check(seed, folder, program, options.unknown)
            counts[verdict] += 1
            if verdict == "exact":
                continue
            print(f"{seed}: {verdict}: {reason}", flush=True)
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                shutil.copy(Path(folder, "net.py"), options.keep / f"{verdict}_{seed}.py")
    print(", ".join(f"{counts[verdict]} {verdict}" for verdict in ("exact", "doubtful", "wrong")))
    return 1 if counts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
