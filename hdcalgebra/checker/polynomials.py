"""Polynomials in atoms. An atom is a number that names a scalar, or a vector's entry at i."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from hashlib import blake2b
from typing import Any

from hdcalgebra.errors import Error, TooLarge
from hdcalgebra.language.integers import MOST_BITS

Number = int | Fraction
Monomial = tuple[tuple[int, Number], ...]  # atoms in increasing order, with their exponents
MOST_SECONDS = 8
IDEMPOTENT = -1  # the period of an atom that is 0 or 1


class NotProved(Error):
    """A step of a proof that does not follow."""


def require(condition: Any, reason: str) -> None:
    if not condition:
        raise NotProved(reason)


def size_of(c: Number) -> Number:
    return -c if c < 0 else c


def digest(content: Any) -> int:
    """A name that is the same in every run."""
    return int.from_bytes(blake2b(repr(content).encode(), digest_size=7).digest()) >> 4


class Poly(dict[Monomial, Number]):
    """Monomials with their coefficients, none of which is zero. Never changed once built."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(frozenset(self.items()))

    def __repr__(self) -> str:
        terms = sorted(self.items())
        return "+".join(f"{c}" + "".join(f"*{a}^{e}" for a, e in mono) for mono, c in terms)

    def __add__(self, other: "Poly") -> "Poly":
        return total((self, other))

    def __sub__(self, other: "Poly") -> "Poly":
        return total((self, other * -1))

    def __mul__(self, scale: Number) -> "Poly":
        return collect((monomial, c * scale) for monomial, c in self.items())

    @property
    def constant(self) -> Number | None:
        return None if any(self) else self.get((), 0)

    @property
    def atom(self) -> int | None:
        """The atom, if this is one atom alone."""
        match list(self.items()) if len(self) == 1 else None:
            case [(((atom, 1),), 1)]:
                return atom
        return None


def collect(terms: Iterable[tuple[Monomial, Number]]) -> Poly:
    sums: dict[Monomial, Number] = {}
    for monomial, c in terms:
        sums[monomial] = sums.get(monomial, 0) + c
    return Poly({mono: c if c.denominator > 1 else int(c) for mono, c in sums.items() if c})


def total(polys: Iterable[Poly]) -> Poly:
    return collect(term for p in polys for term in p.items())


def atoms_of(*polys: Poly) -> set[int]:
    return {atom for p in polys for monomial in p for atom, _ in monomial}


ZERO, ONE = Poly(), Poly({(): 1})


@dataclass(frozen=True, slots=True)
class Atom:
    key: tuple[Any, ...]  # what it stands for
    indices: frozenset[int]  # the indices of ranges that occur in it
    values: str = "real"  # or "whole", "complex", or "phase": a power is then exp(i angle e)
    period: int = 0  # its power that is 1, if there is one
    varies: bool = False  # whether it depends on the coordinate
    least: int | None = None

    @property
    def is_real(self) -> bool:
        return self.values in ("real", "whole")


class Budget:
    """Counts work, in units of about one product of two monomials, and processor time."""

    def __init__(self, units: int, seconds: float = MOST_SECONDS) -> None:
        self.left, self.deadline = units, time.thread_time() + seconds
        self.next_look = units  # the clock is read only now and then
        self.limits = f"{units:,} units of work or {seconds:g} seconds"

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < self.next_look:
            if self.left < 0 or time.thread_time() > self.deadline:
                self.left, self.next_look = -1, 0
                raise TooLarge(f"the work passed its budget of {self.limits}")
            self.next_look = max(self.left - 1_000, 0)


