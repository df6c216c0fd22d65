"""Checks that compare each operation with the model's definition."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from hdcalgebra.conformance import experiments as ex
from hdcalgebra.conformance.checks import Check
from hdcalgebra.conformance.definitions import DEFINED
from hdcalgebra.conformance.expressions import Call, Named, call
from hdcalgebra.conformance.inputs import Picker
from hdcalgebra.conformance.subject import LARGE, POOL, STACKED, WIDE, Inapplicable

HUGE, HUGE_IF_QUADRATIC = 10_000, 4100
_BINDINGS = ("bind", "unbind", "power")
_FEW_COUNTS = (6, 9, 64, 256, 700)
_COUNTS = (*_FEW_COUNTS, 5, 7, 8, 10, 16, 17, 33, 100, 128, 255, 257, 1030)
_SCALES = (2.0**14, 2.0**-14)


def definition_checks() -> Iterator[Check]:
    def compared(operation: str, pick: Picker) -> Call | None:
        subject = pick.subject
        function, is_pointwise = subject.op(operation), subject.definition.model.pointwise
        if pick.d > HUGE_IF_QUADRATIC and operation in _BINDINGS and not is_pointwise:
            if pick.turn:
                return None
            pick = Picker(subject, subject.dimension(HUGE_IF_QUADRATIC), pick.recipe)
        return subject.against_definition(function(*pick.arguments(operation)))

    def bundled(pick: Picker, vectors: Any) -> Call | None:
        return pick.subject.against_definition(pick.subject.op("bundle")(vectors))

    def repeated(pick: Picker) -> Call | None:
        counts = pick.in_turn(((POOL - 1, 1), (200, POOL - 200), (128, 128), (1, POOL - 1)))
        own = pick.subject.definition.model.draw.kind
        members = [pick.vector("x", own), pick.vector("y", own)]
        return bundled(pick, call(np.repeat, members, Named("counts", counts), 0))

    def counted(pick: Picker) -> Call | None:
        count = Named("count", pick.in_turn(_FEW_COUNTS if pick.subject.compiles else _COUNTS))
        return bundled(pick, call(ex.with_repeats, pick.subject.pool(pick.d, 24), count))

    def distinct(pick: Picker) -> Call | None:
        return bundled(pick, pick.subject.pool(pick.d))

    def rescaled(operation: str, pick: Picker) -> Call | None:
        subject, conventions = pick.subject, pick.subject.conventions
        function = subject.op(operation)
        # A division may be guarded by a constant, which rightly shows on short vectors.
        divides = conventions.bind != "standard" or conventions.inverse != "standard"
        if (
            divides
            or conventions.bundle == "unit"
            or not (subject.takes_sums and subject.is_precise)
        ):
            raise Inapplicable("needs vectors of any length")
        given = (x.value * pick.in_turn(_SCALES) for x in pick.arguments(operation))
        return subject.against_definition(function(*map(Named, "xy", given)))

    for name in (*DEFINED, "power"):
        message, trial = f"{name} differs from the definition", partial(compared, name)
        dimensions = (*(STACKED if name == "bundle" else WIDE), HUGE)
        large = 5 if name == "permute" else 2
        yield Check(f"definition.{name}", name, message, trial, dimensions, 12, large, sweeps=True)
    for name in ("bind", "inverse", "unbind", "bundle", "similarity"):
        message = f"{name} differs from the definition on very large or small entries"
        yield Check(
            f"definition.{name}_magnitudes", name, message, partial(rescaled, name), (16,), 6
        )
    message, every = "a bundle of many differs from the definition", len(_COUNTS)
    yield Check("definition.bundle_counts", "bundle", message, counted, (16,), every, every)
    yield Check("definition.bundle_repeats", "bundle", message, repeated, (16,), 8, 4)
    yield Check("definition.bundle_hundreds", "bundle", message, distinct, (LARGE,), 1)
