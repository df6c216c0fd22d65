"""An order for the equal-looking factors of a sum that no change of indices alters."""

from collections.abc import Sequence
from typing import Any

from hdcalgebra.checker.indices import Factor
from hdcalgebra.checker.polynomials import Budget

_SCALE = 314_159.265  # rounding at this scale splits no simple fraction


def canonical_order(factors: Sequence[Factor], budget: Budget) -> list[int]:
    """Colour the factors by invariants, refine the colours, and break the ties that are left."""
    own, between = _invariants(factors)
    count, colours = len(factors), _ranks(own)
    while True:
        budget.spend(count * count >> 2)
        refined = _ranks(
            [(colours[k], sorted(zip(colours, between[k], strict=True))) for k in range(count)]
        )
        if refined == colours:
            classes: dict[int, list[int]] = {}
            for k in sorted(range(count), key=colours.__getitem__):
                classes.setdefault(colours[k], []).append(k)
            tied = [members for members in classes.values() if not _are_twins(members, between)]
            if not tied:
                return [k for members in classes.values() for k in members]
            refined = _ranks([(colour, k != tied[0][0]) for k, colour in enumerate(colours)])
        colours = refined


def _invariants(factors: Sequence[Factor]) -> tuple[list[Any], list[list[Any]]]:
    """The projection onto the span of the summed indices, and what it leaves of the others."""
    import numpy as np

    rank = max(len(index) for _, _, index in factors)
    variables = sorted({v for _, _, index in factors for form in index for v, _ in form})
    column = {v: k for k, v in enumerate(variables)}
    rows = np.zeros((len(factors) * rank, len(variables)))
    for k, (_, _, index) in enumerate(factors):
        for axis, form in enumerate(index):
            for v, c in form:
                rows[k * rank + axis, column[v]] = c if abs(c) < 2**30 else c % 1_000_003
    summed, free = np.split(rows, [sum(v < 0 for v in variables)], axis=1)
    projection = summed @ np.linalg.pinv(summed)
    left = np.rint((free - projection @ free) * _SCALE).reshape(len(factors), -1).tolist()
    blocks = np.rint(projection * _SCALE).reshape(len(factors), rank, -1, rank).swapaxes(1, 2)
    between = blocks.reshape(len(factors), len(factors), -1).tolist()
    return [(*f[:2], left[k], between[k][k]) for k, f in enumerate(factors)], between


def _ranks(keys: list[Any]) -> list[int]:
    ranks, order = [0] * len(keys), sorted(range(len(keys)), key=keys.__getitem__)
    for before, k in zip(order, order[1:], strict=False):  # noqa: RUF007
        ranks[k] = ranks[before] + (keys[k] != keys[before])
    return ranks


def _are_twins(members: list[int], between: list[list[Any]]) -> bool:
    """Whether any two of these factors can change places."""
    first = members[0]
    return all(
        between[first][other] == between[other][first]
        and all(
            a == b or k in (first, other)
            for k, (a, b) in enumerate(zip(between[first], between[other], strict=True))
        )
        for other in members[1:]
    )
