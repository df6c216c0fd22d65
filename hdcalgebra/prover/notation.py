"""Writes the checker's polynomials as formulas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hdcalgebra.checker.indices import MOST_AXES, Factor, Form, summed
from hdcalgebra.checker.polynomials import Monomial, Number, Poly
from hdcalgebra.checker.terms import Terms
from hdcalgebra.errors import TooLarge
from hdcalgebra.prover import formulas as f
from hdcalgebra.prover.definitions import Letters, Place, axis_of, moved_place
from hdcalgebra.prover.formulas import Formula


@dataclass(frozen=True)
class Notation:
    """Formulas for the entry at `place`. `taken` counts the indices that are in use."""

    algebra: Terms
    letters: Letters
    place: Place
    taken: int = 0

    def poly(self, p: Poly) -> Formula:
        if len(p) > f.LONGEST // 4:
            raise TooLarge("A formula is too long to read.")
        terms = [(c < 0, not mono, f.scaled(c, self.monomial(mono))) for mono, c in p.items()]
        return f.plus(term[2] for term in sorted(terms, key=lambda t: (*t[:2], t[2].text)))

    def monomial(self, monomial: Monomial) -> list[Formula]:
        powers = [(self.algebra.atoms[a].varies, self.power(a, e)) for a, e in monomial]
        return [p for _, p in sorted(powers, key=lambda p: (p[1].open_ended, p[0], p[1].text))]

    def power(self, atom: int, e: Number) -> Formula:
        """A fraction goes into the exponent of a phase, since (x^a)^(1/2) is not x^(a/2)."""
        facts = self.algebra.atoms[atom]
        match facts.key if facts.values == "phase" and e.denominator > 1 else None:
            case "net", ((leaf, _, index),):
                return self.net([(leaf, e, index)])
            case "moved", by, times, inner:
                source = moved_place(by, self.poly(times), self.place, self.letters.rank)
                return replace(self, place=source).power(inner.atom, e)
            case "phase", base, exponent:
                return f.power(self.poly(base), self.poly(exponent * e))
        return f.power(self.atom(atom), f.number(e))

    def atom(self, atom: int) -> Formula:
        facts = self.algebra.atoms[atom]
        match facts.key:
            case "net", factors:
                return self.net(factors)
            case ("root",):
                return Formula("ω", r"\omega")
            case ("m",):
                return self.letters.side
            case "index", role, k:
                return f.name(
                    f"{next(self.letters.unused('hg' if role == 'bound' else 'gh'))}{k or ''}"
                )
            case "variable", name, _, subscript:
                whole = f.name(name) if subscript is None else f.member(name, self.poly(subscript))
                return f.entry(whole, self.place) if facts.varies else whole
            case "conjugate", inner:
                return f.call("conj", self.atom(inner))
            case "moved", by, times, inner:
                source = moved_place(by, self.poly(times), self.place, self.letters.rank)
                return replace(self, place=source).poly(inner)
            case "sum" | "folded" as kind, index, body, stop:
                span = [f.joined(self.atom(index), "<", "<", self.poly(stop))]
                if kind == "sum":
                    return f.over(span, self.poly(body))
                return f.entry(f.over(span, self.vector(body), "⊗"), self.place)
            case "spectral" | "fold", base, exponent:
                return f.entry(f.power(self.vector(base), self.poly(exponent)), self.place)
            case "phase" | "exponential", base, exponent:
                return f.power(self.poly(base), self.poly(exponent))
            case "abs", q:
                return self.poly(q) if self.algebra.side_of(q) > 0 else f.call("abs", self.poly(q))
            case "floor", a, b:
                quotient = f.joined(self.poly(a).closed(), "/", "/", self.poly(b).at_least(f.POWER))
                return f.call("floor", quotient)
            case "reciprocal", p:
                return f.power(self.poly(p), f.number(-1))
        return f.call(facts.key[0], *map(self.poly, facts.key[1:]))

    def vector(self, p: Poly) -> Formula:
        """A whole vector: a variable's name, or a formula for the entry at a dot."""
        key = self.algebra.leaf_of(p.atom) if p.atom else ()
        if key[:1] == ("variable",) and key[3] is None:
            return f.name(key[1])
        dots = [Formula("·" * k, r"\cdot " * k) for k in range(1, self.letters.rank + 1)]
        return replace(self, place=dots).poly(p)

    def index_names(self, factors: Iterable[Factor]) -> dict[int, Formula]:
        bound = summed(factors)
        return dict(zip(bound, self.letters.indices(self.taken, len(bound)), strict=True))

    def net(self, factors: Sequence[Factor], names: dict[int, Formula] | None = None) -> Formula:
        names = self.index_names(factors) if names is None else names
        parts = []
        for leaf, e, index in factors:
            place = [self.form(form, names) for form in index]
            inner = replace(self, place=self.place if index == self.algebra.here else place)
            inner = replace(inner, taken=self.taken + len(names))
            parts.append(inner.power(leaf, e) if leaf > 0 else f.call("δ", *place))
        return f.over(list(names.values()), f.times(parts))

    def form(self, form: Form, names: dict[int, Formula]) -> Formula:
        free = [
            (c, axis_of(self.place, v, self.letters.rank)) for v, c in form if 0 <= v < MOST_AXES
        ]
        bound = sorted(((c, names[v]) for v, c in form if v < 0), key=lambda term: term[1].text)
        return f.index_sum([*free, *bound, (1, self.poly(self.algebra.offset(form)))])
