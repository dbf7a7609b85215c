"""Follows attention backwards: from the product with the values to that of queries and keys."""

from __future__ import annotations

import ast
import copy
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from irtool import Function
from irtool.transforms._attention.spellings import Kind, Side, Spellings, Step

_ABOUT_TYPE = {"dtype", "device", "new_full", "new_zeros", "new_ones", "new_empty", "new_tensor"}
_ABOUT_SHAPE = {"shape", "size", "ndim", "dim"}
_DEEPEST_CALL = 3
USED = "its weights are returned, or used other than in one matrix product with the values"


class Unfusable(Exception):
    """Says why."""


@dataclass
class Trail:
    """All that lies between the two products."""

    steps: dict[Any, Step] = field(default_factory=dict)  # By node.
    reads: set[ast.AST] = field(default_factory=set)  # The names through which the value passes.
    bindings: dict[Any, bool] = field(default_factory=dict)  # Whether each holds weights.
    transposed: set[Any] = field(default_factory=set)  # The bindings of transposed weights.
    needs: set[str] = field(default_factory=set)  # "type" or "shape", if other code looks at that.
    rank: int = 0  # Of the weights, if it is known.

    def of(self, *kinds: Kind) -> list[Step]:
        """In the order in which they run."""
        return sorted(
            (s for s in self.steps.values() if s.kind in kinds), key=lambda s: order(s.node)
        )

    def copy(self) -> Trail:
        return Trail(*map(copy.copy, vars(self).values()))


@dataclass
class Attention:
    trail: Trail
    product: ast.expr
    weights: ast.expr
    value: Side
    is_transposed: bool  # The result is, as in `v @ weights.mT`.
    layout: str  # What then puts the result's dimensions in order.


def order(node: Any) -> tuple[int, int, int, int]:
    return node.end_lineno, node.end_col_offset, -node.lineno, -node.col_offset


def ancestors(function: Function, node: ast.AST) -> Iterator[ast.AST]:
    """From the node itself, outwards."""
    current: ast.AST | None = node
    while current is not None:
        yield current
        current = function.parent(current)


def statement_of(function: Function, node: ast.AST) -> ast.stmt:
    return next(each for each in ancestors(function, node) if isinstance(each, ast.stmt))


def arms_of(function: Function, node: ast.AST) -> dict[ast.AST, bool]:
    """For each compound statement or ternary around the node, whether it is in the main body."""
    arms = {}
    for child, outer in zip(
        *(itertools.islice(ancestors(function, node), i, None) for i in (0, 1))
    ):
        body: Any = getattr(outer, "body", None)
        if (
            body is not None
            or isinstance(outer, (ast.BoolOp, ast.comprehension))
            or hasattr(outer, "generators")
        ):
            arms[outer] = child is body or (isinstance(body, list) and child in body)
    return arms


def are_exclusive(function: Function, one: ast.AST, other: ast.AST) -> bool:
    mine, theirs = arms_of(function, one), arms_of(function, other)
    branches = (each for each in mine if isinstance(each, (ast.If, ast.IfExp)) and each in theirs)
    return any(mine[each] != theirs[each] for each in branches)


