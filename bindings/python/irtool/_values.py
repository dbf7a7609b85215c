"""The kinds of node, and the values that nodes take and give, as in `mindspore.rewrite`."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from enum import Enum
from typing import Any

from irtool._errors import EditError, require, require_each


class NodeType(Enum):
    """What a node stands for."""

    Unknown = 0
    CallCell = 1
    CallPrimitive = 2
    CallModule = 3
    CallFunction = 4
    CallMethod = 5
    Python = 6
    Input = 7
    Output = 8
    Tree = 9
    CellContainer = 10
    MathOps = 11
    ControlFlow = 12


class ValueType(Enum):
    """What a `ScopedValue` holds."""

    ConstantValue = 0
    TupleValue = 20
    ListValue = 21
    DictValue = 22
    NamingValue = 40
    CustomObjValue = 41
    UnsupportedValue = 50


class ScopedValue:
    """An argument or a target: a name such as `x` or `self.weight`, a constant, or an object."""

    def __init__(self, arg_type: ValueType, scope: str = "", value: Any = None) -> None:
        require("arg_type", arg_type, ValueType)
        require("scope", scope, str)
        self.type = arg_type
        self.scope = scope
        self.value = value

    @classmethod
    def create_naming_value(cls, name: str, scope: str = "") -> ScopedValue:
        """The variable `name`, or the attribute `scope.name`."""
        require("name", name, str)
        return cls(ValueType.NamingValue, scope, name)

    @classmethod
    def create_variable_value(cls, value: Any) -> ScopedValue:
        """A constant, a tuple, list or dict of values, or any object, such as a tensor."""
        create = cls.create_variable_value
        if isinstance(value, ScopedValue):
            return value
        if value is None or isinstance(value, (int, float, str)):
            return cls(ValueType.ConstantValue, "", value)
        if isinstance(value, tuple):
            return cls(ValueType.TupleValue, "", tuple(map(create, value)))
        if isinstance(value, list):
            return cls(ValueType.ListValue, "", list(map(create, value)))
        if isinstance(value, dict):
            return cls(ValueType.DictValue, "", {create(k): create(v) for k, v in value.items()})
        return cls(ValueType.CustomObjValue, "", value)

    @staticmethod
    def create_name_values(
        names: Sequence[str], scopes: Sequence[str] | None = None
    ) -> list[ScopedValue]:
        """A naming value for each name."""
        require_each("names", names, str)
        scopes = [""] * len(names) if scopes is None else scopes
        require_each("scopes", scopes, str)
        if len(names) != len(scopes):
            raise EditError(f"there are {len(names)} names and {len(scopes)} scopes")
        return list(map(ScopedValue.create_naming_value, names, scopes))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ScopedValue) or (self.type, self.scope) != (
            other.type,
            other.scope,
        ):
            return False
        if self.type is ValueType.CustomObjValue:
            return self.value is other.value
        return bool(self.value == other.value)

    def __hash__(self) -> int:
        is_plain = self.type in (ValueType.ConstantValue, ValueType.NamingValue)
        return hash((self.type, self.scope, self.value if is_plain else None))

    def __repr__(self) -> str:
        return f"{self.scope}.{self.value}" if self.scope else str(self.value)


def as_value(value: ScopedValue | str) -> ScopedValue:
    """A string is the name of a variable."""
    return value if isinstance(value, ScopedValue) else read_operand(0, value)


def read_operand(form: int, text: str) -> ScopedValue:
    """Reads the core's `Operand`, whose forms are a name, a literal and any other text."""
    if form == 0:
        scope, _, name = text.rpartition(".")
        return ScopedValue.create_naming_value(name, scope)
    if form == 1:
        try:
            return ScopedValue.create_variable_value(ast.literal_eval(f"({text})"))
        except ValueError:
            pass
    return ScopedValue(ValueType.UnsupportedValue, "", text)
