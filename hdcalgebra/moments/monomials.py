"""Sums of products of entries, and the changes of variables that simplify them.

A monomial is a sum, over bound indices, of a product of entries at affine forms, under linear
congruences and inequalities. Everything here is integer arithmetic that holds for every size.
"""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import chain, groupby, permutations, product
from math import factorial, prod
from typing import NamedTuple

# A form is a sorted tuple of (variable, coefficient). Variables from 0 up are bound, UNIT stands
# for the number 1, and those below it are parameters.
Form = tuple[tuple[int, int], ...]
Row = dict[int, int]
UNIT = -1

# A modulus is a positive number, SIDE for the symbolic size m, or INTEGERS for the index
# of a family, which runs between bounds and does not wrap.
INTEGERS = 0
SIDE = -1
Delta = tuple[int, Form]

APERIODIC = -1
MOST_ORDERS = 1500


class Atom(NamedTuple):
    """Something with entries: a vector, its means or variances, or an opaque term."""

    role: str  # random; or weight (not random), sign or norm, whose name is a key to its meaning
    name: str
    moduli: tuple[int, ...]
    kind: str = ""
    period: int = APERIODIC  # q for q-th roots of unity, 0 for any unit complex number
    twist: int = UNIT  # the parameter to whose power the entry is raised


class Factor(NamedTuple):
    atom: Atom
    power: int | Fraction
    place: tuple[Form, ...]


class Monomial(NamedTuple):
    sizes: tuple[int, ...] = ()  # the modulus of each bound variable
    factors: tuple[Factor, ...] = ()
    deltas: tuple[Delta, ...] = ()  # each form is 0 modulo its modulus
    bounds: tuple[Form, ...] = ()  # each form is at least 0

    def forms(self) -> list[Form]:
        places = (form for factor in self.factors for form in factor.place)
        return [*places, *(form for _, form in self.deltas), *self.bounds]


def variable(number: int) -> Form:
    return ((number, 1),)


def combine(*terms: tuple[int, Form]) -> Form:
    """The sum of the forms, each times its weight."""
    row: Row = {}
    for weight, form in terms:
        _add(row, weight, form)
    return _freeze(row)


def minus(a: Form, b: Form) -> Form:
    return combine((1, a), (-1, b))


def substitute(monomial: Monomial, values: Mapping[int, Form], offset: int = 0) -> Monomial:
    """Replace the variables in `values`, and add `offset` to the numbers of other bound ones."""

    def moved(form: Form) -> Form:
        if any(v in values for v, _ in form):
            return combine(
                *((c, values.get(v, variable(v + offset if v >= 0 else v))) for v, c in form)
            )
        return tuple((v + offset if v >= 0 else v, c) for v, c in form)

    return Monomial(
        monomial.sizes,
        tuple(Factor(f.atom, f.power, tuple(map(moved, f.place))) for f in monomial.factors),
        tuple((modulus, moved(form)) for modulus, form in monomial.deltas),
        tuple(map(moved, monomial.bounds)),
    )


def multiply(a: Monomial, b: Monomial, values: Mapping[int, Form] | None = None) -> Monomial:
    """The product, after replacing parameters of `b` by forms in the variables of `a`."""
    if values or (a.sizes and b.sizes):
        b = substitute(b, values or {}, len(a.sizes))
    return Monomial(
        a.sizes + b.sizes, a.factors + b.factors, a.deltas + b.deltas, a.bounds + b.bounds
    )


def conjugate(monomial: Monomial) -> Monomial:
    return monomial._replace(
        factors=tuple(
            Factor(atom, power if atom.period < 0 else -power, place)
            for atom, power, place in monomial.factors
        )
    )


