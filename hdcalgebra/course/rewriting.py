"""Tells whether one law leads from one term to another, up to order and grouping.

This only judges the size of a step. Its truth is the prover's business.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice

import sympy

from hdcalgebra.errors import TooLarge
from hdcalgebra.language import Node, literal_integer, node, number, substitute, walk

MOST_TERMS = 300  # reached by one law from one line
MOST_OPERANDS = 8
MOST_MATCHES = 200
_UNITS = {"add": "zero", "bind": "one"}

Binding = Mapping[Node, Node]


@dataclass(frozen=True)
class Rewriter:
    """`free` names the operations, of `add` and `bind`, that are commutative and associative."""

    free: frozenset[str]

    def tidy(self, term: Node) -> Node:
        """One spelling for all orders and groupings, with identities dropped and shifts added."""
        if term.op in ("plus", "times") and not any(part.is_vector for part in walk(term)):
            return _collected(term)
        args = [self.tidy(arg) for arg in term.args]
        if term.op == "power" and 0 < (count := literal_integer(args[1]) or 0) <= MOST_OPERANDS:
            return self.join("bind", [args[0]] * count)
        if term.op == "shift" and literal_integer(args[1]) == 0:
            return args[0]
        return self.join(term.op, args) if term.op in _UNITS else term.with_args(args)

    def join(self, op: str, operands: Sequence[Node]) -> Node:
        if op not in self.free:
            result = operands[0]
            for operand in operands[1:]:
                result = node(op, result, operand)
            return result
        flat = [part for each in operands for part in (each.args if each.op == op else (each,))]
        kept = sorted((part for part in flat if part.op != _UNITS[op]), key=repr)
        if len(kept) > MOST_OPERANDS:
            raise TooLarge(f"A line may bind or add at most {MOST_OPERANDS} vectors at a time.")
        return node(op, *kept) if kept[1:] else kept[0] if kept else node(_UNITS[op])

    def connects(self, law: tuple[Node, ...], first: Node, second: Node) -> bool:
        """Whether a law, used any number of times in either direction, joins two terms."""
        pattern, result = self.tidy(law[0]), law[1]
        ahead, behind = (self._reach(pattern, result, term) for term in (first, second))
        return not set(ahead).isdisjoint(behind)

    def _reach(self, pattern: Node, result: Node, start: Node) -> list[Node]:
        reached = [self.tidy(start)]
        for term in reached:
            for rewritten in islice(self._rewrites(pattern, result, term), MOST_MATCHES):
                if (new := self.tidy(rewritten)) not in reached:
                    reached.append(new)
            if len(reached) > MOST_TERMS:
                break
        return reached

    def _rewrites(self, pattern: Node, result: Node, term: Node) -> Iterator[Node]:
        if pattern.op == term.op and term.op in self.free:
            for binding, rest in self._match_among(pattern.args, term.args, term.op, {}):
                yield self.join(term.op, [substitute(result, binding), *rest])
        else:
            yield from (substitute(result, binding) for binding in self._match(pattern, term, {}))
        for place, arg in enumerate(term.args):
            for new in self._rewrites(pattern, result, arg):
                yield term.with_args((*term.args[:place], new, *term.args[place + 1 :]))

    def _match(self, pattern: Node, term: Node, binding: Binding) -> Iterator[Binding]:
        if pattern.op in ("vector", "name"):
            if binding.get(pattern, term) is term and pattern.is_vector == term.is_vector:
                yield {**binding, pattern: term}
        elif (pattern.op, pattern.value) != (term.op, term.value):
            return
        elif term.op in self.free:
            found = self._match_among(pattern.args, term.args, term.op, binding)
            yield from (whole for whole, rest in found if not rest)
        elif len(pattern.args) == len(term.args):
            bindings = [binding]
            for pair in zip(pattern.args, term.args, strict=True):
                bindings = [more for some in bindings for more in self._match(*pair, some)]
            yield from bindings

    def _match_among(
        self, patterns: Sequence[Node], operands: Sequence[Node], op: str, binding: Binding
    ) -> Iterator[tuple[Binding, Sequence[Node]]]:
        """Each way to find the patterns among operands, with the operands that are left over."""
        if not patterns:
            yield binding, operands
            return
        first, *later = sorted(patterns, key=lambda pattern: pattern.op == "vector")
        most = len(operands) - len(later) if first.op == "vector" else 1
        for size in range(1, most + 1):
            for places in combinations(range(len(operands)), size):
                taken = self.join(op, [operands[place] for place in places])
                rest = [operand for k, operand in enumerate(operands) if k not in places]
                for extended in self._match(first, taken, binding):
                    yield from self._match_among(later, rest, op, extended)


def _collected(scalar: Node) -> Node:
    """A sum or product of scalars with like terms collected."""
    atoms: dict[sympy.Symbol, Node] = {}

    def to_sympy(term: Node) -> sympy.Expr:
        if term.op in ("plus", "times"):
            return (sympy.Add if term.op == "plus" else sympy.Mul)(*map(to_sympy, term.args))
        if term.op == "number":
            return sympy.Rational(term.value)
        atoms[symbol := sympy.Symbol(repr(term))] = term
        return symbol

    def to_node(expr: sympy.Expr) -> Node:
        if expr.is_Rational:
            return number(Fraction(expr.p, expr.q))
        if expr.is_Symbol:
            return atoms[expr]
        op = "plus" if expr.is_Add else "times" if expr.is_Mul else "raise"
        return node(op, *map(to_node, expr.args))

    return to_node(to_sympy(scalar))
