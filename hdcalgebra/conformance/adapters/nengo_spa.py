"""nengo-spa: its three algebras, with what each one's docstring says of its binding."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from nengo_spa import SemanticPointer, algebras

from hdcalgebra.conformance.implementation import Documented, Implementation

_COMMUTES, _ASSOCIATES = "x * y == y * x", "(x * y) * z == x * (y * z)"


def offered() -> Iterator[Implementation]:
    yield _implementation("HRR", algebras.HrrAlgebra, holds=True)
    yield _implementation("VTB", algebras.VtbAlgebra, holds=False)
    yield _implementation("TVTB", algebras.TvtbAlgebra, holds=False)


def _implementation(model: str, algebra: Any, holds: bool) -> Implementation:
    source = f"the docstring of {algebra.__name__}"
    return Implementation(
        model,
        name=f"nengo-spa {model}",
        random=lambda seed, d: algebra().create_vector(d, [], rng=np.random.RandomState(seed)),
        bind=lambda x, y: algebra().bind(x, y),
        inverse=lambda x: algebra().invert(x, algebras.ElementSidedness.RIGHT),
        bundle=lambda vectors: reduce(algebra().superpose, vectors),
        similarity=lambda x, y: SemanticPointer(x, algebra=algebra()).compare(y),
        one=lambda d: algebra().identity_element(d, algebras.ElementSidedness.RIGHT),
        # The matrix algebras have fractional powers of positive definite matrices only.
        power=(lambda x, p: algebra().binding_power(x, p)) if model == "HRR" else None,
        claims=[Documented(claim, holds, source) for claim in (_COMMUTES, _ASSOCIATES)],
    )