def simplify(monomial: Monomial) -> tuple[tuple[int, ...], Monomial] | None:
    """An equal monomial, with the sizes of the indices that it no longer mentions; None for 0."""
    sizes = monomial.sizes
    places = [[dict(form) for form in factor.place] for factor in monomial.factors]
    deltas = [(modulus, dict(form)) for modulus, form in monomial.deltas if modulus != 1]
    bounds = [dict(form) for form in monomial.bounds]
    solved: set[int] = set()
    if deltas:
        rows = [*chain.from_iterable(places), *bounds, *(row for _, row in deltas)]
        remaining = _solve(sizes, deltas, rows, solved)
        if remaining is None:
            return None
        deltas = remaining
    tightest: dict[Form, int] = {}
    for row in bounds:
        constant, form = row.pop(UNIT, 0), _freeze(row)
        tightest[form] = min(constant, tightest.get(form, constant))
    if tightest.pop((), 0) < 0:
        return None
    powers: dict[tuple[Atom, tuple[Form, ...]], int | Fraction] = {}
    for (atom, power, _), place in zip(monomial.factors, places, strict=True):
        key = atom, tuple(map(_freeze, place, atom.moduli))
        power += powers.get(key, 0)
        powers[key] = power % atom.period if atom.period > 0 else power
    factors = [Factor(atom, power, place) for (atom, place), power in powers.items() if power]
    result = _echelon(
        Monomial(
            sizes,
            tuple(sorted(factors, key=_likeness)),
            tuple((modulus, _freeze(row)) for modulus, row in deltas),
            tuple(combine((1, form), (c, variable(UNIT))) for form, c in tightest.items()),
        )
    )
    unused = [size for v, size in enumerate(sizes) if v not in solved]
    for size in result.sizes:
        unused.remove(size)
    return tuple(unused), result


def canonical(monomial: Monomial) -> Monomial:
    """The least form of a simplified monomial over the orders of its like factors."""
    groups = [tuple(group) for _, group in groupby(monomial.factors, _likeness)]
    if not monomial.sizes or prod(factorial(len(group)) for group in groups) > MOST_ORDERS:
        return monomial
    orders = product(*map(permutations, groups))
    forms = (_echelon(monomial._replace(factors=sum(order, ()))) for order in orders)
    return min((form for form in forms if len(form.sizes) == len(monomial.sizes)), default=monomial)


def is_spare(sizes: Sequence[int], others: Iterable[Delta], last: Delta) -> bool:
    """Whether `last` takes each value equally often while the forms in `others` are held fixed."""
    rows = [(modulus, dict(form)) for modulus, form in (*others, last)]
    pivots = _hermite(sizes, rows)
    return pivots[-1] is not None and rows[-1][1][pivots[-1]] == 1


def components(monomial: Monomial) -> list[Monomial]:
    """Monomials that share no bound index and whose product is `monomial`."""
    items = [
        *(Monomial(factors=(factor,)) for factor in monomial.factors),
        *(Monomial(deltas=(delta,)) for delta in monomial.deltas),
        *(Monomial(bounds=(bound,)) for bound in monomial.bounds),
    ]
    parts: list[tuple[set[int], Monomial]] = []
    for item in items:
        used = {v for form in item.forms() for v, _ in form if v >= 0}
        linked = [part for part in parts if part[0] & used]
        parts = [part for part in parts if not part[0] & used]
        for variables, other in linked:
            used, item = used | variables, multiply(other, item)
        parts.append((used, item))
    return [
        _renumber(part._replace(sizes=monomial.sizes, factors=tuple(sorted(part.factors))))
        for _, part in parts
    ]


def _likeness(factor: Factor) -> tuple[Atom, int | Fraction]:
    return factor.atom, factor.power


def _freeze(row: Row, modulus: int = INTEGERS) -> Form:
    if modulus > 0:  # coefficients stay as they are, so that changes of variables commute with this
        row = {} if modulus == 1 else {**row, UNIT: row.get(UNIT, 0) % modulus}
        return tuple(sorted(item for item in row.items() if item[1]))
    return tuple(sorted(row.items()))


def _add(row: Row, weight: int, terms: Iterable[tuple[int, int]]) -> None:
    for v, c in terms:
        if total := row.get(v, 0) + weight * c:
            row[v] = total
        else:
            row.pop(v, None)


def _replace(rows: Iterable[Row], v: int, value: Row) -> None:
    for row in rows:
        if v in row:
            _add(row, row.pop(v), value.items())


