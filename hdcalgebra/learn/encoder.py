"""Numeric features as hypervectors."""

from dataclasses import dataclass, replace
from typing import Self

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from hdcalgebra.errors import InputError
from hdcalgebra.kernels._support import _require
from hdcalgebra.learn import _checks


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class ProjectionEncoder:
    """Each entry says on which side of a random hyperplane the standardised features lie."""

    normals: Array
    offsets: Array
    centre: Array
    scale: Array

    @classmethod
    def create(cls, key: Array, features: int, d: int) -> Self:
        """An encoder that takes features as they are, until `fit` standardises them."""
        features, d = _checks.table_shape(features=features, d=d)
        try:
            planes = jax.random.normal(key, (features + 1, d))
        except (TypeError, ValueError):
            raise InputError("key must be one JAX key, such as jax.random.key(0)") from None
        return cls(planes[1:], planes[0], jnp.zeros(features), jnp.ones(features))

    def fit(self, x: ArrayLike) -> Self:
        """An encoder that first gives each feature the mean 0 and variance 1 over `x`."""
        given = _checks.rows("x", x, len(self.centre))
        _require(given.size > 0, "x must hold at least one example")
        table = jnp.asarray(given, self.centre.dtype).reshape(-1, len(self.centre))
        scale = table.std(axis=0)
        _checks.require_finite(jnp.isfinite(scale).all(), "x", given, "the variance")
        varies = (jnp.ptp(table, axis=0) > 0) & (scale > 0)
        return replace(self, centre=table.mean(axis=0), scale=jnp.where(varies, scale, 1))

    def encode(self, x: ArrayLike) -> Array:
        """Vectors of +1 and -1 with shape (..., d), for features of shape (..., features)."""
        given = _checks.rows("x", x, len(self.centre))
        signs: Array
        signs, finite = _encode(self, given)
        _checks.require_finite(finite, "x", given, "the standardised features")
        return signs


@jax.jit
def _encode(encoder: ProjectionEncoder, x: Array) -> tuple[Array, Array]:
    table = x.astype(encoder.centre.dtype).reshape(-1, x.shape[-1])
    standard = (table - encoder.centre[None]) / encoder.scale[None]
    finite = jnp.isfinite(standard).all(axis=-1, keepdims=True)
    heights = jnp.matmul(standard, encoder.normals, precision="highest") + encoder.offsets[None]
    signs = jnp.where(finite, jnp.where(heights < 0, -1, 1).astype(table.dtype), jnp.nan)
    return signs.reshape(*x.shape[:-1], len(encoder.offsets)), finite.all()
