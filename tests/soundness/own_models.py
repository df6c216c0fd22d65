"""Models that do not ship, with indices that are not invertible at every d."""

from sympy import KroneckerDelta, Sum, Symbol

import hdcalgebra as hdc
from hdcalgebra.models import d

j = Symbol("j", integer=True)

OWN_MODELS = {
    "STRIDED": hdc.Model(
        "STRIDED",
        hdc.Normal(1 / d),
        bind=lambda x, y, i: Sum(x[j] * y[i - 2 * j], (j, 0, d - 1)),
        inverse=lambda x, i: x[-i],
        one=lambda i: KroneckerDelta(i, 0),
    ),
    "NEIGHBOUR": hdc.Model(
        "NEIGHBOUR",
        hdc.Signs(),
        bind=lambda x, y, i: x[i] * y[i + 1],
        inverse=lambda x, i: x[2 * i],
        one=lambda i: 1,
    ),
}