def _isolate(row: Row, live: list[int], rows: list[Row]) -> int:
    """Change variables (Euclid) until one of `live` is left in `row`, with a positive weight."""
    while len(live) > 1:
        v = min(live, key=lambda u: abs(row[u]))
        _replace(rows, v, {u: 1 if u == v else -(row[u] // row[v]) for u in live})
        live = [u for u in live if u in row]
    if row[live[0]] < 0:
        _replace(rows, live[0], {live[0]: -1})
    return live[0]


def _solve(
    sizes: Sequence[int], pending: list[tuple[int, Row]], rows: list[Row], solved: set[int]
) -> list[tuple[int, Row]] | None:
    """Diagonalise the congruences, and substitute for each variable that one of them fixes."""
    kept: list[tuple[int, Row]] = []
    while True:
        choices = [
            (abs(c), number, v)
            for number, (modulus, row) in enumerate(pending)
            for v, c in row.items()
            if v >= 0 and sizes[v] == modulus and (modulus != INTEGERS or abs(c) == 1)
        ]
        if not choices:
            conditions = _conditions(pending)
            return None if conditions is None else kept + conditions
        _, number, v = min(choices)
        row = pending[number][1]
        if abs(row[v]) != 1:
            v = _isolate(row, [u for _, n, u in choices if n == number], rows)
        if abs(row[v]) == 1:
            del pending[number]
            _replace(rows, v, {u: -c * row[v] for u, c in row.items() if u != v})
            solved.add(v)
            continue
        others = [other for _, other in pending if other is not row and v in other]
        for other in others:
            _add(other, -(other[v] // row[v]), row.items())
        if not any(v in other for other in others):
            kept.append(pending.pop(number))


def _conditions(deltas: list[tuple[int, Row]]) -> list[tuple[int, Row]] | None:
    """Congruences among parameters, in row echelon form; None if they cannot hold."""
    result = []
    for modulus in sorted({modulus for modulus, row in deltas if row}):
        rows = [row for m, row in deltas if m == modulus] + [{UNIT: modulus}] * (modulus > 0)
        done: list[Row] = []
        for v in sorted({v for row in rows for v in row}, key=lambda v: (v == UNIT, -v)):
            while len(live := [row for row in rows if v in row]) > 1:
                _, least = min((abs(row[v]), number) for number, row in enumerate(live))
                pivot = live.pop(least)
                for row in live:
                    _add(row, -(row[v] // pivot[v]), pivot.items())
            if not live:
                continue
            rows = [row for row in rows if v not in row]
            pivot = {u: c if live[0][v] > 0 else -c for u, c in live[0].items()}
            for row in done:
                _add(row, -(row.get(v, 0) // pivot[v]), pivot.items())
            if v != UNIT or modulus < 0:
                done.append(pivot)
            elif pivot[v] != modulus:
                return None
        result += [(modulus, row) for row in done]
    return result


def _hermite(sizes: Sequence[int], forms: list[tuple[int, Row]]) -> list[int | None]:
    """Change variables so that each form brings in at most one new index, which is returned."""
    rows = [row for _, row in forms]
    pivots: list[int | None] = []
    seen = set()
    for number, (modulus, row) in enumerate(forms):
        live = [v for v in row if v >= 0 and v not in seen and sizes[v] == modulus != INTEGERS]
        if not live:
            pivots.append(None)
            continue
        v = _isolate(row, live, rows[number:])
        if len(row) > 1:
            shift = {u: -(c // row[v]) for u, c in row.items()}
            _replace(rows[number:], v, shift | {v: 1})
        pivots.append(v)
        seen.add(v)
    return pivots


def _echelon(monomial: Monomial) -> Monomial:
    """The Hermite form of the indices, for the factors in their present order."""
    if not monomial.sizes:
        return Monomial((), *(tuple(sorted(part)) for part in monomial[1:]))  # type: ignore[arg-type]
    places = [[dict(form) for form in factor.place] for factor in monomial.factors]
    deltas = [(modulus, dict(form)) for modulus, form in monomial.deltas]
    pairs = list(zip(monomial.factors, places, strict=True))
    entries = [item for f, place in pairs for item in zip(f.atom.moduli, place, strict=True)]
    _hermite(monomial.sizes, entries + deltas)
    return _renumber(
        Monomial(
            monomial.sizes,
            tuple(Factor(f.atom, f.power, tuple(map(_freeze, place))) for f, place in pairs),
            tuple((modulus, _freeze(row)) for modulus, row in deltas),
            monomial.bounds,
        )
    )


def _renumber(monomial: Monomial) -> Monomial:
    """Number the bound variables as they appear, and drop those that do not."""
    used = dict.fromkeys(v for form in monomial.forms() for v, _ in form if v >= 0)
    names = {v: number for number, v in enumerate(used)}

    def renamed(form: Form) -> Form:
        return tuple(sorted([(names.get(v, v), c) for v, c in form]))

    factors = (Factor(f.atom, f.power, tuple(map(renamed, f.place))) for f in monomial.factors)
    return Monomial(
        tuple(monomial.sizes[v] for v in used),
        tuple(sorted(factors)),
        tuple(sorted({(modulus, renamed(form)) for modulus, form in monomial.deltas})),
        tuple(sorted(map(renamed, monomial.bounds))),
    )
