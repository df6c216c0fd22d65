"""Writes out ranges with literal bounds, where their symbolic form does not serve."""

import math

from hdcalgebra.language import Node, literal_integer, number, substitute, unroll, walk
from hdcalgebra.language.nodes import RANGES

MOST_UNROLLED = 2_000
_SHORT = 64


def written_out(term: Node, most: int) -> Node | None:
    """A range as its terms, if its bounds are literal and at most `most` apart."""
    start, stop = map(literal_integer, term.args[1:])
    if start is None or stop is None or stop - start > most:
        return None
    return _folded(unroll(term))


def _folded(term: Node) -> Node:
    """The term with sums and products of numbers worked out, so that subscripts are literal."""
    folded: dict[Node, Node] = {}
    for part in sorted(walk(term), key=lambda part: part.depth):
        if part.op in ("plus", "times"):
            args = [folded.get(arg, arg) for arg in part.args]
            if all(arg.op == "number" for arg in args):
                values = [arg.value for arg in args]
                folded[part] = number(sum(values) if part.op == "plus" else math.prod(values))
    return substitute(term, folded)


def named_votes(*roots: Node) -> dict[Node, Node]:
    """What replaces each range, if there is a majority and every range is short and not nested.

    Each vote then has a name of its own, which lets majorities share votes.
    """
    terms = list(walk(*roots))
    majorities = sum(term.op == "sign" for term in terms)
    if not majorities:
        return {}
    ranges = [term for term in terms if term.op in RANGES]
    if any(part.op in RANGES for term in ranges for part in walk(*term.args)):
        return {}
    most = MOST_UNROLLED if majorities > 1 else _SHORT
    written = {term: whole for term in ranges if (whole := written_out(term, most))}
    return written if len(written) == len(ranges) else {}
