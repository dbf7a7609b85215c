"""The ways in which people write each step of attention, in PyTorch and MindSpore."""

from __future__ import annotations

import ast
import contextlib
import math
import operator
import sys
from enum import Enum, auto
from typing import Any, NamedTuple

from irtool import Function
from irtool.transforms._attention import einsums
from irtool.transforms._layers import has_hooks

_SIGNS = {ast.MatMult: "matmul", ast.Mult: "mul", ast.Div: "div", ast.Add: "add", ast.Sub: "sub"}
_SAME = {
    **dict.fromkeys(("bmm", "mm", "batchmatmul"), "matmul"),
    **dict.fromkeys(("divide", "true_divide", "realdiv"), "div"),
    **dict.fromkeys(("float", "to", "type", "type_as", "astype", "contiguous"), "cast"),
    **{"multiply": "mul", "subtract": "sub", "view": "reshape", "maskedfill": "masked_fill"},
    **{"swapaxes": "transpose", "permute": "transpose"},
}
_ARITHMETIC = {"mul": "*", "div": "/", "add": "+", "sub": "-"}
_FOLDED = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Pow: math.pow}
_LOW_ENOUGH = -1e4  # A score that is filled with this gets no weight.


class Kind(Enum):
    PRODUCT = auto()
    SCALE = auto()
    ADD = auto()
    FILL = auto()
    RESHAPE = auto()
    CALL = auto()  # Of a function that only adds to the scores.
    EITHER = auto()  # `a if test else b`
    CAST = auto()
    CENTRE = auto()  # Takes the largest score from each row, which a softmax does anyway.
    SOFTMAX = auto()
    TRANSPOSE = auto()  # Of the weights.
    DROPOUT = auto()


class Side(NamedTuple):
    """An operand of a matrix product."""

    node: ast.expr
    is_transposed: bool = False
    layout: str = ""  # The method calls that first put its dimensions in order.

    def flipped(self, is_wanted: bool) -> Side:
        return self._replace(is_transposed=self.is_transposed != is_wanted)


class Step(NamedTuple):
    kind: Kind
    node: Any  # An expression, or an augmented assignment.
    inner: tuple[ast.expr, ...] = ()  # What it gets the scores or the weights from.
    # A node; for a softmax, the dimension; for a dropout, text; for a product, its result's layout.
    operand: Any = None
    sign: str = ""  # Its operator. A fill has "~" if it keeps what the mask marks.
    filling: float = -math.inf
    sides: tuple[Side, ...] = ()
    rank: int = 0  # Of a product's operands, if the call allows only one.


class Operation(NamedTuple):
    name: str
    arguments: list[ast.expr]  # A method's receiver comes first.
    keywords: dict[str, ast.expr]
    held: Any = None  # The layer or operator that is called.

    def argument(self, index: int, *names: str) -> ast.expr | None:
        given = [self.keywords[name] for name in names if name in self.keywords]
        return next(iter(self.arguments[index : index + 1] + given), None)


def _is_frameworks(value: Any) -> bool:
    module = value.__name__ if type(value) is type(ast) else getattr(value, "__module__", None)
    return str(module).partition(".")[0] in ("torch", "mindspore")


def _rearrange() -> Any:
    return getattr(sys.modules.get("einops"), "rearrange", None)


