"""Changes of the indices of summation that hold for every size at once.

A form is an integer combination of variables: the coordinate along each axis (0 to 3), indices of
summation (negative), and atoms that stand for offsets. A factor is a power of one entry of a
leaf, with a form for each axis. A negative leaf is a delta: 1 where its one form is 0, else 0.
"""

from collections.abc import Iterable, Mapping, Sequence

from hdcalgebra.checker.polynomials import Budget, Number

Form = tuple[tuple[int, int], ...]
Factor = tuple[int, Number, tuple[Form, ...]]
MOST_AXES = 4


def combine(terms: Iterable[tuple[int, int]]) -> Form:
    sums: dict[int, int] = {}
    for variable, c in terms:
        sums[variable] = sums.get(variable, 0) + c
    return tuple(sorted(term for term in sums.items() if term[1]))


def minus(a: Form, b: Form) -> Form:
    return combine((*a, *((variable, -c) for variable, c in b)))


def replaced(factors: Iterable[Factor], forms: Mapping[int, Form]) -> list[Factor]:
    """The factors with forms in the place of some variables."""

    def put(form: Form) -> Form:
        return combine((w, c * k) for v, c in form for w, k in forms.get(v, ((v, 1),)))

    return [(leaf, power, tuple(map(put, index))) for leaf, power, index in factors]


def summed(factors: Iterable[Factor]) -> list[int]:
    """The indices of summation, in order of appearance."""
    found = (v for _, _, index in factors for form in index for v, _ in form if v < 0)
    return list(dict.fromkeys(found))


def hermite(factors: Sequence[Factor], budget: Budget) -> list[Factor]:
    """The same sum in Hermite form. Each step is j -> -j or j -> j - (other variables)."""
    rows = [dict(form) for _, _, index in factors for form in index]

    def substitute(j: int, form: dict[int, int]) -> None:
        """Add `form` to j everywhere."""
        form = {v: c for v, c in form.items() if c}
        for row in [row for row in rows if j in row] if form else ():
            budget.spend(1 + (len(form) + len(rows) >> 3))
            times = row[j]
            for v, c in form.items():
                row[v] = row.get(v, 0) + times * c
                if not row[v]:
                    del row[v]

    settled: set[int] = set()
    for row in rows:
        while fresh := sorted((abs(c), v) for v, c in row.items() if v < 0 and v not in settled):
            j = fresh[0][1]
            if row[j] < 0:
                substitute(j, {j: -2})
            alone = len(fresh) == 1
            others = row if alone else [v for _, v in fresh]
            substitute(j, {v: -(row[v] // row[j]) for v in others if v != j})
            if alone:
                settled.add(j)
    forms = (tuple(sorted(row.items())) for row in rows)
    return [(leaf, power, tuple(next(forms) for _ in index)) for leaf, power, index in factors]


def components(factors: Sequence[Factor]) -> list[list[Factor]]:
    """The factors in groups that share no index of summation, each in its given order."""
    parent = list(range(len(factors)))

    def root(k: int) -> int:
        while parent[k] != k:
            parent[k] = parent[parent[k]]
            k = parent[k]
        return k

    first: dict[int, int] = {}
    for k, factor in enumerate(factors):
        for j in summed([factor]):
            parent[root(first.setdefault(j, k))] = root(k)
    groups: dict[int, list[Factor]] = {}
    for k, factor in enumerate(factors):
        groups.setdefault(root(k), []).append(factor)
    return list(groups.values())
