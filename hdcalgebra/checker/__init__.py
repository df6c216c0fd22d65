"""The only source of `proved`. It follows the steps and hints of a proof, and does no search.

Each module adds one layer to the class before it: polynomials, scalars, integers, networks, moves,
functions, unitary, ranges, operations, terms, entries, goals, witnesses.
"""

from hdcalgebra.checker.certificates import Theorem, replay
from hdcalgebra.checker.polynomials import NotProved
from hdcalgebra.checker.proofs import Proof

__all__ = ["NotProved", "Proof", "Theorem", "replay"]
