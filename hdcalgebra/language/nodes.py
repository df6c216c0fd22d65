"""The tree that claims are made of, both as written and after elaboration."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any
from weakref import WeakValueDictionary

from hdcalgebra.errors import TooLarge

MOST_UNROLLED = 100_000

STATISTICS = frozenset({"E", "Var", "Cov", "limit", "KL"})
RANGES = frozenset({"sum_over", "bind_over"})
VARIABLES = frozenset({"vector", "member", "name"})


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    """An operation and its arguments. Build one with `node`: equal nodes are then identical.

    `value` is the number of a `number`, the name of a variable, the index of a range, or the
    permutation of a `permute`.
    """

    op: str
    args: tuple["Node", ...]
    value: Any
    is_vector: bool
    depth: int

    def __repr__(self) -> str:
        parts = [repr(arg) for arg in self.args] + [str(self.value)] * (self.value is not None)
        return f"{self.op}({', '.join(parts)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _intern, (self.op, self.args, self.value, self.is_vector)

    def with_args(self, args: Iterable["Node"]) -> "Node":
        """The same operation on other arguments."""
        return _intern(self.op, tuple(args), self.value, self.is_vector)


_INTERNED: "WeakValueDictionary[tuple[Any, ...], Node]" = WeakValueDictionary()
_VECTOR_OPS = frozenset(
    {"vector", "one", "zero", "fill", "bind", "power", "inverse", "add", "scale", "sign"}
    | {"nearest", "normalize", "shift", "permute", "reciprocal", "root", "member"}
)


def _intern(op: str, args: tuple[Node, ...], value: Any, is_vector: bool) -> Node:
    key = (op, args, value, is_vector)
    found = _INTERNED.get(key)
    if found is None:
        depth = 1 + max((arg.depth for arg in args), default=0)
        found = _INTERNED[key] = Node(op, args, value, is_vector, depth)
    return found


def node(op: str, *args: Node, value: Any = None, is_vector: bool | None = None) -> Node:
    """The node for an operation. Only a `member` of a family of scalars needs `is_vector`."""
    if is_vector is None:
        follows = op in RANGES or (op in STATISTICS and op != "KL")
        is_vector = args[0].is_vector if follows else op in _VECTOR_OPS
    return _intern(op, args, value, is_vector)


def number(value: int | Fraction) -> Node:
    """The node for an exact rational."""
    return _intern("number", (), Fraction(value), False)


def literal_integer(term: Node) -> int | None:
    """The integer that a node spells out, if it does."""
    return int(term.value) if term.op == "number" and term.value.denominator == 1 else None


def walk(*roots: Node) -> Iterator[Node]:
    """Each distinct node once, parents first and from left to right."""
    seen, stack = set(), list(reversed(roots))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen.add(term)
            yield term
            stack.extend(reversed(term.args))


def substitute(term: Node, replacements: Mapping[Node, Node]) -> Node:
    """Replace nodes throughout. Elaboration lets no range index hide another name."""
    done = dict(replacements)

    def visit(part: Node) -> Node:
        if part not in done:
            done[part] = part.with_args(map(visit, part.args)) if part.args else part
        return done[part]

    return visit(term)


def instance(term: Node, index: Node) -> Node:
    """The body of a range at one value of its index."""
    return substitute(term.args[0], {node("name", value=term.value): index})


def unroll(term: Node, bounds: tuple[int, int] | None = None) -> Node:
    """A range written out, if its bounds are given or literal. Anything else is unchanged."""
    if term.op not in RANGES:
        return term
    start, stop = bounds or map(literal_integer, term.args[1:])
    if start is None or stop is None:
        return term
    if stop - start > MOST_UNROLLED:
        raise TooLarge(f"A range of more than {MOST_UNROLLED:,} terms is not written out.")
    parts = [instance(term, number(index)) for index in range(start, stop)]
    if len(parts) == 1:
        return parts[0]
    if term.op == "bind_over":
        return node("bind", *parts) if parts else node("one")
    if term.is_vector:
        return node("add", *parts) if parts else node("zero")
    return node("plus", *parts) if parts else number(0)
