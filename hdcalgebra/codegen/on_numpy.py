"""The few JAX calls of a generated kernel that NumPy spells differently."""

from collections.abc import Callable
from typing import Any

import numpy as np


class Numpy:
    """Stands in for `jax.numpy`."""

    def __getattr__(self, name: str) -> Any:
        return getattr(np, name)

    @staticmethod
    def einsum(subscripts: str, *operands: Any, precision: str) -> Any:
        return np.einsum(subscripts, *operands, optimize=operands[0].size > 1024)

    @staticmethod
    def result_type(x: Any) -> Any:
        return np.asarray(x).dtype


class Lax:
    """Stands in for `jax.lax`."""

    @staticmethod
    def scan(step: Callable[..., Any], carry: Any, items: Any, unroll: int = 1) -> Any:
        for item in items:
            carry, _ = step(carry, item)
        return carry, None

    @staticmethod
    def dynamic_slice_in_dim(x: Any, start: int, size: int, axis: int) -> Any:
        return np.take(x, np.arange(start, start + size), axis)

    population_count = staticmethod(np.bitwise_count)
