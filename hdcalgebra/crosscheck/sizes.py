"""The dimensions at which a law is tried: ones that its conditions and a budget allow."""

import itertools
from dataclasses import dataclass
from functools import cached_property

from hdcalgebra.crosscheck.inputs import numbers_meeting
from hdcalgebra.crosscheck.rounding import summands
from hdcalgebra.language import Node, Problem, literal_integer, walk
from hdcalgebra.language.nodes import RANGES

MOST_STEPS = 4e9  # multiplications in one evaluation of the definition
MOST_ENTRIES = 1e7  # in the values of all subterms
_NEARBY = 48  # dimensions tried for one that meets a condition
_USUAL_COUNT = 4


@dataclass(frozen=True)
class Sizes:
    problem: Problem

    @cached_property
    def _uses(self) -> dict[Node, int]:
        """How many values each subterm takes once the ranges are written out."""
        uses = dict.fromkeys(walk(*self.problem.sides), 1)
        for term in sorted(uses, key=lambda part: -part.depth):
            for arg in term.args:
                uses[arg] = max(uses[arg], uses[term] * _length(term))
        return uses

    @cached_property
    def vectors(self) -> int:
        return sum(uses for term, uses in self._uses.items() if term.is_vector)

    @cached_property
    def bindings(self) -> int:
        return sum(uses * self._bindings_in(term) for term, uses in self._uses.items())

    def _bindings_in(self, term: Node) -> int:
        if term.op == "power":
            times = abs(literal_integer(term.args[1]) or _USUAL_COUNT)
            return 2 * times.bit_length() if self.problem.model.phase_kind else times
        return {"bind": len(term.args) - 1, "bind_over": _length(term)}.get(term.op, 0)

    def steps(self, d: int) -> int:
        """Roughly how many multiplications the definition needs."""
        model = self.problem.model
        return self.bindings * d * sum(summands(part, model, d) for part in model.rules.bind)

    def affordable(self, d: int) -> bool:
        return self.steps(d) <= MOST_STEPS and self.vectors * d <= MOST_ENTRIES

    def near(self, target: int, odd: bool = False) -> int | None:
        """A valid d that meets `given`: from `target` up, or else a small one."""
        model, given = self.problem.model, self.problem.given
        while target > 1 and not self.affordable(target):
            target //= 2
        first = (model.side(target - 1) + 1) | odd
        larger = range(first, first + (1 + odd) * _NEARBY, 1 + odd)
        for d in map(model.dimension, itertools.chain(larger, range(_NEARBY, 0, -1))):
            if self.affordable(d) and numbers_meeting(self.problem, given, d, 0) is not None:
                return d
        return None


def _length(term: Node) -> int:
    if term.op not in RANGES:
        return 1
    start, stop = map(literal_integer, term.args[1:])
    return _USUAL_COUNT if start is None or stop is None else max(stop - start, 1)
