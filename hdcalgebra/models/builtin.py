"""The seven built-in models."""

from sympy import KroneckerDelta, Mod, Sum, Symbol, conjugate, sqrt

from hdcalgebra.models.definition import Model
from hdcalgebra.models.draws import Levels, Normal, Phases, Signs, Uniform
from hdcalgebra.models.rules import d, m

j = Symbol("j", integer=True)

MAP = Model(
    "MAP",
    Signs(),
    bind=lambda x, y, i: x[i] * y[i],
    inverse=lambda x, i: x[i],
    one=lambda i: 1,
)
MAP_C = Model("MAP-C", Uniform(-1, 1), bind=MAP.bind, inverse=MAP.inverse, one=MAP.one)
BSC = Model(
    "BSC",
    Levels(2),
    bind=lambda x, y, i: Mod(x[i] + y[i], 2, evaluate=False),
    inverse=lambda x, i: x[i],
    one=lambda i: 0,
)
HRR = Model(
    "HRR",
    Normal(1 / d),
    bind=lambda x, y, i: Sum(x[j] * y[i - j], (j, 0, d - 1)),
    inverse=lambda x, i: x[-i],
    one=lambda i: KroneckerDelta(i, 0),
)
FHRR = Model("FHRR", Phases(), bind=MAP.bind, inverse=lambda x, i: conjugate(x[i]), one=MAP.one)
VTB = Model(
    "VTB",
    Normal(1 / d),
    shape=(m, m),
    bind=lambda x, y, r, c: sqrt(m) * Sum(x[r, j] * y[c, j], (j, 0, m - 1)),
    inverse=lambda x, r, c: x[c, r],
    one=lambda r, c: KroneckerDelta(r, c) / sqrt(m),
)
TVTB = Model(
    "TVTB",
    Normal(1 / d),
    shape=(m, m),
    bind=lambda x, y, r, c: sqrt(m) * Sum(x[r, j] * y[j, c], (j, 0, m - 1)),
    inverse=VTB.inverse,
    one=VTB.one,
)

BUILT_IN = (MAP, MAP_C, BSC, HRR, FHRR, VTB, TVTB)