class Spellings:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._operations: dict[Any, Operation | None] = {}

    def operation(self, node: Any) -> Operation | None:
        if node not in self._operations:
            self._operations[node] = self._read(node)
        return self._operations[node]

    def _read(self, node: Any) -> Operation | None:
        if isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in _SIGNS:
            is_binary = isinstance(node, ast.BinOp)
            fields = ("left", "right") if is_binary else ("target", "value")
            return Operation(_SIGNS[type(node.op)], [getattr(node, each) for each in fields], {})
        if not isinstance(node, ast.Call) or any(not each.arg for each in node.keywords):
            return None
        arguments, held = list(node.args), None
        callee = self._callee(node.func)
        if callee is None and isinstance(node.func, ast.Attribute):
            owner = self._function.value_of(node.func.value)
            if owner is not None and not hasattr(owner, "shape"):
                return None
            name, arguments = node.func.attr, [node.func.value, *arguments]
        elif hasattr(callee, "training") or hasattr(callee, "init_attrs"):
            held, name = callee, self._class_name(callee)
        else:
            is_known = _is_frameworks(callee) or callee is _rearrange()
            name = getattr(callee, "__name__", "") if is_known else ""
        name = name.lower().removesuffix("_").removesuffix("_ext")
        keywords = {str(each.arg): each.value for each in node.keywords}
        return Operation(_SAME.get(name, name), arguments, keywords, held) if arguments else None

    @staticmethod
    def _class_name(held: Any) -> str:
        """That of the framework's class whose code it runs."""
        if hasattr(held, "training") and has_hooks(held):
            return ""
        names = ("forward", "construct", "__call__")
        cls = next(each for each in type(held).__mro__ if any(n in vars(each) for n in names))
        cls = type(held) if _is_frameworks(type(held)) else cls
        return cls.__name__ if _is_frameworks(cls) else ""

    def _callee(self, node: ast.expr) -> Any:
        """Also a layer or operator that the function builds on the spot, from constants."""
        built = self.assigned(node)
        if not isinstance(built, ast.Call):
            return self._function.value_of(node)
        cls = self._function.value_of(built.func)
        positional = [self.constant(each) for each in built.args]
        named = {str(each.arg): self.constant(each.value) for each in built.keywords}
        is_known = isinstance(cls, type) and _is_frameworks(cls)
        is_wanted = is_known and cls.__name__.lower() in (*_SAME, *_ARITHMETIC, "matmul", "softmax")
        return (
            cls(*positional, **named)
            if is_wanted and None not in (*positional, *named.values())
            else None
        )

    def assigned(self, node: ast.expr) -> ast.expr:
        """The expression that a variable surely got; or else the node itself."""
        found = self._function.providers(node) if isinstance(node, ast.Name) else []
        statement = self._function.parent(found[0]) if len(found) == 1 else None
        return statement.value if isinstance(statement, ast.Assign) else node

    def constant(self, node: ast.expr | None) -> Any:
        if node is None:
            return None
        node = self.assigned(node)
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.JoinedStr) and len(node.values) == 1:
            return self.constant(node.values[0])
        if isinstance(node, (ast.Tuple, ast.List)):
            return tuple(map(self.constant, node.elts))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            value = self.constant(node.operand)
            return -value if isinstance(value, (int, float)) else None
        if isinstance(node, ast.BinOp) and type(node.op) in _FOLDED:
            sides = [self.constant(each) for each in (node.left, node.right)]
            with contextlib.suppress(TypeError, ValueError, OverflowError):
                return _FOLDED[type(node.op)](*map(float, sides))
            return None
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "float" and node.args:
            value = self.constant(node.args[0])
            return None if value is None else float(value)
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Call):
            is_limit = getattr(self._function.value_of(node.value.func), "__name__", "") == "finfo"
            return {"min": -6e4, "max": 6e4}.get(node.attr) if is_limit else None
        value = self._function.value_of(node)
        return value if isinstance(value, (int, float)) else None

    def side(self, node: ast.expr, is_transposed: bool = False, rank: int = 0) -> Side:
        """Looks through an exchange of the last two dimensions."""
        if isinstance(node, ast.Attribute) and node.attr == "mT":
            return Side(node.value, not is_transposed)
        found = self.operation(node)
        if found is not None and found.name == "rearrange":
            pattern = str(self.constant(found.argument(1, "pattern")))
            if einsums.is_transposition(pattern):
                return Side(found.arguments[0], not is_transposed)
        if found is None or found.name != "transpose" or found.keywords:
            return Side(node, is_transposed)
        order = [self.constant(each) for each in found.arguments[1:]]
        is_whole = len(order) > 2 or (len(order) == 1 and isinstance(order[0], tuple))
        order = list(order[0]) if is_whole and len(order) == 1 else order
        last = len(order) - 1
        if not is_whole:
            order = [each - rank if each in range(rank) else each for each in order]
        wanted = [[*range(last - 1), last, last - 1]] if is_whole else [[-1, -2], [-2, -1]]
        return (
            Side(found.arguments[0], not is_transposed)
            if order in wanted
            else Side(node, is_transposed)
        )

    def products(self, node: Any) -> list[Step]:
        """The ways to read it as a matrix product. An `einsum` may have several."""
        found = self.operation(node)
        if found is None or found.keywords or isinstance(node, ast.AugAssign):
            return []
        if found.name == "matmul" and len(found.arguments) == 2:
            flags = [bool(getattr(found.held, f"transpose_{each}", False)) for each in "ab"]
            callee = self._function.value_of(node.func) if isinstance(node, ast.Call) else None
            rank = 3 * (callee is getattr(sys.modules.get("torch"), "bmm", ...))
            sides = tuple(map(self.side, found.arguments, flags, (rank, rank)))
            return [Step(Kind.PRODUCT, node, operand="", sides=sides, rank=rank)]
        equation, *given = found.arguments
        given = getattr(given[0], "elts", []) if len(given) == 1 else given
        if found.name != "einsum" or len(given) != 2:
            return []
        steps = []
        for operands, result in einsums.readings(str(self.constant(equation))):
            sides = tuple(
                Side(given[index], is_transposed, layout)
                if layout
                else self.side(given[index], is_transposed)
                for index, is_transposed, layout in operands
            )
            steps.append(Step(Kind.PRODUCT, node, operand=result, sides=sides))
        return steps

    def of_weights(self, node: Any, rank: int) -> Step | None:
        """A step from the softmax on."""
        if (side := self.side(node, rank=rank)).is_transposed:
            return Step(Kind.TRANSPOSE, node, (side.node,))
        found = self.operation(node)
        if found is None or isinstance(node, ast.AugAssign):
            return None
        inner = (found.arguments[0],)
        if found.name == "cast":
            return Step(Kind.CAST, node, inner)
        if found.name == "softmax":
            return Step(Kind.SOFTMAX, node, inner, self._dimension(found))
        if found.name in ("dropout", "identity") and hasattr(found.held, "training"):
            return Step(Kind.DROPOUT, node, inner, node.func)
        if found.name == "dropout" and found.held is None:
            return Step(
                Kind.DROPOUT, node, inner, (found.argument(1, "p"), found.argument(2, "training"))
            )
        return None

    def _dimension(self, found: Operation) -> Any:
        if found.held is None:
            given = found.argument(1, "dim", "axis")
            is_mindspore = hasattr(self._function.layer, "construct")
            return -1 if given is None and is_mindspore else self.constant(given)
        held = getattr(found.held, "softmax", found.held)  # MindSpore's layer has an operator.
        axis = getattr(held, "axis", getattr(held, "dim", None))
        return axis[0] if isinstance(axis, (tuple, list)) and len(axis) == 1 else axis

    def of_scores(self, node: Any) -> list[Step]:
        """The steps before the softmax that it may be, by which operand has the scores."""
        if isinstance(node, ast.IfExp):
            return [Step(Kind.EITHER, node, (node.body, node.orelse))]
        found = self.operation(node)
        if found is None or found.name not in (
            *_ARITHMETIC,
            "cast",
            "reshape",
            "masked_fill",
            "where",
        ):
            arguments = node.args if isinstance(node, ast.Call) else []
            return [Step(Kind.CALL, node, (each,)) for each in arguments]
        first, *others = found.arguments
        if found.name in ("cast", "reshape"):
            return [Step(Kind[found.name.upper()], node, (first,))]
        if found.name in _ARITHMETIC:
            if len(others) != 1 or found.keywords:
                return []
            if found.name == "sub" and self._is_largest_of(first, others[0]):
                return [Step(Kind.CENTRE, node, (first,), others[0])]
            kind, sign = (
                Kind.ADD if found.name in ("add", "sub") else Kind.SCALE,
                _ARITHMETIC[found.name],
            )
            steps = [Step(kind, node, (first,), others[0], sign)]
            commutes = (
                sign in "+*" and not isinstance(node, ast.AugAssign) and not self.writes(node)
            )
            return [*steps, Step(kind, node, (others[0],), first, sign)] if commutes else steps
        if found.name == "masked_fill":
            return self._fill(
                node, first, found.argument(1, "mask"), found.argument(2, "value"), ""
            )
        if len(others) != 2 or self._function.value_of(node.func) is None:
            return []
        return self._fill(node, others[0], first, others[1], "~") + self._fill(
            node, others[1], first, others[0], ""
        )

    def _is_largest_of(self, scores: ast.expr, node: Any) -> bool:
        """`scores.amax(-1, keepdim=True)`, or the values of `max`."""
        found = self.operation(node)
        if found is not None and found.name == "detach":
            return self._is_largest_of(scores, found.arguments[0])
        name = "amax"
        is_first = isinstance(node, ast.Subscript) and self.constant(node.slice) == 0
        if is_first or getattr(node, "attr", "") == "values":
            found, name = self.operation(node.value), "max"
        return (
            found is not None
            and found.name == name
            and isinstance(scores, ast.Name)
            and ast.unparse(found.arguments[0]) in (scores.id, f"{scores.id}.detach()")
            and self.constant(found.argument(1, "dim", "axis")) == -1
            and self.constant(found.argument(2, "keepdim", "keepdims")) is True
        )

    def _fill(self, node: Any, scores: ast.expr, mask: Any, filling: Any, sign: str) -> list[Step]:
        value = self.constant(filling)
        if mask is None or not isinstance(value, (int, float)) or not value <= _LOW_ENOUGH:
            return []
        return [Step(Kind.FILL, node, (scores,), mask, sign, value)]

    @staticmethod
    def writes(node: Any) -> bool:
        """Whether it is a method that changes its receiver."""
        name = getattr(getattr(node, "func", None), "attr", "")
        return name.endswith("_") and not name.endswith("__")
