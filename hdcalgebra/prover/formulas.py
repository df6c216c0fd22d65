"""Formulas and sentences that are built in plain text and in LaTeX at once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction

from hdcalgebra.errors import TooLarge
from hdcalgebra.language.printing import latex_name
from hdcalgebra.text import escaped

SUM, PRODUCT, POWER, ATOM = range(4)
LONGEST = 260  # characters of plain text


@dataclass(frozen=True)
class Formula:
    """`level` says how tightly it binds. An `open_ended` one ends in a sum over an index."""

    text: str
    latex: str
    level: int = ATOM
    open_ended: bool = False
    terms: tuple["Formula", ...] = field(default=(), compare=False)  # those of a sum

    def __post_init__(self) -> None:
        if len(self.text) > LONGEST:
            raise TooLarge("A formula is too long to read.")

    def at_least(self, level: int) -> "Formula":
        if self.level >= level:
            return self
        return Formula(f"({self.text})", rf"\left({self.latex}\right)")

    def closed(self) -> "Formula":
        return self.at_least(POWER if self.open_ended else PRODUCT)


def name(text: str) -> Formula:
    return Formula(text, latex_name(text))


def number(value: int | Fraction) -> Formula:
    top, bottom = abs(value.numerator), value.denominator
    if top.bit_length() + bottom.bit_length() > 4 * LONGEST:
        raise TooLarge("A number is too long to read.")
    size = Formula(str(top), str(top))
    if bottom > 1:
        size = Formula(f"{top}/{bottom}", rf"\tfrac{{{top}}}{{{bottom}}}", PRODUCT)
    return negative(size) if value < 0 else size


def negative(part: Formula) -> Formula:
    part = part.at_least(PRODUCT)
    return Formula(f"-{part.text}", f"-{part.latex}", SUM)


def plus(parts: Iterable[Formula]) -> Formula:
    terms = tuple(term for part in parts if part.text != "0" for term in part.terms or [part])
    first, *rest = terms or [number(0)]
    for part in rest:
        sign, skip = (" - ", 1) if part.text[0] == "-" else (" + ", 0)
        first = Formula(
            first.text + sign + part.text[skip:], first.latex + sign + part.latex[skip:], SUM
        )
    return replace(first, terms=terms) if rest else first


def index_sum(parts: Iterable[tuple[int, Formula]]) -> Formula:
    """An integer combination of indices, multiplied out, with the positive terms first."""
    terms = []
    for c, part in parts:
        for term in (part.terms or [part]) if c and part.text != "0" else ():
            flipped = term.text[0] == "-"
            bare = Formula(term.text[1:], term.latex[1:], PRODUCT) if flipped else term
            terms.append(scaled(-c if flipped else c, [bare]))
    return plus(sorted(terms, key=lambda term: term.text[0] == "-"))


def times(parts: Iterable[Formula]) -> Formula:
    kept = [part for part in parts if part.text != "1"] or [number(1)]
    if len(kept) == 1:
        return kept[0]
    if kept[0].text == "-1":
        return negative(times(kept[1:]))
    kept = [*(part.closed() for part in kept[:-1]), kept[-1].at_least(PRODUCT)]
    text, latex = kept[0].text, kept[0].latex
    for part in kept[1:]:
        digit = part.text[0].isdigit()
        text += (" · " if digit else " ") + part.text
        latex += (r" \cdot " if digit else r"\, ") + part.latex
    return Formula(text, latex, PRODUCT, kept[-1].open_ended)


def scaled(c: int | Fraction, parts: Iterable[Formula]) -> Formula:
    product = times([number(-c if c < 0 else c), *parts])
    return negative(product) if c < 0 else product


def power(base: Formula, exponent: Formula) -> Formula:
    if exponent.text == "1":
        return base
    if exponent.text in ("-1", "-1/2"):
        below = (base if exponent.text == "-1" else power(base, number(Fraction(1, 2)))).at_least(
            POWER
        )
        inside = base.latex if exponent.text == "-1" else below.latex
        return Formula(f"(1/{below.text})", rf"\frac{{1}}{{{inside}}}", POWER)
    if exponent.text == "1/2":
        return Formula(f"sqrt({base.text})", rf"\sqrt{{{base.latex}}}")
    base, small = base.at_least(ATOM), exponent.latex
    if re.fullmatch(r"[-0-9/]+", exponent.text):
        small = exponent.text
    text = f"{base.text}^{exponent.at_least(ATOM).text}"
    return Formula(text, f"{{{base.latex}}}^{{{small}}}", POWER)


def listed(parts: Sequence[Formula]) -> Formula:
    if len(parts) == 1:
        return parts[0]
    return Formula(", ".join(p.text for p in parts), ", ".join(p.latex for p in parts), SUM)


def call(function: str, *args: Formula) -> Formula:
    inner = listed(args)
    shapes = {
        "abs": (f"|{inner.text}|", rf"\left\lvert {inner.latex} \right\rvert"),
        "conj": (f"conj({inner.text})", rf"\overline{{{inner.latex}}}"),
        "δ": (f"δ({inner.text})", rf"\delta\left({inner.latex}\right)"),
    }
    usual = f"{function}({inner.text})", rf"\mathrm{{{function}}}\left({inner.latex}\right)"
    return Formula(*shapes.get(function, usual))


def applied(function: Formula, args: Sequence[Formula]) -> Formula:
    inner = listed(args)
    return Formula(f"{function.text}({inner.text})", rf"{function.latex}\left({inner.latex}\right)")


def member(family: str, subscript: Formula) -> Formula:
    text = f"{family}_{subscript.at_least(ATOM).text}"
    return Formula(text, f"{{{latex_name(family)}}}_{{{subscript.latex}}}")


def entry(vector: Formula, place: Sequence[Formula]) -> Formula:
    vector, inner = vector.at_least(ATOM), listed(place)
    return Formula(f"{vector.text}[{inner.text}]", f"{vector.latex}[{inner.latex}]")


def joined(a: Formula, text: str, latex: str, b: Formula) -> Formula:
    return Formula(f"{a.text} {text} {b.text}", f"{a.latex} {latex} {b.latex}", SUM)


def equation(a: Formula, b: Formula) -> Formula:
    return joined(a, "=", "=", b)


def over(indices: Sequence[Formula], body: Formula, sign: str = "Σ") -> Formula:
    """A sum over some indices, or with another sign a binding."""
    if not indices:
        return body
    below, body = listed(indices), body.at_least(PRODUCT)
    small = below.text if below.level == ATOM else f"{{{below.text.replace(', ', ',')}}}"
    command = {"Σ": r"\sum", "⊗": r"\bigotimes"}[sign]
    latex = rf"{command}_{{{below.latex}}} {body.latex}"
    return Formula(f"{sign}_{small} {body.text}", latex, PRODUCT, open_ended=True)


@dataclass(frozen=True)
class Line:
    """A sentence, and perhaps formulas displayed under it."""

    text: str
    markdown: str


def line(*parts: str | Formula, shown: Sequence[Formula] = ()) -> Line:
    text = "".join(part if isinstance(part, str) else part.text for part in parts)
    markdown = "".join(escaped(part) if isinstance(part, str) else _inline(part) for part in parts)
    return Line(
        "\n".join([text, *(formula.text for formula in shown)]),
        "\n\n".join([markdown, *(f"$${formula.latex}$$" for formula in shown)]),
    )


def _inline(formula: Formula) -> str:
    return f"${formula.latex}$"
