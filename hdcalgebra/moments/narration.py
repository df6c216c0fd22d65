"""Tells the steps of a derivation. Formulas stand between backticks."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

import sympy as sp

from hdcalgebra.language import Node, show
from hdcalgebra.models import Normal, Uniform, d, m
from hdcalgebra.moments.counting import INDEX_LETTERS, closed
from hdcalgebra.moments.draws import SIGNUM
from hdcalgebra.moments.formulas import tidy
from hdcalgebra.moments.monomials import INTEGERS, UNIT, Atom, Factor, Form, Monomial
from hdcalgebra.moments.polynomials import Polynomial, Ring, size_of
from hdcalgebra.moments.series import NOTHING, Series

MOST_STEPS = 60
_MOST_TERMS = 3
_MOST_CHARACTERS = 240
_LAWS = {
    "bipolar": "+1 or -1 with equal chance",
    "phasor": "unit phases, uniform on the circle",
    "levels": "uniform on the roots of unity",
    "gaussian": "normal, each with a mean `mu` and a variance `var` of its own",
}


def clipped(text: str) -> str:
    return text if len(text) <= _MOST_CHARACTERS else f"{text[:_MOST_CHARACTERS]} ..."


class Narrator:
    """Collects the steps of one problem."""

    def __init__(self, ring: Ring) -> None:
        self.ring, self.domain = ring, ring.domain
        self.told: list[str] = []
        self.shown: dict[Atom, str] = {}

    @property
    def steps(self) -> tuple[str, ...]:
        return (*self.draws(), *self.told)

    @property
    def is_full(self) -> bool:
        return len(self.told) > MOST_STEPS

    def mark(self) -> int:
        return len(self.told)

    def forget(self, mark: int) -> None:
        del self.told[mark:]

    def say(self, step: str) -> None:
        if not self.is_full:
            self.told.append(step if len(self.told) < MOST_STEPS else "The rest goes likewise.")

    def draws(self) -> list[str]:
        problem, steps = self.domain.problem, []
        for kind in dict.fromkeys(problem.kinds.values()):
            names = problem.names(kind)
            listed, draw = f"`{clipped(', '.join(names))}`", problem.draw_of(names[0])
            law = _LAWS.get(kind)
            if isinstance(draw, Normal):
                law = f"normal with mean 0 and variance `{draw.variance}`"
            elif isinstance(draw, Uniform):
                law = f"uniform on `[{draw.low}, {draw.high}]`"
            if kind == "unitary":
                steps.append(f"Draw {listed} independently and uniformly from the unitary vectors.")
            elif law:
                bits = " A bit b is read as `(-1)**b`." * (problem.model.levels == 2)
                steps.append(f"The entries of {listed} are independent and {law}.{bits}")
        return steps

    def operands(self, term: Node, operands: Sequence[Polynomial]) -> None:
        for letter, arg, operand in zip("qr", term.args, operands, strict=False):
            what = f"entry {self.domain.entry} of " * arg.is_vector + f"`{clipped(show(arg))}`"
            if not self.is_full:
                self.say(f"Write {what} by coordinate: `{letter} = {self.polynomial(operand)}`.")

    def mean(self, label: str, trace: Sequence[tuple[str, Polynomial]], mean: Polynomial) -> None:
        if self.is_full:
            return None
        if not mean:
            return self.say(f"Every term has mean zero: `E({label}) = 0`.")
        for name, left in islice(trace[:-1], 2):
            self.say(
                f"Average `{label}` over `{name}`. Only entries that meet at one index have a "
                f"joint mean, which leaves `{self.polynomial(left)}`."
            )
        rest = "the rest" if trace[1:] else "each way in which entries can meet"
        return self.say(
            f"Average over {rest}, and count the indices that meet: "
            f"`E({label}) = {self.formula(mean)}`."
        )

    def expansion(self, term: Node) -> None:
        self.say(
            f"`{clipped(show(term))}` holds a random norm. Write each polynomial in it as its "
            "exact mean plus a noise, expand in powers of the noises, and average the terms."
        )

    def concentration(self, part: Polynomial, mean: Polynomial, variance: Polynomial) -> None:
        if not self.is_full:
            self.say(
                f"`{self.polynomial(part)}` has mean `{self.formula(mean)}` and variance "
                f"`{self.formula(variance)}`."
            )

    def limit(self, term: Node, series: Series, value: sp.Expr) -> None:
        self.say(
            f"At large d, `{clipped(show(term))} = {self.series(series)}`, which tends to "
            f"`{self.domain.public(value)}`."
        )

    def order(self, power: Fraction | float) -> str:
        """The size m**power as an order in d."""
        exponent = sp.Rational(power) / self.domain.problem.model.shape.count(m)
        return f"O(1/{d**-exponent})" if exponent < 0 else f"O({d**exponent})"

    def series(self, series: Series) -> str:
        text, rest = clipped(str(self.domain.public(series.formula))), series.noise.size
        return text if rest == NOTHING else f"{text} + {self.order(rest)}"

    def formula(self, polynomial: Polynomial) -> str:
        if len(polynomial) > 8 * _MOST_TERMS:
            return self.polynomial(polynomial)
        return clipped(str(self.domain.public(tidy(closed(self.ring, polynomial)))))

    def polynomial(self, polynomial: Polynomial) -> str:
        shown = [self.term(*term) for term in islice(polynomial.items(), _MOST_TERMS)]
        more = [f"... ({len(polynomial):,} terms)"] * (len(polynomial) > _MOST_TERMS)
        return " + ".join([*map(clipped, shown), *more]).replace("+ -", "- ") or "0"

    def argument(self, atom: Atom) -> str:
        if atom not in self.shown:
            self.shown[atom] = clipped(self.polynomial(self.ring.arguments[atom]))
        return self.shown[atom]

    def term(self, monomial: Monomial, coefficient: sp.Expr) -> str:
        ring, public = self.ring, self.domain.public
        letters = list(islice(self.domain.unused_names(INDEX_LETTERS), len(monomial.sizes)))
        entries = [str(self.domain.entry) + str(k) * bool(ring.axes[1:]) for k in range(4)]
        named = {form[0][0]: name for form, name in zip(ring.entry, entries, strict=False)}

        def index(form: Form) -> str:
            text = ""
            for v, c in sorted(form, key=lambda item: (item[0] == UNIT, item[1] < 0)):
                name = letters[v] if v >= 0 else named.get(v) or str(public(ring.value(v)))
                size = str(abs(c)) if v == UNIT else name if abs(c) == 1 else f"{abs(c)}*{name}"
                text += f" {'+-'[c < 0]} {size}"
            return "-" + text[3:] if text[:2] == " -" else text[3:] or "0"

        def factor(f: Factor) -> str:
            place = ", ".join(map(index, f.place))
            text = f"{f.atom.name.replace('#', '_')}[{place}]"
            if f.atom.role == "norm":
                text = f"({self.argument(f.atom)})"
            elif f.atom.role == "sign":
                text = f"sign({self.argument(f.atom)})[{place}]"
            text = f"sign({text})" if SIGNUM in f.atom.kind else text
            times = sp.Rational(f.power) * public(ring.value(f.atom.twist))
            return (
                text
                if times == 1
                else text
                + "**"
                + (
                    str(times)
                    if times.is_Symbol or (times.is_Integer and times > 0)
                    else f"({times})"
                )
            )

        parts = list(map(factor, monomial.factors))
        for size, form in monomial.deltas:
            wraps = f" mod {public(size_of(size))}" * (size != INTEGERS)
            parts.append(f"[{index(form)} = 0{wraps}]")
        parts += [f"[{index(form)} >= 0]" for form in monomial.bounds]
        body = " * ".join(parts)
        body = f"sum[{', '.join(letters)}]({body})" if letters else body
        scale = str(public(coefficient))
        if not body or abs(coefficient) == 1:
            return "-" * (coefficient == -1) + body if body else scale
        return f"({scale}) * {body}" if coefficient.is_Add else f"{scale} * {body}"
