"""Independent random values for the names of a problem."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from hdcalgebra.errors import TooLarge, Undefined, Unsupported
from hdcalgebra.language import Node, Problem, elaborate, walk
from hdcalgebra.language.integers import bounds, holds, position
from hdcalgebra.language.nodes import MOST_UNROLLED, RANGES
from hdcalgebra.language.problem import VECTOR_KINDS
from hdcalgebra.models import Model, m
from hdcalgebra.reference.evaluation import evaluate
from hdcalgebra.reference.numbers import Array

_TRIES = 500


def family_sizes(problem: Problem, values: Mapping[str, Any], d: int) -> dict[str, int]:
    """How many members of each family are used at these integers.

    A member in an empty range counts if its subscript has a value without that range's index.
    """
    sizes = dict.fromkeys(sorted(problem.families), 0)
    pending: list[tuple[tuple[Node, ...], Mapping[str, Any], bool]] = []
    pending.append(((*problem.sides, *problem.conditions) if sizes else (), values, False))
    for roots, scope, in_empty in pending:
        excused = (KeyError, Undefined) if in_empty else ()
        stack = list(roots)
        while stack:
            term = stack.pop()
            if term.op == "member":
                if any(part.op == "member" for part in walk(*term.args)):
                    raise Unsupported("A subscript that is itself a member is not handled.")
                with suppress(*excused):
                    sizes[term.value] = max(sizes[term.value], position(term.args[0], scope, d) + 1)
            elif term.op in RANGES:
                start = stop = 0
                with suppress(*excused):
                    start, stop = bounds(term, scope, d)
                if len(pending) + stop - start > MOST_UNROLLED:
                    raise TooLarge(f"The ranges have more than {MOST_UNROLLED:,} terms.")
                scopes = [{**scope, term.value: j} for j in range(start, stop)] or [{**scope}]
                pending += [(term.args[:1], inner, in_empty or stop <= start) for inner in scopes]
            else:
                stack.extend(term.args)
    if max(sizes.values(), default=0) > MOST_UNROLLED:
        raise TooLarge(f"A family has more than {MOST_UNROLLED:,} members.")
    return sizes


def draw(
    problem: Problem,
    rng: np.random.Generator,
    d: int,
    batch: tuple[int, ...] = (),
    fixed: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Values for every name that `fixed` leaves open. Numbers are drawn until they meet `given`.

    Only vectors have the batch axes.
    """
    for _ in range(_TRIES):
        values = {name: _parameter(problem.kinds[name], rng, d) for name in problem.kinds}
        values |= fixed or {}
        if holds(problem.given, values, d):
            break
    else:
        raise Undefined(f"No drawn numbers met the condition {problem.given_text!r} at d = {d}.")
    sizes = family_sizes(problem, values, d)
    for name, kind in problem.kinds.items():
        members = (sizes[name],) if name in sizes else ()
        if name in (fixed or {}):
            continue
        if kind in VECTOR_KINDS:
            values[name] = draw_vectors(problem, name, rng, d, (*batch, *members))
        elif members:
            values[name] = [_parameter(kind, rng, d) for _ in range(sizes[name])]
    return values


def _parameter(kind: str, rng: np.random.Generator, d: int) -> Any:
    match kind:
        case "integer":
            near = int(rng.integers(-2, 3)) * d
            return near + int(rng.choice([0, int(rng.integers(-3, 4)), int(rng.integers(d))]))
        case "count":
            return int(rng.integers(1, 7))
        case "scalar":
            return int(rng.integers(-12, 13)) / 4
        case "permutation":
            return rng.permutation(d)
    return None


def draw_vectors(
    problem: Problem, name: str, rng: np.random.Generator, d: int, batch: tuple[int, ...] = ()
) -> Array:
    """Vectors of a name's kind, by the model's own draw where it has one."""
    shape, kind = (*batch, d), problem.kinds[name]
    if (entries := problem.draw_of(name)) is not None:
        return entries.sample(rng, shape, d)
    if kind == "dirichlet":
        return rng.dirichlet(np.ones(d), batch)
    normal = rng.normal(size=shape)
    if kind == "complex":
        return normal + 1j * rng.normal(size=shape)
    return _unitary(problem, normal) if kind == "unitary" else normal


def _unitary(problem: Problem, normal: Array) -> Array:
    """The unitary part of normal vectors, which is uniform on its group."""
    if not orthogonal_is_unitary(problem.model, normal.shape[-1]):
        raise Unsupported(f"Unitary vectors of {problem.model} cannot be drawn.")
    return _orthogonal(problem.model, normal)


def _orthogonal(model: Model, normal: Array) -> Array:
    d = normal.shape[-1]
    shaped = normal.reshape(*normal.shape[:-1], *model.axes(d))
    if model.convolution:
        axes = [axis - len(model.shape) for axis in model.convolution]
        spectrum = np.fft.fftn(shaped, axes=axes)
        shaped = np.fft.ifftn(spectrum / abs(spectrum), axes=axes).real
    else:
        q, r = np.linalg.qr(shaped)
        shaped = q * np.sign(np.diagonal(r, axis1=-2, axis2=-1))[..., None, :]
    return shaped.reshape(normal.shape) / float(
        model.rules.bind[0].coefficient.subs(m, model.side(d))
    )


@cache
def orthogonal_is_unitary(model: Model, d: int) -> bool:
    """Whether the model's inverse undoes the vectors whose binding keeps lengths, at `d`."""
    if not (model.convolution or model.matrix_product):
        return False
    problem = elaborate("unbind(x * u, u)", model)
    x, normal = np.random.default_rng(0).normal(size=(2, d))
    values = {"x": x, "u": _orthogonal(model, normal)}
    return bool(np.allclose(evaluate(problem.sides[0], problem, values, d), x))
