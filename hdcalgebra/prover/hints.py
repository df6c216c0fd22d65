"""Answers the checker's questions, so that equal terms get equal normal forms."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from hdcalgebra.checker.indices import Factor
from hdcalgebra.checker.polynomials import (
    IDEMPOTENT,
    ONE,
    Monomial,
    NotProved,
    Number,
    Poly,
    atoms_of,
    digest,
    size_of,
)
from hdcalgebra.checker.proofs import hint_name
from hdcalgebra.checker.terms import Terms
from hdcalgebra.prover.factoring import factorised, quotient
from hdcalgebra.prover.orders import canonical_order
from hdcalgebra.prover.symmetry import inner_atoms, straightening, unmovings


@dataclass(frozen=True)
class Policy:
    """How much to expand. More makes more terms equal, and costs more."""

    split_terms: int  # a sign of at most this many terms is split into cases
    factors: bool
    solver: bool = False


POLICIES = (
    Policy(0, False),
    Policy(3, True),
    Policy(7, True),
    Policy(0, True, solver=True),
    Policy(13, True),
)


def written(p: Poly) -> list[Any]:
    """A polynomial as a certificate holds it."""
    return [
        [[[atom, *e.as_integer_ratio()] for atom, e in monomial], *c.as_integer_ratio()]
        for monomial, c in sorted(p.items())
    ]


@dataclass
class Oracle:
    """Gives one answer to each question, and keeps it. None asks for the checker's default."""

    policy: Policy
    answers: dict[str, Any] = field(default_factory=dict)
    passed_over: list[tuple[str, int]] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    exploring: bool = False

    def __call__(self, algebra: Terms, question: str, subject: Any) -> Any:
        if self.exploring and question == "unmove":
            return None
        name = hint_name(question, subject)
        if name not in self.answers:
            before = len(self.used)
            self.answers[name] = getattr(self, question)(algebra, subject)
            del self.used[before:]  # what was asked on the way is no part of the proof
        if self.answers[name] is not None:
            self.used.append(name)
        return self.answers[name]

    def would_differ(self, policy: Policy) -> bool:
        """Whether another policy would have answered some question in another way."""
        return policy.solver or any(
            size <= policy.split_terms if question == "sign" else policy.factors
            for question, size in self.passed_over
        )

    def order(self, algebra: Terms, factors: tuple[Factor, ...]) -> list[int] | None:
        order = canonical_order(factors, algebra.budget)
        return None if order == sorted(order) else order

    def pair(self, algebra: Terms, factors: tuple[Factor, ...]) -> list[int] | None:
        powers = {k: algebra.as_power(f[0]) for k, f in enumerate(factors) if f[0] > 0}
        bases = {k: power[0] for k, power in powers.items() if power}
        for first, second in itertools.combinations_with_replacement(bases, 2):
            if bases[first] != bases[second] or (first == second and factors[first][1] < 2):
                continue
            for axis in (0,) if algebra.convolved else (0, 1):
                try:
                    algebra.cancelled(factors, first, second, axis)
                except (NotProved, KeyError, ValueError):
                    continue
                return [first, second, axis]
        return None

    def unmove(self, algebra: Terms, factors: tuple[Factor, ...]) -> int | None:
        self.exploring = True
        try:
            choices = unmovings(algebra, factors)
        finally:
            self.exploring = False
        for other, choice in choices.items():
            self.answers.setdefault(hint_name("unmove", other), choice)
        return choices[factors]

    def moves(self, algebra: Terms, p: Poly) -> list[Any] | None:
        return [[by, written(times)] for by, times in straightening(algebra, p)] or None

    def factors(self, algebra: Terms, p: Poly) -> list[Any] | None:
        if any(e < 0 for monomial in p for _, e in monomial):
            return None
        algebra.budget.spend(len(algebra.names) >> 4)
        known = [key[1] for key in algebra.names if key[0] == "abs"]
        for q in (*known, *sorted(algebra.not_zero | algebra.not_negative, key=len)):
            rest = quotient(p, q, algebra.budget)
            if rest and rest.constant is None and algebra.multiply(q, rest) == p:
                return [written(q), written(rest)]
        if not self.policy.factors:
            self.passed_over.append(("factors", len(p)))
            return None
        parts = factorised(p, algebra.budget)
        return list(map(written, parts)) if parts and algebra.product(parts) == p else None

    def sign(self, algebra: Terms, p: Poly) -> list[Any] | None:
        signs = {m: [a for a, _ in m if algebra.atoms[a].period == 2] for m in sorted(p)}
        weight: dict[int, Number] = defaultdict(int)
        for monomial, atoms in signs.items():
            for atom in atoms:
                weight[atom] += size_of(p[monomial])
        half = sum(map(size_of, p.values())) / 2
        common = sorted(atom for atom in weight if weight[atom] > half)
        flipped = algebra.multiply(p, algebra.term(*((atom, 1) for atom in common)))
        side = 1 if (sum(flipped.values()) or flipped[max(flipped)]) > 0 else -1
        if algebra.is_positive(flipped * side):
            return ["odd", side, common]
        deltas = [atom for atom in atoms_of(p) if algebra.atoms[atom].period == IDEMPOTENT]
        if len(p) <= self.policy.split_terms and deltas:
            return ["cases", min(deltas), []]
        if len(p) <= self.policy.split_terms and weight:
            heavy = sorted(signs, key=lambda monomial: -size_of(p[monomial]))
            gaps = (set(signs[heavy[0]]) ^ set(signs[other]) for other in heavy)
            *others, atom = sorted(next(filter(None, gaps), signs[heavy[0]]))
            return ["cases", atom, others]
        self.passed_over += [("sign", len(p))] * bool(deltas or weight)
        return ["odd", side, common] if (common or side < 0) and algebra.is_odd(p) else None

    def level(self, algebra: Terms, p: Poly) -> int | None:
        atoms = [atom for atom in atoms_of(p) if algebra.atoms[atom].key != ("root",)]
        size = math.ceil(len(atoms) * math.log2(algebra.levels or 2)) + 3
        if size <= self.policy.split_terms:
            return min(atoms)
        self.passed_over.append(("sign", size))
        return None

    def swap(self, algebra: Terms, subject: tuple[Monomial, int, Poly]) -> int | None:
        """Ranges are nested in the order of the families that they run through."""
        monomial, index, stop = subject
        body, inner = Poly({monomial: 1}), {}
        for atom, e in monomial:
            if algebra.is_range(atom) and e >= 1:
                _, bound, p, end = algebra.atoms[atom].key
                if index not in algebra.indices_of(end):
                    inner[atom] = sorted(_subscripts(algebra, p, bound)), repr(end)
        own = sorted(_subscripts(algebra, body, index)), repr(stop)
        first = min(inner, key=inner.__getitem__, default=None)
        if first is None or inner[first] > own:
            return None
        if inner[first] == own:
            swapped = algebra.swapped(monomial, index, stop, first)
            return (
                first
                if digest(swapped) < digest(algebra.binder("sum", body, index, stop))
                else None
            )
        return first

    def reindex(self, algebra: Terms, subject: tuple[Poly, int]) -> list[Any] | None:
        """The first family's subscript becomes the index."""
        body, index = subject
        families, j, choices = _subscripts(algebra, body, index), algebra.term((index, 1)), []
        for subscript in families[min(families)] if families else ():
            side = subscript.get(max(j), 0)
            offset = subscript - j * side
            free = {algebra.atoms[k].key[1] for k in algebra.indices_of(offset)} <= {"open"}
            if side in (1, -1) and free and index not in algebra.indices_of(offset):
                moved = algebra.substitute(body, index, (j - offset) * side)
                choices.append((digest(moved), side != 1, side, written(offset)))
        best = list(min(choices)[2:]) if choices else None
        return None if best == [1, written(ONE * 0)] else best


def _subscripts(algebra: Terms, p: Poly, index: int) -> dict[str, list[Poly]]:
    """For each family, its subscripts that hold an index."""
    found: dict[str, list[Poly]] = {}
    for atom in sorted({inner for outer in atoms_of(p) for inner in inner_atoms(algebra, outer)}):
        facts = algebra.atoms[atom]
        if facts.key[0] == "variable" and index in facts.indices:
            found.setdefault(facts.key[1], []).append(facts.key[3])
    return found
