"""Records which instructions of a model's code run."""

from __future__ import annotations

import dis
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FrameType
from typing import Any, Callable, NamedTuple

_CALLS = ("forward", "construct", "__call__", "_call_impl")
_MAX_VALUES = 64  # For one variable.


class Step(NamedTuple):
    """One instruction."""

    line: int
    span: tuple[tuple[int, int], tuple[int, int]] | None  # Known from Python 3.11 on.
    starts_line: bool
    operation: str
    operand: str
    ran: bool


class Record:
    """What one function did."""

    def __init__(self, code: CodeType, names: dict[str, Any]) -> None:
        self.code = code
        self.globals = names
        self.only_built = True  # It has not run in a call of the network.
        self.offsets: set[int] = set()
        self.variables: dict[str, set[str]] = defaultdict(set)  # The plain values that each had.

    def note_variables(self, frame: FrameType) -> None:
        for name, value in frame.f_locals.items():
            if is_plain(value) and len(self.variables[name]) < _MAX_VALUES:
                self.variables[name].add(repr(value))

    def on_event(self, frame: FrameType, event: str, _: Any) -> Any:
        if event == "opcode":
            self.offsets.add(frame.f_lasti)
        elif event == "return":
            self.note_variables(frame)
        return self.on_event


def is_plain(value: Any) -> bool:
    """Whether it is a constant whose `repr` says all about it."""
    if type(value) is tuple:
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, complex, str, bytes)


def codes_in(code: CodeType) -> list[CodeType]:
    """The code object and all that are nested in it."""
    codes = [code]
    for each in codes:
        codes.extend(constant for constant in each.co_consts if isinstance(constant, CodeType))
    return codes


def operand_of(instruction: dis.Instruction) -> str:
    """The name, constant or operator, whatever its place in the function's tables."""
    value = instruction.argval
    if instruction.opcode in dis.hasjrel + dis.hasjabs or isinstance(value, CodeType):
        return ""
    return repr(value) if instruction.opcode in dis.hasconst else str(value)


@contextmanager
def _traced(on_call: Callable[[FrameType, str, Any], Any]) -> Iterator[None]:
    previous = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 sends none unless a frame has asked.
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(previous)


def watching(lines: set[tuple[str, int]], note: Callable[[tuple[str, int]], object]) -> Any:
    """Notes each of these lines when this thread runs it."""
    files = {path for path, _ in lines}

    def on_event(frame: FrameType, event: str, _: Any) -> Any:
        place = frame.f_code.co_filename, frame.f_lineno
        if event == "line" and place in lines:
            note(place)
        return on_event if place[0] in files else None

    return _traced(on_event)


class Coverage:
    """What has run so far."""

    def __init__(self) -> None:
        self.records: dict[int, Record] = {}  # By the id of the code, as equal code can be two.
        self.called: set[int] = set()  # The ids of the layers.

    def recording(self, wanted: Callable[[str], bool], is_building: bool = False) -> Any:
        """Adds what this thread runs in the wanted files."""
        known: dict[str, bool] = {}

        def on_call(frame: FrameType, _event: str, _: Any) -> Any:
            code = frame.f_code
            if code.co_filename not in known:
                known[code.co_filename] = wanted(code.co_filename)
            is_wanted = known[code.co_filename]
            if not is_building and (is_wanted or code.co_name in _CALLS):
                self.called.add(id(frame.f_locals.get("self")))
            if not is_wanted:
                return None
            if id(code) not in self.records:
                self.records[id(code)] = Record(code, frame.f_globals)
            record = self.records[id(code)]
            record.only_built &= is_building
            record.note_variables(frame)
            frame.f_trace = record.on_event  # Python 3.13 needs it before the next line.
            frame.f_trace_opcodes = True
            return record.on_event

        return _traced(on_call)

    def steps(self, copies: list[CodeType]) -> list[Step]:
        """Of a function and what is nested in it. `copies` were compiled from the same text."""
        steps = []
        for codes in zip(*map(codes_in, copies)):
            records = [self.records[id(code)] for code in codes if id(code) in self.records]
            offsets = {offset for record in records for offset in record.offsets}
            starts = dict(dis.findlinestarts(codes[0]))
            line, prefix_ran = codes[0].co_firstlineno, False
            for each in dis.get_instructions(codes[0]):
                line = starts.get(each.offset) or line
                ran = prefix_ran or each.offset in offsets
                prefix_ran = ran and each.opname == "EXTENDED_ARG"
                at: Any = getattr(each, "positions", None) or (None,)
                span = None if None in at else ((at[0], at[2]), (at[1], at[3]))
                is_first = each.offset in starts
                steps.append(Step(line, span, is_first, each.opname, operand_of(each), ran))
        return steps
