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
    def vectorize(function: Callable[..., Any], signature: str) -> Callable[..., Any]:
        """For a function of an array and an integer. NumPy's own refuses empty batches."""
        rank = signature.partition(")")[0].count(",") + 1

        def mapped(x: Any, k: Any) -> Any:
            batch = np.broadcast_shapes(x.shape[:-rank], np.shape(k))
            if 0 not in batch:
                return np.vectorize(function, signature=signature)(x, k)
            one = function(np.zeros(x.shape[-rank:], x.dtype), 0)
            return np.zeros((*batch, *one.shape), one.dtype)

        return mapped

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
        return x[(..., slice(start, start + size), *[slice(None)] * (~axis % x.ndim))]

    population_count = staticmethod(np.bitwise_count)
