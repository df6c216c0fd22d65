"""Prints polynomials in entries as short text."""

from itertools import islice

import sympy as sp

from hdcalgebra.moments.counting import INDEX_LETTERS, closed
from hdcalgebra.moments.draws import SIGNUM
from hdcalgebra.moments.monomials import INTEGERS, UNIT, Atom, Factor, Form, Monomial, combine
from hdcalgebra.moments.polynomials import Polynomial, Ring, size_of
from hdcalgebra.text import clipped

MOST_TERMS = 3


class Notation:
    """`sum[j, l < n](...)` runs over a whole axis in j, and from 0 to n - 1 in l."""

    def __init__(self, ring: Ring) -> None:
        self.ring, self.public = ring, ring.domain.public
        self.arguments: dict[Atom, str] = {}
        self.entries = {
            form[0][0]: f"{ring.domain.entry}{axis if ring.axes[1:] else ''}"
            for axis, form in enumerate(ring.entry)
        }

    def polynomial(self, polynomial: Polynomial) -> str:
        shown = [clipped(self.term(*term)) for term in islice(polynomial.items(), MOST_TERMS)]
        more = [f"... ({len(polynomial):,} terms)"] * (len(polynomial) > MOST_TERMS)
        return " + ".join([*shown, *more]).replace("+ -", "- ") or "0"

    def term(self, monomial: Monomial, coefficient: sp.Expr) -> str:
        if monomial.sizes and not (
            monomial.factors or self.ring.is_in_loop({monomial: coefficient})
        ):
            return str(self.public(closed(self.ring, {monomial: coefficient})))
        letters = list(islice(self.ring.domain.unused_names(INDEX_LETTERS), len(monomial.sizes)))
        parts = [self.factor(factor, letters) for factor in monomial.factors]
        for size, form in monomial.deltas:
            wraps = f" mod {self.public(size_of(size))}" * (size != INTEGERS)
            parts.append(f"[{self.index(form, letters)} = 0{wraps}]")
        heads = list(letters)
        for form in monomial.bounds:
            (v, c), rest = form[-1], form[:-1]
            if v >= 0 and c == -1 and heads[v].endswith(letters[v]):
                heads[v] += f" < {self.index(combine((1, rest), (1, ((UNIT, 1),))), letters)}"
            elif v >= 0 and c == 1 and heads[v].startswith(letters[v]):
                heads[v] = f"{self.index(combine((-1, rest)), letters)} <= " * bool(rest) + heads[v]
            elif v >= 0 or not sp.Add(*(c * self.ring.value(u) for u, c in form)).is_nonnegative:
                parts.append(f"[{self.index(form, letters)} >= 0]")
        body, scale = " * ".join(parts), str(self.public(coefficient))
        body = f"sum[{', '.join(heads)}]({body or 1})" if heads else body
        if not body or coefficient in (1, -1):
            return "-" * (coefficient == -1) + body if body else scale
        return f"({scale}) * {body}" if coefficient.is_Add else f"{scale} * {body}"

    def index(self, form: Form, letters: list[str]) -> str:
        text = ""
        for v, c in sorted(form, key=lambda item: (item[0] == UNIT, item[1] < 0)):
            name = letters[v] if v >= 0 else self.entries.get(v) or self.public(self.ring.value(v))
            size = abs(c) if v == UNIT else name if abs(c) == 1 else f"{abs(c)}*{name}"
            text += f" {'+-'[c < 0]} {size}"
        return "-" + text[3:] if text.startswith(" -") else text[3:] or "0"

    def factor(self, factor: Factor, letters: list[str]) -> str:
        atom, place = factor.atom, ", ".join(self.index(form, letters) for form in factor.place)
        if atom in self.ring.arguments and atom not in self.arguments:
            self.arguments[atom] = clipped(self.polynomial(self.ring.arguments[atom]))
        if atom.role == "norm":
            text = f"({self.arguments[atom]})"
        elif atom.role == "sign":
            text = f"sign({self.arguments[atom]})[{place}]"
        else:
            text = f"{atom.name.replace('#', '_')}[{place}]"
            text = f"sign({text})" if SIGNUM in atom.kind else text
        power = sp.Rational(factor.power) * self.public(self.ring.value(atom.twist))
        if power == -1 and atom.role == "random":
            return f"conj({text})"
        is_plain = power.is_Symbol or (power.is_Integer and power > 0)
        return text if power == 1 else f"{text}**{power}" if is_plain else f"{text}**({power})"