class Polynomials:
    """The ring, with the rules `atom**n = polynomial` that are known to hold.

    `hints` answers questions about which sound step to take. No answer can make a step unsound.
    """

    def __init__(self, hints: Callable[[Any, str, Any], Any], budget: Budget) -> None:
        self.hints, self.budget = hints, budget
        self.atoms: dict[int, Atom] = {}
        self.names: dict[tuple[Any, ...], int] = {}
        self.rules: dict[int, tuple[Number, Poly]] = {}

    def hint(self, question: str, subject: Any) -> Any:
        self.budget.spend(10)
        return self.hints(self, question, subject)

    def atom(self, key: tuple[Any, ...], parts: Iterable[int] = (), **facts: Any) -> int:
        """The atom for a key. It holds the polynomials in the key, and the other `parts`."""
        if key not in self.names:
            name, inside = digest(key), atoms_of(*(p for p in key if isinstance(p, Poly)))
            require(name > 4 and name not in self.atoms, "two atoms have one name")
            self.budget.spend(10 + len(inside))
            own = [name] if key[0] == "index" else []
            indices = frozenset(own).union(*(self.atoms[a].indices for a in (*parts, *inside)))
            self.atoms[name], self.names[key] = Atom(key, indices, **facts), name
        return self.names[key]

    def indices_of(self, *polys: Poly) -> set[int]:
        return {index for atom in atoms_of(*polys) for index in self.atoms[atom].indices}

    def varies(self, p: Poly) -> bool:
        return any(self.atoms[atom].varies for atom in atoms_of(p))

    def term(self, *powers: tuple[int, Number]) -> Poly:
        """A product of powers of atoms, reduced by the rules."""
        exponents: dict[int, Number] = {}
        for atom, e in powers:
            exponents[atom] = exponents.get(atom, 0) + e
        kept, replaced = [], []
        for atom, e in sorted(exponents.items()):
            if period := self.atoms[atom].period:
                e = int(e != 0) if period == IDEMPOTENT else e % period
            if atom in self.rules:
                n, replacement = self.rules[atom]
                if e >= n or (e < 0 and len(replacement) == 1):
                    replaced.append(self.repeated(replacement, e // n))
                    e %= n
            if e:
                kept.append((atom, e if e.denominator > 1 else int(e)))
        return reduce(self.multiply, replaced, Poly({tuple(kept): 1}))

    def multiply(self, p: Poly, q: Poly) -> Poly:
        self.budget.spend(len(p) * len(q) + (len(p) * sum(map(len, q)) >> 3))
        self.budget.spend(len(q) * sum(map(len, p)) >> 3)
        product = collect(
            (monomial, c * k * scale)
            for a, c in p.items()
            for b, k in q.items()
            for monomial, scale in self.term(*a, *b).items()
        )
        if any((abs(c.numerator) + c.denominator) >> MOST_BITS for c in product.values()):
            raise TooLarge(f"a number has more than {MOST_BITS:,} bits")
        return product

    def product(self, polys: Iterable[Poly]) -> Poly:
        first, *rest = [p for p in polys if p != ONE] or [ONE]
        return reduce(self.multiply, rest, first)

    def repeated(self, p: Poly, times: int) -> Poly:
        """An integer power. A negative one needs a single term that is not zero."""
        if times < 0:
            ((monomial, c),) = p.items()
            p = self.term(*((atom, -e) for atom, e in monomial)) * (1 / Fraction(c))
        result = ONE
        for bit in f"{abs(times):b}":
            result = self.product((result, result))
            result = self.multiply(result, p) if bit == "1" else result
        return result

    def mapped(self, p: Poly, change: Callable[[int, Number], Poly]) -> Poly:
        """`p` with each power of an atom replaced."""
        return total(self.product(change(*power) for power in mono) * c for mono, c in p.items())

    def grouped(self, p: Poly, chosen: Callable[[Atom], Any]) -> dict[Monomial, Poly]:
        """`p` as monomials in the chosen atoms, with coefficients in the others."""
        groups: dict[Monomial, Poly] = {}
        for monomial, c in p.items():
            inside = tuple(power for power in monomial if chosen(self.atoms[power[0]]))
            outside = tuple(power for power in monomial if not chosen(self.atoms[power[0]]))
            groups.setdefault(inside, Poly())[outside] = c
        return groups

    def read(self, written: Any, allowed: Callable[[int, Fraction], bool]) -> Poly:
        """A polynomial that a hint spells out, in powers of atoms that are allowed there."""
        terms = [([(a, Fraction(*e)) for a, *e in mono], Fraction(*c)) for mono, *c in written]
        powers = [power for monomial, _ in terms for power in monomial]
        require(all(e > 0 and allowed(a, e) for a, e in powers), "a hint has a stray power")
        return total(self.term(*monomial) * c for monomial, c in terms)