class Finder:
    def __init__(self, function: Function, start: ast.arg | None = None, depth: int = 0) -> None:
        """With `start`, the scores come from that parameter and not from a product."""
        self._function = function
        self.spellings = Spellings(function)
        self._start = start
        self._depth = depth

    def softmaxes(self) -> list[ast.Call]:
        """Those whose input comes from a matrix product of this function, however indirectly."""
        calls = (node for node in ast.walk(self._function.syntax) if isinstance(node, ast.Call))
        found = [(call, self.spellings.operation(call)) for call in calls]
        return sorted(
            (
                c
                for c, each in found
                if each and each.name == "softmax" and self._has_product(c, set())
            ),
            key=order,
        )

    def attention_at(self, softmax: ast.Call) -> Attention:
        """Raises Unfusable."""
        nodes, reason = ast.walk(self._function.syntax), USED
        for product in (each for node in nodes for each in self.spellings.products(node)):
            for is_right, weights in zip((False, True), product.sides):
                trail = Trail(rank=product.rank)
                fits = self._back_to_softmax(weights.node, trail, weights.is_transposed != is_right)
                if softmax not in trail.steps:
                    continue
                if weights.layout or not fits:
                    reason = "its weights reach the product in a form that the fused call lacks"
                    continue
                for each in trail.of(Kind.SOFTMAX):
                    trail = self._back_to_product(each.inner[0], trail)
                self._require_no_other_use(trail)
                value = product.sides[not is_right].flipped(is_right)
                return Attention(
                    trail, product.node, weights.node, value, is_right, product.operand
                )
        raise Unfusable(reason)

    def _has_product(self, node: ast.AST, seen: set[ast.AST]) -> bool:
        for inner in (each for each in ast.walk(node) if each not in seen):
            seen.add(inner)
            found = self.spellings.operation(inner)
            if found is not None and found.name in ("matmul", "einsum", "baddbmm"):
                return True
            for binding in self._function.providers(inner) if isinstance(inner, ast.Name) else ():
                statement = self._function.parent(binding)
                is_start = binding is self._start
                if is_start or (
                    statement and self._value(binding) and self._has_product(statement, seen)
                ):
                    return True
        return False

    def _value(self, binding: ast.AST) -> Any:
        """What gives a variable its value: an expression, or an augmented assignment."""
        statement = self._function.parent(binding)
        if isinstance(statement, ast.AugAssign):
            return statement
        is_single = (
            isinstance(statement, ast.AnnAssign) or len(getattr(statement, "targets", ())) == 1
        )
        return getattr(statement, "value", None) if is_single else None

    def _new_bindings(self, name: ast.Name, trail: Trail, are_weights: bool) -> list[Any]:
        trail.reads.add(name)
        found = self._function.providers(name)
        new = [each for each in found if each not in trail.bindings]
        trail.bindings.update(dict.fromkeys(new, are_weights))
        return new if found else [self._function.syntax]

    def _back_to_softmax(self, node: Any, trail: Trail, is_transposed: bool) -> bool:
        """Whether every path leads to a softmax, whose result has a row for each query."""
        if isinstance(node, ast.Name):
            bindings = self._new_bindings(node, trail, True)
            trail.transposed.update(bindings if is_transposed else ())
            return all(
                self._back_to_softmax(self._value(each), trail, is_transposed) for each in bindings
            ) and all(
                (each in trail.transposed) == is_transposed
                for each in self._function.providers(node)
            )
        step = self.spellings.of_weights(node, trail.rank)
        if step is None:
            return False
        trail.steps[node] = step
        if step.kind is Kind.SOFTMAX:
            return not is_transposed
        is_transposed ^= step.kind is Kind.TRANSPOSE
        fits = self._back_to_softmax(step.inner[0], trail, is_transposed)
        return fits and not (is_transposed and step.kind is Kind.DROPOUT)

    def _back_to_product(self, node: Any, trail: Trail) -> Trail:
        if isinstance(node, ast.Name):
            for binding in self._new_bindings(node, trail, False):
                if binding is not self._start:
                    trail = self._back_to_product(
                        self._value(binding) or binding_fault(node), trail
                    )
            return trail
        for product in () if self._start else self.spellings.products(node):
            if not product.operand:
                trail.steps[node] = product
                return trail
        fault = Unfusable(
            f"the step at {self._function.place(node)} may do more than scale, shift or mask"
        )
        for step in self.spellings.of_scores(node):
            if not self._has_product(step.inner[0], set()):
                continue
            attempt = trail.copy()
            attempt.steps[node] = step
            if step.kind is Kind.CALL and not self._only_adds(step, attempt):
                continue
            try:
                for inner in step.inner:
                    attempt = self._back_to_product(inner, attempt)
                return attempt
            except Unfusable as error:
                fault = error
        raise fault

    def _parameter_for(self, call: Any, argument: ast.AST) -> tuple[Function, ast.arg] | None:
        is_call = isinstance(call, ast.Call) and argument in call.args
        called = self._function.called(call) if is_call and self._depth < _DEEPEST_CALL else None
        if called is None or any(isinstance(each, ast.Starred) for each in call.args):
            return None
        callee = self._function.value_of(call.func)
        is_bound = hasattr(callee, "__self__") or hasattr(callee, "training")
        parameters = [*called.syntax.args.posonlyargs, *called.syntax.args.args]
        index = call.args.index(argument) + is_bound
        return (called, parameters[index]) if index < len(parameters) else None

    def _only_adds(self, step: Step, trail: Trail) -> bool:
        found = self._parameter_for(step.node, step.inner[0])
        if found is None:
            return False
        called, parameter = found
        finder, inner = Finder(called, parameter, self._depth + 1), Trail()
        returns = [node for node in ast.walk(called.syntax) if isinstance(node, ast.Return)]
        try:
            for each in returns:
                inner = finder._back_to_product(each.value or each, inner)
            finder._require_no_other_use(inner)
        except Unfusable:
            return False
        steps = inner.steps.values()
        if any(isinstance(s.node, ast.AugAssign) or self.spellings.writes(s.node) for s in steps):
            return False
        trail.needs |= inner.needs | ({"reshape", "shape"} if inner.of(Kind.RESHAPE) else set())
        return bool(returns) and not inner.of(Kind.SCALE, Kind.FILL, Kind.CENTRE)

    def _needs_of(self, name: Any) -> set[str] | None:
        """What a use takes from a tensor, unless that is its values."""
        outer = self._function.parent(name)
        if isinstance(outer, ast.Attribute):
            is_about = outer.attr in _ABOUT_TYPE or outer.attr in _ABOUT_SHAPE
            return {"type" if outer.attr in _ABOUT_TYPE else "shape"} if is_about else None
        if isinstance(outer, ast.Call) and getattr(outer.func, "attr", "") in ("type_as", "to"):
            return {"type"}
        found = self._parameter_for(outer, name)
        if found is None:
            return None
        finder = Finder(found[0], depth=self._depth + 1)
        needs = [finder._needs_of(each) for each in found[0].users(found[1])]
        return None if None in needs else {"type"}.union(*filter(None, needs))

    def _require_no_other_use(self, trail: Trail) -> None:
        function = self._function
        dropped = {each for step in trail.of(Kind.CENTRE) for each in ast.walk(step.operand)}
        for binding, are_weights in trail.bindings.items():
            takers = []
            for user in (each for each in function.users(binding) if each not in dropped):
                if user in trail.reads:
                    takers.append(user)
                elif binding in trail.transposed:
                    raise Unfusable(USED)
                elif (needs := self._needs_of(user)) is not None:
                    trail.needs |= needs
                elif are_weights:
                    raise Unfusable(USED)
                else:
                    self._take_in_place(user, trail)
            # A step must not run and then be passed over.
            for first, second in itertools.combinations(sorted(takers, key=order), 2):
                statement = statement_of(function, first)
                targets = getattr(statement, "targets", [getattr(statement, "target", None)])
                goes_on = [getattr(each, "id", None) for each in targets] == [
                    getattr(first, "id", "")
                ]
                goes_on = goes_on and statement is not statement_of(function, second)
                if not goes_on and not are_exclusive(function, first, second):
                    raise Unfusable(f"its scores are used twice, at {function.place(second)}")

    def _take_in_place(self, user: Any, trail: Trail) -> None:
        """`scores.masked_fill_(...)`, as a statement of its own."""
        function = self._function
        call = function.parent(function.parent(user) or user)
        is_alone = call is not None and isinstance(function.parent(call), ast.Expr)
        steps = self.spellings.of_scores(call) if is_alone and self.spellings.writes(call) else []
        later = (each for each in trail.reads if order(each) > order(user))
        is_seen = any(getattr(each, "id", None) == getattr(user, "id", "") for each in later)
        copied = any(  # Then only some of what follows would have the change.
            order(each) < order(user)
            and set(function.providers(each)) & set(function.providers(user))
            and not are_exclusive(function, each, user)
            and getattr(getattr(statement_of(function, each), "targets", [each])[0], "id", "")
            != user.id
            for each in trail.reads
            if isinstance(each, ast.Name)
        )
        if (
            not steps
            or steps[0].kind is Kind.CALL
            or steps[0].inner != (user,)
            or not is_seen
            or copied
        ):
            raise Unfusable(f"its scores are also used at {function.place(user)}")
        trail.steps[call] = steps[0]


def binding_fault(name: ast.Name) -> Any:
    raise Unfusable(f"`{name.id}` may hold something other than a product of this function")
