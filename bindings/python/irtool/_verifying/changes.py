"""What differs between two networks' code and settings, and which of that has never run."""

from __future__ import annotations

import difflib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .._common import places
from .inventory import GLOBALS, Function, Inventory
from .pieces import Piece, from_instructions, from_source
from .tracing import Step

OLD, NEW = 0, 1
_CHILDREN = ("children", "named_children", "_modules", "cells", "name_cells", "_cells")


class _Code:
    """One function of one side."""

    def __init__(self, side: Any, which: int, function: Function) -> None:
        self.which = which
        self.function = function
        self.holders: set[str] = set()
        self._side = side
        self._steps: list[Step] | None = None
        self._pieces: list[Piece] | None = None

    @property
    def steps(self) -> list[Step]:
        if self._steps is None:
            self._steps = self._side.steps(self.function)
        return self._steps

    @property
    def pieces(self) -> list[Piece]:
        if self._pieces is None:
            function = self.function
            found = from_source(function.text, function.line, function.name)
            self._pieces = found or from_instructions(self.steps)
        return self._pieces

    @property
    def meanings(self) -> list[str]:
        return [piece.meaning for piece in self.pieces]

    @property
    def has_source(self) -> bool:
        return self.pieces[0].node is not None

    @property
    def is_unbound(self) -> bool:
        """Whether it is reached only as a global, or through its class, so with any `self`."""
        return all(holder.startswith(GLOBALS) for holder in self.holders)

    def forget_source(self) -> None:
        self._pieces = from_instructions(self.steps) or self.pieces

    def missed(self, pieces: list[Piece]) -> list[tuple[_Code, Piece]]:
        return [(self, piece) for piece in pieces if not piece.has_run(self.steps)]

    def unproven(self, changed: list[Piece]) -> list[tuple[_Code, Piece]]:
        """Those that never ran, or else where the effect of one that ran would show."""
        return self.missed(changed) or [
            each for piece in changed for each in self.missed(piece.arms) + self._dead_ends(piece)
        ]

    def _dead_ends(self, piece: Piece) -> list[tuple[_Code, Piece]]:
        """The uses of what it assigns, if none has run."""
        names, uses = set(piece.binds), []
        for later in self.pieces[self.pieces.index(piece) + 1 :]:
            if names & later.reads and later.binds is not piece.binds:
                if not later.has_run(self.steps):
                    uses.append((self, later))
                elif not later.binds:
                    return []
                names |= later.binds
        return uses


