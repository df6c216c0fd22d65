"""Asks Z3 whether conditions on d and the parameters can be met. Z3 loads on first use.

"No" is certain. A solution is only a candidate, which the caller evaluates exactly.
"""

from collections.abc import Iterable

import sympy as sp

from hdcalgebra.errors import Unsupported

# Effort is in Z3's own steps, so that the answer does not depend on the machine.
_EFFORT, _LITTLE_EFFORT = 1_000_000, 40_000
_MILLISECONDS = 2_500


def solve(conditions: Iterable[sp.Basic], effort: int = _EFFORT) -> dict[sp.Symbol, sp.Expr] | None:
    """A candidate that may meet all the conditions, or None if it is certain that nothing does."""
    from hdcalgebra.moments.translation import Translation

    return Translation(conditions).solution(effort, _MILLISECONDS)


def is_impossible(conditions: Iterable[sp.Basic]) -> bool:
    """Whether it is quickly seen that nothing meets all the conditions."""
    try:
        return solve(conditions, _LITTLE_EFFORT) is None
    except Unsupported:
        return False


def opaque_symbols(conditions: Iterable[sp.Basic]) -> set[sp.Symbol]:
    """The symbols inside the parts that Z3 has no word for."""
    from hdcalgebra.moments.translation import Translation

    parts = Translation(conditions).unknowns
    return {symbol for part in parts if not part.is_Symbol for symbol in part.free_symbols}
