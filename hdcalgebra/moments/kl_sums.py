"""A standard form for sums over entries, which shows when two formulas with KL are equal."""

import sympy as sp

from hdcalgebra.moments.formulas import expanded
from hdcalgebra.moments.functions import Remainder

_Place = sp.Function("Place", integer=True)  # (form, size): a subscript that wraps around
_Total = sp.Function("Total")  # (summand, index, low, high)


def is_zero(formula: sp.Expr, shape: tuple[sp.Expr, ...]) -> bool:
    """Whether the formula cancels, once each sum is split into sums of single products."""
    vectors = (x for x in formula.atoms(sp.Indexed) if len(x.indices) >= len(shape))
    wrapped = {
        x: x.base[*x.indices[: -len(shape)], *map(_place, x.indices[-len(shape) :], shape)]
        for x in vectors
        if x.base.name.startswith(("mu_", "var_", "alpha_"))
    }
    bare = formula.replace(lambda e: isinstance(e, sp.Sum), lambda e: sp.Sum(*e.args))
    return bool(_multiplied_out(bare.xreplace(wrapped).replace(sp.Sum, _split)) == 0)


def _place(subscript: sp.Expr, size: sp.Expr) -> sp.Expr:
    wraps = isinstance(subscript, sp.Mod | Remainder) and subscript.args[1] == size
    return _Place(subscript.args[0] if wraps else subscript, size)


def _split(body: sp.Expr, *limits: sp.Tuple) -> sp.Expr:
    for index, low, high in limits:
        parts = (
            t.as_independent(index, as_Add=False) for t in sp.Add.make_args(_multiplied_out(body))
        )
        body = sp.Add(*(outside * _total(inside, index, low, high) for outside, inside in parts))
    return body


def _total(summand: sp.Expr, index: sp.Symbol, low: sp.Expr, high: sp.Expr) -> sp.Expr:
    if summand == 1:
        return high - low + 1
    # Named by its height, an index differs from those of all the sums inside it.
    height = max((int(inner.args[1].name) for inner in summand.atoms(_Total)), default=0) + 1
    standard = sp.Symbol(str(height), integer=True)
    start = _reindexed(summand, index, high + 1) if low == 0 else index
    return _Total(summand.xreplace({index: start.xreplace({index: standard})}), standard, low, high)


def _reindexed(summand: sp.Expr, index: sp.Symbol, size: sp.Expr) -> sp.Expr:
    """A change of index that leaves the first array unshifted, if the summand is periodic."""
    places = [
        p for p in summand.atoms(_Place) if p.args[1] == size and p.args[0].diff(index).is_Integer
    ]
    if summand.xreplace({place: sp.Dummy() for place in places}).has(index):
        return index
    for entry in sorted(summand.atoms(sp.Indexed), key=str):
        for form in (place.args[0] for place in entry.indices if place in places):
            if (slope := form.diff(index)) in (1, -1):
                return slope * (index - form.subs(index, 0))
    return index


def _multiplied_out(formula: sp.Expr) -> sp.Expr:
    """Products multiplied out, and the logarithms of products of variances split."""
    entries = (x for x in formula.atoms(sp.Indexed) if x.base.name.startswith("var_"))
    masks = {x: sp.Dummy(positive=True) for x in sorted(entries, key=str)}
    masked = formula.xreplace({t: t for t in formula.atoms(_Total)} | masks)
    masked = masked.replace(sp.log, lambda x: sp.expand_log(sp.log(sp.factor_terms(x))))
    masked = masked.replace(sp.Pow, lambda x, n: sp.factor_terms(x) ** n if n.is_negative else x**n)
    return expanded(masked.xreplace({mask: x for x, mask in masks.items()}))
