"""Reads the equation of an `einsum` as a batch of matrix products."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple


class Operand(NamedTuple):
    position: int  # Among the two of the call.
    is_transposed: bool
    layout: str


def readings(equation: str) -> Iterator[tuple[tuple[Operand, Operand], str]]:
    """The left and the right operand, and the layout that makes their product the result.

    Those that leave the result as it is come first.
    """
    terms = equation.replace(" ", "").replace("...", ".").replace("->", ",").split(",")
    if len(terms) != 3 or any(len(set(each)) != len(each) or len(each) < 2 for each in terms):
        return
    *operands, result = terms
    summed = "".join(set(operands[0] + operands[1]) - set(result))
    if len(summed) != 1 or not all(summed in each for each in operands):
        return
    # The product's dimensions: those of the result, or those of a left operand that stays as it is.
    orders = [result] + [
        each[:-1] + letter for each in operands if each[-1] == summed for letter in result
    ]
    for order, (left, right) in itertools.product(dict.fromkeys(orders), ((0, 1), (1, 0))):
        batch, row, column = order[:-2], order[-2], order[-1]
        if sorted(order) != sorted(result) or row in operands[right] or column in operands[left]:
            continue
        one = _operand(left, operands[left], batch, row + summed)
        other = _operand(right, operands[right], batch, summed + column)
        ending = _layout(order, result)
        has_layouts = one.layout or other.layout or ending
        # `...` stands for any number of dimensions, so it has no place in a `permute`.
        if "." not in row + column + summed and not ("." in equation and has_layouts):
            yield (one, other), ending


def is_transposition(pattern: str) -> bool:
    """Whether a pattern of einops only exchanges the last two dimensions."""
    before, _, after = (each.split() for each in pattern.partition("->"))
    is_plain = len(before) > 1 and "(" not in pattern and "..." not in before[-2:]
    return is_plain and after == [*before[:-2], before[-1], before[-2]]


def _operand(position: int, term: str, batch: str, matrix: str) -> Operand:
    is_transposed = term.find(matrix[0]) > term.find(matrix[1])
    return Operand(position, is_transposed, _layout(term, batch + matrix[:: 1 - 2 * is_transposed]))


def _layout(term: str, wanted: str) -> str:
    order = [term.index(each) for each in wanted if each in term]
    moves = f".permute({', '.join(map(str, order))})" if order != sorted(order) else ""
    missing = (place for place, each in enumerate(wanted) if each not in term)
    return moves + "".join(f".unsqueeze({place})" for place in missing)
