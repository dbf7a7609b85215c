"""The statements that take the place of one attention's.

Each step gives its part to the fused call: directly where that can wait, and else through a new
variable. Steps that add to the scores may also stay as they are, and add to zeros instead.
"""

from __future__ import annotations

import ast
import itertools
import math
from collections import defaultdict
from typing import Any

from irtool import Function
from irtool.transforms._attention.finding import (
    Attention,
    Unfusable,
    ancestors,
    are_exclusive,
    arms_of,
    order,
    statement_of,
)
from irtool.transforms._attention.spellings import Kind, Side, Spellings, Step
from irtool.transforms._attention.values import is_causal_mask, is_number

_WIDEST = 100
_TAKE_ANY_LAYOUT = (
    "swapaxes",
    "transpose",
    "permute",
    "reshape",
    "flatten",
    "contiguous",
    "rearrange",
)
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript, ast.Constant)


def _atom(text: str) -> str:
    is_whole = isinstance(ast.parse(f"({text})", mode="eval").body, _ATOMS)
    return text if is_whole else f"({text})"


class Writer:
    def __init__(
        self, function: Function, spellings: Spellings, attention: Attention, parts: Any
    ) -> None:
        self._function, self._spellings, self._parts = function, spellings, parts
        self._attention, self._trail = attention, attention.trail
        self._is_torch = hasattr(parts.nn, "Module")
        self._last = statement_of(function, attention.product)
        self._sources = self._trail.of(Kind.PRODUCT)
        self._names = {n.id for n in ast.walk(function.syntax) if isinstance(n, ast.Name)}
        self._names |= {n.arg for n in ast.walk(function.syntax) if isinstance(n, ast.arg)}
        self._before: dict[ast.stmt, list[str]] = defaultdict(list)
        owners = [*self._trail.steps, *self._trail.bindings]
        self._statements = {statement_of(function, each) for each in owners} - {self._last}
        self._seed = ""

    def changes(self) -> dict[ast.stmt, list[str]]:
        """Raises Unfusable."""
        self._check()
        trail, adds = self._trail, self._trail.of(Kind.ADD)
        last_scale = [order(step.node) for step in trail.of(Kind.SCALE)][-1:]
        keeps_steps = bool(
            trail.needs
            or trail.of(Kind.RESHAPE, Kind.CALL, Kind.EITHER)
            or len(adds) > 1
            or any(not self._can_wait(s.operand) or [order(s.node)] < last_scale for s in adds)
        )
        query, key = self._operands(keeps_steps)
        settings = {"scale": self._scale(), **self._mask(), **self._dropout()}
        is_reshaped = "reshape" in trail.needs or bool(trail.of(Kind.RESHAPE))
        if keeps_steps and (is_reshaped or "shape" in trail.needs):
            self._seed = f"{self._function.spell(self._parts.zero_scores)}({query}, {key})"
            # A helper's `view` needs the strides that a product has.
            self._seed += ".contiguous()" * (self._is_torch and "reshape" in trail.needs)
        elif keeps_steps:
            self._seed = f"{_atom(query)}.new_zeros(())"
        if keeps_steps:
            settings["bias"] = self._remains(self._attention.weights)
        elif adds:
            bias = self._text(adds[0].operand)
            settings["bias"] = bias if adds[0].sign == "+" else f"-{_atom(bias)}"
        dimension = trail.of(Kind.SOFTMAX)[0].operand
        settings.update({"dim": str(dimension)} if dimension != -1 else {})
        settings.update({"is_reshaped": "True"} if is_reshaped else {})

        changes = {
            each: [*self._before[each], *(self._kept(each) if keeps_steps else ())]
            for each in self._statements
        }
        arguments = [query, key, self._side(self._attention.value)]
        changes[self._last] = [*self._before[self._last], self._final(arguments, settings)]
        return {old: new for old, new in changes.items() if new != [self._function.text(old)]}

    def _check(self) -> None:
        function, trail = self._function, self._trail
        dimensions = {step.operand for step in trail.of(Kind.SOFTMAX)}
        dimension = dimensions.pop()
        if dimensions or not isinstance(dimension, int) or (dimension != -1 and dimension < 2):
            raise Unfusable("its softmax is not known to be over the keys")
        around = arms_of(function, self._attention.product)
        is_plain = all(isinstance(each, ast.stmt) for each in around)
        if not is_plain or hasattr(self._last, "body"):
            raise Unfusable("it is inside a lambda, a comprehension or a test")
        for node in (*trail.steps, *trail.bindings):
            own = arms_of(function, node)
            branches = [each for each in {**own, **around} if (each in own) != (each in around)]
            is_part = node in trail.steps and trail.steps[node].kind in (
                Kind.SCALE,
                Kind.FILL,
                Kind.PRODUCT,
            )
            if not all(
                isinstance(each, ast.If if is_part else (ast.If, ast.IfExp)) for each in branches
            ):
                raise Unfusable(f"its steps are in different blocks, as at {function.place(node)}")
            if order(node) > order(self._attention.product):
                raise Unfusable("a loop carries its scores from one pass to the next")
        for steps in (self._sources, trail.of(Kind.DROPOUT)):
            pairs = itertools.combinations(steps, 2)
            if not all(are_exclusive(function, one.node, other.node) for one, other in pairs):
                raise Unfusable("it has several products, or several dropouts")
        if len({step.filling for step in trail.of(Kind.FILL)}) > 1:
            raise Unfusable("its masks hide with different values, so one outweighs the other")
        sides = [self._attention.value, *(side for step in self._sources for side in step.sides)]
        if any(getattr(function.value_of(side.node), "ndim", 2) < 2 for side in sides):
            raise Unfusable("one of its operands is a vector")
        everything = trail.of(*Kind)
        for earlier, later in itertools.combinations(everything, 2):
            hides_shape = earlier.kind is Kind.RESHAPE or (
                earlier.kind is Kind.CALL and "reshape" in trail.needs
            )
            adds = later.kind in (Kind.ADD, Kind.CALL)
            # Only the same change to a whole row leaves its softmax as it was.
            mixes_rows = later.kind in (Kind.SCALE, Kind.RESHAPE, Kind.CALL) or dimension != -1
            if (
                (hides_shape and later.kind in (Kind.SCALE, Kind.FILL))
                or (math.isfinite(earlier.filling) and adds)
                or (earlier.kind is Kind.CENTRE and mixes_rows)
            ):
                raise Unfusable(
                    f"the fused call has no place for the step at {function.place(later.node)}"
                )

    def _text(self, node: ast.AST, replacing: dict[Any, str] | None = None) -> str:
        text = self._function.text(node, replacing)
        return ast.unparse(ast.parse(f"({text})", mode="eval")) if "\n" in text else text

    def _side(self, side: Side) -> str:
        text = self._text(side.node)
        text = _atom(text) + side.layout if side.layout else text
        method = "transpose" if self._is_torch else "swapaxes"
        return f"{_atom(text)}.{method}(-2, -1)" if side.is_transposed else text

    def _can_wait(self, node: ast.expr) -> bool:
        """Whether it always runs, and would give the same in the last statement."""
        function = self._function
        statement = statement_of(function, node)
        if statement is self._last:
            return True
        names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        attributes = {each.attr for each in ast.walk(node) if isinstance(each, ast.Attribute)}
        is_rebound = False
        for each in ast.walk(function.syntax):
            if not hasattr(each, "lineno") or not (
                (statement.lineno, statement.col_offset)
                <= order(each)[:2]
                <= (self._last.lineno, self._last.col_offset)
            ):
                continue
            stores = isinstance(getattr(each, "ctx", None), (ast.Store, ast.Del))
            is_step = statement_of(function, each) in self._statements
            writes = self._spellings.writes(each) or (stores and isinstance(each, ast.Subscript))
            writes = writes or (stores and isinstance(function.parent(each), ast.AugAssign))
            if writes and not is_step and _base_of(each) in names - {"self"}:
                raise Unfusable(f"an operand is overwritten at {function.place(each)}")
            is_rebound |= stores and (
                getattr(each, "id", "") in names or getattr(each, "attr", "") in attributes
            )
        around = arms_of(function, self._last)
        always_runs = all(around.get(each) == arm for each, arm in arms_of(function, node).items())
        return always_runs and not is_rebound and function.is_pure(node)

    def _variable(self, stem: str, start: str = "") -> str:
        """A new one. With `start`, it gets that value where the scores begin."""
        numbered = (f"{stem}{number or ''}" for number in (0, *range(2, len(self._names) + 3)))
        name = next(each for each in numbered if each not in self._names)
        self._names.add(name)
        for source in self._sources if start else ():
            self._put(source.node, f"{name} = {start}")
        return name

    def _put(self, node: ast.AST, line: str) -> None:
        self._before[statement_of(self._function, node)].append(line)

    def _operands(self, keeps_steps: bool) -> list[str]:
        texts = []
        for index, stem in enumerate(("query", "key")):
            sides = [step.sides[index].flipped(bool(index)) for step in self._sources]
            waits = all([self._can_wait(each.node) for each in sides]) and len(sides) == 1  # noqa: C419
            is_repeated = keeps_steps and (index == 0 or "shape" in self._trail.needs)
            if waits and (isinstance(sides[0].node, ast.Name) or not is_repeated):
                texts.append(self._side(sides[0]))
                continue
            texts.append(self._variable(stem))
            for side in sides:
                self._put(side.node, f"{texts[-1]} = {self._side(side)}")
        return texts

    def _scale(self) -> str:
        steps = self._trail.of(Kind.SCALE)
        if not all(self._function.is_pure(step.operand) for step in steps) and self._trail.of(
            Kind.ADD, Kind.CALL
        ):
            raise Unfusable("its scale may have an effect, and would be computed twice")
        factors = [f"{step.sign} {_atom(self._text(step.operand))}" for step in steps]
        if all(self._can_wait(step.operand) for step in steps):
            if len(steps) == 1 and steps[0].sign == "*":
                return self._text(steps[0].operand)
            return " ".join(["1.0", *factors]).removeprefix("1.0 * ")
        name = self._variable("scale", "1.0")
        for step, factor in zip(steps, factors):
            self._put(step.node, f"{name} = {name} {factor}")
        return name

    def _mask(self) -> dict[str, str]:
        steps = self._trail.of(Kind.FILL)
        masks = [
            f"~{_atom(self._text(s.operand))}" if s.sign else self._text(s.operand) for s in steps
        ]
        if len(steps) == 1 and self._can_wait(steps[0].operand):
            is_causal = self._is_torch and not steps[0].sign
            is_causal = is_causal and is_causal_mask(
                self._function, self._spellings, steps[0].operand
            )
            return {"hidden": masks[0], **({"is_causal": "True"} if is_causal else {})}
        name = self._variable("hidden", "None") if steps else ""
        for step, mask in zip(steps, masks):
            joined = f"{mask} if {name} is None else {name} | {_atom(mask)}"
            self._put(step.node, f"{name} = {mask if step is steps[0] else joined}")
        return {"hidden": name} if steps else {}

    def _dropout(self) -> dict[str, str]:
        steps = self._trail.of(Kind.DROPOUT)
        texts, nodes = [], []
        for step in steps:
            if not isinstance(step.operand, tuple):
                texts.append(self._text(step.operand))
                nodes.append(step.operand)
                continue
            rate, training = step.operand
            text = "0.5" if rate is None else self._text(rate)
            texts.append(
                f"{_atom(text)} if {_atom(self._text(training))} else 0.0" if training else text
            )
            nodes += filter(None, step.operand)
        if len(steps) == 1 and nodes and all(map(self._can_wait, nodes)):
            return {"dropout": texts[0]}
        name = self._variable("dropout_rate", "0.0") if steps else ""
        for step, text in zip(steps, texts):
            self._put(step.node, f"{name} = {text}")
        return {"dropout": name} if steps else {}

    def _is_dropped(self, step: Step) -> bool:
        earlier = self._trail.of(Kind.ADD, Kind.CALL)[:1]
        if step.kind is Kind.SCALE:  # It would scale zeros.
            return not earlier or order(step.node) < order(earlier[0].node)
        return step.kind not in (Kind.ADD, Kind.RESHAPE, Kind.CALL, Kind.EITHER)

    def _remains(self, node: Any) -> str:
        """What the code gives if the product is zero, up to the softmax."""
        step = self._trail.steps.get(node)
        if step is None:
            return self._text(node)
        if step.kind is Kind.PRODUCT:
            return self._seed
        inner = {each: self._remains(each) for each in step.inner}
        first = inner[step.inner[0]]
        if self._is_dropped(step):
            return first
        writes = isinstance(node, ast.AugAssign) or self._spellings.writes(node)
        if step.sign and (writes or first != self._text(step.inner[0])):
            return f"{_atom(first)} {step.sign} {_atom(self._text(step.operand))}"
        if (
            getattr(getattr(node, "func", None), "attr", "") == "view"
        ):  # The strides are others now.
            return self._text(node, {node.func: f"{_atom(first)}.reshape"})
        return self._text(node, {k: _atom(v) for k, v in inner.items() if v != self._text(k)})

    def _kept(self, statement: Any) -> list[str]:
        node = statement if isinstance(statement, ast.AugAssign) else statement.value
        is_named = isinstance(statement, (ast.Assign, ast.AnnAssign))
        targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
        name = self._text(targets[0] if is_named else self._trail.steps[node].inner[0])
        value = self._remains(node)
        if is_named and value == self._text(node):
            return [self._function.text(statement)]
        return [] if value == name else [f"{name} = {value}"]

    def _final(self, arguments: list[str], settings: dict[str, str]) -> str:
        function, trail = self._function, self._trail
        dropouts = [step.operand for step in trail.of(Kind.DROPOUT)]
        layers = [function.value_of(each) for each in dropouts if not isinstance(each, tuple)]
        is_direct = (
            self._is_torch
            and settings.keys() <= {"scale", "dropout"}
            and not trail.of(Kind.CAST)
            and all(is_number(function, self._spellings, s.operand) for s in trail.of(Kind.SCALE))
            and not any(k.arg == "dtype" for s in trail.of(Kind.SOFTMAX) for k in s.node.keywords)
            and (
                not layers
                or (hasattr(layers[0], "p") and settings["dropout"] == self._text(dropouts[0]))
            )
        )
        if is_direct and "dropout" in settings:
            rate = settings.pop("dropout")
            settings["dropout_p"] = f"{rate}.p if {rate}.training else 0.0" if layers else rate
        if not is_direct and settings["scale"] == "1.0":
            del settings["scale"]
        callee = (
            self._parts.F.scaled_dot_product_attention if is_direct else self._parts.fused_attention
        )
        name = function.spell(callee)
        arguments = [*arguments, *(f"{key}={text}" for key, text in settings.items())]
        ending = ""
        if self._attention.is_transposed:
            ending = ".transpose(-2, -1)" if self._is_torch else ".swapaxes(-2, -1)"
        ending += self._attention.layout
        if self._is_torch and not self._takes_any_layout():
            ending += ".contiguous()"

        def statement(inside: str) -> str:
            text = function.text(
                self._last, {self._attention.product: f"\0{name}({inside}){ending}\1"}
            )
            head, _, rest = text.partition("\0")
            call, _, tail = rest.partition("\1")
            # The parentheses that the product needed.
            if head.endswith((" (", "((")) and tail.startswith(")"):
                head, tail = head[:-1], tail[1:]
            indent = "\n" + " " * self._last.col_offset
            return head.replace(indent, "\n") + call + tail.replace(indent, "\n")

        room = _WIDEST - self._last.col_offset
        joined = ", ".join(arguments)
        if len(statement(joined).partition("\n")[0]) <= room:
            return statement(joined)
        lines = [joined] if len(joined) + 4 <= room else [f"{each}," for each in arguments]
        return statement("".join(f"\n    {line}" for line in lines) + "\n")

    def _takes_any_layout(self) -> bool:
        """The fused call's result may have other strides than a product's."""
        function, uses = self._function, [self._attention.product]
        outer = function.parent(uses[0])
        if isinstance(outer, ast.Assign) and all(isinstance(t, ast.Name) for t in outer.targets):
            uses = [u for t in outer.targets for u in function.users(t)]  # type: ignore[arg-type, misc]
        for use in uses:
            taker = next(itertools.islice(ancestors(function, use), 1, None))
            callee = getattr(taker, "func", taker)
            if getattr(callee, "attr", getattr(callee, "id", "")) not in _TAKE_ANY_LAYOUT:
                return False
        return True


def _base_of(node: Any) -> str:
    while not isinstance(node, ast.Name) and (hasattr(node, "func") or hasattr(node, "value")):
        node = node.func if hasattr(node, "func") else node.value
    return str(getattr(node, "id", ""))
