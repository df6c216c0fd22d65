"""holovec: each model and mode on NumPy, and the plain ones on its other backends."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import holovec

from hdcalgebra.conformance.arrays import on_list
from hdcalgebra.conformance.implementation import Conventions, Documented, Implementation

_SPARSE = Conventions(bundle="other", similarity="other")
_UNIT = Conventions(bundle="unit", bind="scaled", inverse="scaled", draw="other")
_MODELS: list[tuple[str, dict[str, str], str | None, Conventions]] = [
    ("MAP", {}, "MAP", Conventions(bundle="sign", tie="other", similarity="agreement")),
    ("MAP", {"space": "real"}, "MAP-C", _UNIT),
    ("FHRR", {}, "FHRR", Conventions(bundle="phase")),
    ("HRR", {}, "HRR", Conventions(inverse="scaled")),
    ("BSC", {}, "BSC", Conventions(tie=1, similarity="agreement")),
    ("BSDC", {}, None, _SPARSE),
    ("BSDC", {"binding_mode": "cdt"}, None, Conventions(**vars(_SPARSE) | {"bind": "resembling"})),
    ("BSDC-SEG", {}, None, _SPARSE),
    ("GHRR", {}, None, Conventions(bundle="other")),
    ("VTB", {}, None, Conventions(bundle="unit", operands="swapped")),
]


def offered() -> Iterator[Implementation]:
    available = holovec.backends.get_available_backends()
    for backend in (name for name in available if name != "pytorch"):  # another name for torch
        for kind, options, model, conventions in _MODELS:
            if backend == "numpy" or (model and not options):
                yield _implementation(kind, {**options, "backend": backend}, model, conventions)


def _implementation(
    kind: str, options: dict[str, str], model: str | None, conventions: Conventions
) -> Implementation:
    @cache
    def create(d: int) -> Any:
        return holovec.VSA.create(kind, dim=d, **options)

    stated = create(100)
    claims = [Documented("x * y == y * x", stated.is_commutative, "is_commutative")]
    if stated.is_exact_inverse:
        claims.append(Documented("unbind(x * y, y) == x", source="is_exact_inverse"))
    power = hasattr(stated, "fractional_power")
    return Implementation(
        model,
        name=" ".join(["holovec", kind, *(f"{key}={value}" for key, value in options.items())]),
        random=lambda seed, d: create(d).random(seed),
        bind=lambda x, y: create(len(x)).bind(x, y),
        unbind=lambda z, key: create(len(z)).unbind(z, key),
        bundle=on_list(lambda vectors: create(len(vectors[0])).bundle(vectors)),
        permute=lambda x, k: create(len(x)).permute(x, k),
        similarity=lambda x, y: create(len(x)).similarity(x, y),
        power=(lambda x, p: create(len(x)).fractional_power(x, p)) if power else None,
        # Segments have 10 entries, and the default density of 1 / sqrt(d) must be below 1.
        allows=lambda d: d % 10 == 0 if kind == "BSDC-SEG" else d > 1 or kind != "BSDC",
        conventions=conventions,
        claims=claims,
    )