class Changes:
    """As of now. `unshared` has the holder and name of each tensor that the two run with apart."""

    def __init__(self, old: Any, new: Any, unshared: set[tuple[str, str]]) -> None:
        self._found: list[Inventory] = _inventories(old, new)
        self._codes: list[dict[Function, _Code]] = [{}, {}]
        for which, side in enumerate((old, new)):
            for (holder, _), functions in self._found[which].functions.items():
                for function in functions:
                    code = self._codes[which].setdefault(function, _Code(side, which, function))
                    code.holders.add(holder)
        self._pairs: set[tuple[_Code, _Code]] = set()
        self._edits: list[list[tuple[_Code, list[Piece]]]] = []  # Each on NEW's side, then OLD's.
        self._pair_functions()
        self._settings = self._other_settings() | unshared
        self._layers = self._other_layers() | {holder for holder, _ in unshared}
        self._defaults = [
            (code, name)
            for pair in self._pairs
            for name in _differing(*(self._defaults_of(code) for code in pair))
            for code in pair
        ]

    def __bool__(self) -> bool:
        return any((self._edits, self._settings, self._layers, self._defaults))

    def lines(self, which: int) -> set[tuple[str, int]]:
        """The changed lines of one side."""
        return {
            (code.function.path, piece.line)
            for edit in self._edits
            for code, pieces in edit
            for piece in pieces
            if code.which == which
        }

    def unreached(self) -> set[tuple[int, str, int]]:
        """The side, path and line of each. Of a line that both sides have, it names NEW's."""
        if not self:
            return set()
        found = [
            *(_first(code.unproven(pieces) for code, pieces in edit) for edit in self._edits),
            *(self._missed_readers(*key) for key in self._settings),
            *map(self._callers_of_idle, self._layers),
            *(self._missed_variables(*pair) for pair in self._pairs),
            *(
                [(code, code.pieces[0])]
                for code, name in self._defaults
                if code.which == NEW
                and self._defaults_of(code)[name] not in self._variables_of(code).get(name, ())
            ),
        ]
        return {(c.which, c.function.path, piece.line) for group in found for c, piece in group}

    def _defaults_of(self, code: _Code) -> dict[str, str]:
        return self._found[code.which].defaults.get(code.function, {})

    def _variables_of(self, code: _Code) -> dict[str, set[str]]:
        return self._found[code.which].variables.get(code.function, {})

    def _pair_functions(self) -> None:
        """By where the network has them, and those that have moved by their name."""
        by_name: dict[str, tuple[list[_Code], list[_Code]]] = defaultdict(lambda: ([], []))
        groups = {
            tuple(tuple(found.functions.get(key, ())) for found in self._found)
            for key in {**self._found[OLD].functions, **self._found[NEW].functions}
        }
        single: set[_Code] = set()
        for group in groups:
            old, new = ([self._codes[which][f] for f in group[which]] for which in (OLD, NEW))
            single.update(self._pair(old, new))
        single.difference_update(*self._pairs)
        for code in sorted(single, key=lambda code: code.function[:3]):
            others = self._codes[1 - code.which]
            twin = others.get(code.function) or next(
                (other for other in others.values() if other.meanings == code.meanings), None
            )
            if twin is None:
                by_name[code.function.name][code.which].append(code)
            else:
                self._pairs.add((code, twin) if code.which == OLD else (twin, code))
        for old, new in by_name.values():
            self._edits += [[(code, code.pieces)] for code in self._pair(old, new)]

    def _pair(self, old: list[_Code], new: list[_Code]) -> list[_Code]:
        """Pairs the most alike, and returns the rest."""
        for measure in (self._sameness, _likeness):
            scored = [(measure(*pair), pair) for pair in itertools.product(old, new)]
            for score, (before, after) in sorted(scored, key=lambda each: -each[0]):
                if score and before in old and after in new:
                    old = [code for code in old if code is not before]
                    new = [code for code in new if code is not after]
                    if measure is _likeness and (before, after) not in self._pairs:
                        self._compare(before, after)
                    self._pairs.add((before, after))
        return old + new

    def _sameness(self, old: _Code, new: _Code) -> float:
        """1 if it is plain without parsing that the two are one function."""
        before, after = old.function, new.function
        if self._found[OLD].python != self._found[NEW].python:
            return before[1:4] == after[1:4]
        return before[1:] == after[1:]

    def _compare(self, old: _Code, new: _Code) -> None:
        # Other code from the same text means that the file has changed since one was imported.
        is_stale = old.function[1:4] == new.function[1:4]
        if is_stale or not (old.has_source and new.has_source):
            old.forget_source()
            new.forget_source()
        matcher = difflib.SequenceMatcher(None, old.meanings, new.meanings, autojunk=False)
        self._edits += [
            [(new, new.pieces[new_begin:new_end]), (old, old.pieces[begin:end])]
            for tag, begin, end, new_begin, new_end in matcher.get_opcodes()
            if tag != "equal"
        ]

    def _other_settings(self) -> set[tuple[str, str]]:
        old, new = (found.settings for found in self._found)
        holders = {holder for holder, _ in old} & {holder for holder, _ in new} - {GLOBALS}
        return {key for key in old.keys() ^ new.keys() if key[0] in holders} | {
            key for key in old.keys() & new.keys() if _differing(old[key], new[key])
        }

    def _other_layers(self) -> set[str]:
        old, new = (found.layers for found in self._found)
        return (old.keys() ^ new.keys()) | {
            path
            for path in old.keys() & new.keys()
            if _differing(old[path].settings, new[path].settings)
        }

    def _readers(self, which: int, holder: str, name: str) -> Iterator[tuple[_Code, list[Piece]]]:
        written = re.sub(r"^_[^_]\w*?(?=__)", "", name)  # A private name lacks its class there.
        for code in self._codes[which].values():
            is_users = places.installed_package(code.function.path) is None
            spellings = {f".{written}", ".*"} if is_users else {f".{written}"}
            if holder == GLOBALS:
                spellings |= {name, "*"}
            elif holder in code.holders or code.is_unbound:
                spellings |= {f"self.{written}", "self.*"}
            if code.function.names & {name, "getattr", "globals", "eval"}:
                yield code, [piece for piece in code.pieces if piece.reads & spellings]

    def _missed_readers(self, holder: str, name: str) -> list[tuple[_Code, Piece]]:
        return _first(
            [each for c, pieces in self._readers(which, holder, name) for each in c.missed(pieces)]
            for which in (NEW, OLD)
        )

    def _callers_of_idle(self, path: str) -> list[tuple[_Code, Piece]]:
        """For a layer that differs and was never called, the lines that could call it."""
        for which in (NEW, OLD):
            layer = self._found[which].layers.get(path)
            if layer is not None and layer.site and not layer.was_called:
                holder, name = layer.site
                readers = [
                    r for each in (name, *_CHILDREN) for r in self._readers(which, holder, each)
                ]
                return [each for code, pieces in readers for each in code.missed(pieces)] or [
                    (code, piece)
                    for code, pieces in readers
                    for piece in pieces
                    if holder in code.holders or code.is_unbound
                ]
        return []

    def _missed_variables(self, old: _Code, new: _Code) -> list[tuple[_Code, Piece]]:
        """The reads of arguments and variables that held other constants on the two sides."""
        before, after = self._variables_of(old), self._variables_of(new)
        names = _differing(before, after)
        if places.installed_package(new.function.path) is not None:
            # A library's wrapper runs once more for each subclass, with other flags.
            names = {name for name in names if before[name].isdisjoint(after[name])}
        return new.missed([piece for piece in new.pieces if piece.reads & names]) if names else []


def _inventories(old: Any, new: Any) -> list[Inventory]:
    """Of an installed package that both use alike, only the layers' own files can matter."""
    before, after = old.installed_files(), new.installed_files()
    unlike = {package for package in {*before, *after} if before.get(package) != after.get(package)}
    files = {path for paths in before.values() for path in paths}
    return [side.inventory(files, unlike) for side in (old, new)]


def _differing(old: dict[str, Any], new: dict[str, Any]) -> set[str]:
    return {name for name in old.keys() & new.keys() if old[name] != new[name]}


def _likeness(old: _Code, new: _Code) -> float:
    return 1 + difflib.SequenceMatcher(None, old.meanings, new.meanings, autojunk=False).ratio()


def _first(groups: Iterator[list[tuple[_Code, Piece]]]) -> list[tuple[_Code, Piece]]:
    return next(filter(None, groups), [])
