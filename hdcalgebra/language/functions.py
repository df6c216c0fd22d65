"""The names of the claim language, for building terms in Python."""

from collections.abc import Callable, Iterable
from typing import Any

from hdcalgebra.errors import InputError
from hdcalgebra.language.terms import Name, Term, apply

d, one, zero = Name("d"), Name("one"), Name("zero")


def vectors(names: str, kind: str | None = None) -> Any:
    """Variables, named apart by spaces or commas. `kind` declares them as `let` would."""
    words = names.replace(",", " ").split()
    if not words or not all(word.isidentifier() for word in words):
        raise InputError(f"Expected names such as 'x y', not {names!r}.")
    made = tuple(Name(word, kind) for word in words)
    return made if made[1:] else made[0]


def scalars(names: str) -> Any:
    """Variables that range over the real numbers."""
    return vectors(names, "scalar")


def integers(names: str) -> Any:
    """Variables for shifts, counts and indices."""
    return vectors(names, "integer")


def _function(name: str, meaning: str) -> Callable[..., Term]:
    def function(*operands: Any) -> Term:
        listed = len(operands) == 1 and isinstance(operands[0], Iterable)
        return apply(name, *(operands[0] if listed else operands))

    function.__name__ = function.__qualname__ = name
    function.__doc__ = meaning
    return function


bind = _function("bind", "bind(x, y, ...): binding, folded from the left.")
bundle = _function("bundle", "bundle(x, y, ...): the sum, or in BSC the majority.")
inverse = _function("inverse", "inverse(x): the model's standard inverse, exact or not.")
unbind = _function("unbind", "unbind(z, y): z * ~y.")
path = _function("path", "path(a, b, c, ...): a * permute(b, 1) * permute(c, 2) ...")
sequence = _function("sequence", "sequence(a, b, ...): bundle(a, permute(b, 1), ...).")
sign = _function("sign", "sign(x): +1 or -1 by entry, with sign(0) = +1.")
normalize = _function("normalize", "normalize(x): x / norm(x).")
reciprocal = _function("reciprocal", "reciprocal(x): 1 / x[i] by entry.")
dot = _function("dot", "dot(x, y): the real part of the inner product.")
norm = _function("norm", "norm(x): the length of x.")
cos = _function("cos", "cos(x, y): dot(x, y) / (norm(x) * norm(y)).")
hamming = _function("hamming", "hamming(x, y): the fraction of entries that differ.")
sqrt = _function("sqrt", "sqrt(s): the square root of a scalar.")
gcd = _function("gcd", "gcd(a, b): the greatest common divisor of two integers.")
E = _function("E", "E(q): the mean over independent draws, by entry for a vector.")
Var = _function("Var", "Var(q): the variance over independent draws, by entry for a vector.")
Cov = _function("Cov", "Cov(p, q): the covariance over independent draws.")
limit = _function("limit", "limit(q): the value as d grows without bound.")
KL = _function("KL", "KL(p, q): the divergence between gaussian or dirichlet variables.")


def permute(x: Term, k: Any = 1, by: Term | str | None = None) -> Term:
    """The cyclic shift of x by k, or the permutation `by` applied k times."""
    keyword = [] if by is None else [apply("by", Name(by) if isinstance(by, str) else by)]
    return apply("permute", x, k, *keyword)


def sum_over(body: Term, index: Term, count: Any) -> Term:
    """sum(body for index in range(count)), where the count may be symbolic."""
    return apply("sum", apply("for", index, body, 0, count))


def bind_over(body: Term, index: Term, count: Any) -> Term:
    """bind(body for index in range(count)), where the count may be symbolic."""
    return apply("bind", apply("for", index, body, 0, count))


def bundle_over(body: Term, index: Term, count: Any) -> Term:
    """bundle(body for index in range(count)), where the count may be symbolic."""
    return apply("bundle", apply("for", index, body, 0, count))
