"""The kernels that hdcalgebra generates from a model's definition."""

from typing import Any

import jax
import numpy as np

from hdcalgebra.codegen import kernels_for
from hdcalgebra.conformance.implementation import Implementation
from hdcalgebra.models import Model

_SHARED_NAMES = ("bind", "inverse", "unbind", "bundle", "multibind", "permute", "similarity")


def implementation(model: Model) -> Implementation:
    kernels = kernels_for(model)

    def random(seed: int, d: int) -> Any:
        return kernels.random(jax.random.key(seed), (d,))

    def lookup(keys: Any, values: Any, key: Any) -> Any:
        return kernels.record_value(kernels.encode_record(keys, values), key)

    return Implementation(
        model,
        name=f"kernels {model}",
        random=jax.jit(random, static_argnums=1),
        lookup=lookup,
        from_numpy=np.array,  # which kernels take, and which is quicker to pass
        **{name: getattr(kernels, name) for name in _SHARED_NAMES},
    )
