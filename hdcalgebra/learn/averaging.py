"""The classifiers whose prototypes are averages. Each learns a batch in one closed-form step."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import jax
import jax.numpy as jnp
from jax import Array, lax

from hdcalgebra.kernels.distributions import GaussianHV
from hdcalgebra.learn import _checks, _rules
from hdcalgebra.learn.classifier import TEMPERATURE, Classifier

_Sums = tuple[Array, Array]


def class_means(h: Array, y: Array, classes: int) -> tuple[Array, Array]:
    """The size and the mean of each class. An empty class has mean zero."""
    counts = jax.ops.segment_sum(jnp.ones(len(y), h.dtype), y, classes)
    return counts, jax.ops.segment_sum(h, y, classes) / _nonzero(counts)[:, None]


def _class_moments(h: Array, y: Array, classes: int, weights: Array) -> tuple[Array, Array, Array]:
    """The total weight, mean and variance of each class, in one pass that makes no copy of `h`.

    Rows are measured from the last of their class, so that large squares do not cancel.
    """
    origins = h[jnp.maximum(jax.ops.segment_max(jnp.arange(len(y)), y, classes), 0)]

    def add(sums: _Sums, example: tuple[Array, Array, Array]) -> tuple[_Sums, None]:
        row, label, weight = example
        gap = row - origins[label]
        return (sums[0].at[label].add(weight * gap), sums[1].at[label].add(weight * gap**2)), None

    totals = jax.ops.segment_sum(weights, y, classes)
    sums, _ = lax.scan(add, (jnp.zeros_like(origins),) * 2, (h, y, weights))
    shift, square = (part / _nonzero(totals)[:, None] for part in sums)
    return totals, origins + shift, jnp.maximum(square - shift**2, 0)


def _nonzero(x: Array) -> Array:
    return jnp.where(x > 0, x, 1)


class _Averaging(Classifier):
    """Each class learns from its own examples alone. An array that has rows has one a class."""

    @abstractmethod
    def _averaged(self, h: Array, y: Array) -> Self:
        """The state after examples of shape (n, d), with work on every class."""

    def _updated(self, h: Array, y: Array) -> Self:
        if len(y) > 1:
            return self._averaged(h, y)
        own = jax.tree.map(lambda part: part[y] if part.ndim else part, self)
        learned: Self = jax.tree.map(
            lambda part, new: part.at[y].set(new) if part.ndim else part,
            self,
            own._averaged(h, jnp.zeros_like(y)),
        )
        return learned


@dataclass(frozen=True, eq=False, repr=False)
class _Pooling(_Averaging):
    """Keeps the weighted mean and `variance` of each entry in each class."""

    variance: Array

    def _cleared(self) -> Self:
        return replace(super()._cleared(), variance=jnp.zeros_like(self.variance))

    def _pooled(self, h: Array, y: Array, weights: Array, kept: Array) -> Self:
        """The state after examples with these weights, where the past keeps the weight `kept`."""
        added, means, variances = _class_moments(h, y, self.classes, weights)
        share = (added / _nonzero(kept + added))[:, None]
        mean, variance = _rules.pool(self.mean, self.variance, means, variances, share)
        return replace(self, mean=mean, variance=variance, weight=kept + added)


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False, repr=False)
class CentroidClassifier(_Pooling):
    """The mean of each class, with a Gaussian posterior. `weight` counts its examples."""

    @classmethod
    def create(cls, classes: int, d: int, *, temperature: float = TEMPERATURE) -> Self:
        """A classifier with no examples."""
        blank = cls._blank(classes, d, temperature)
        return cls(**blank, variance=blank["mean"])

    @property
    def posterior(self) -> GaussianHV:
        """The belief about each prototype. A class with no example has infinite variance."""
        count = self.weight[:, None]
        power = jnp.mean(self.variance + self.mean**2, axis=-1, keepdims=True)
        variance = _rules.centroid_variance(self.variance, _nonzero(count), power)
        return GaussianHV(self.mean, jnp.where(count > 0, variance, jnp.inf))

    def _averaged(self, h: Array, y: Array) -> Self:
        return self._pooled(h, y, jnp.ones(len(y), h.dtype), self.weight)


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False, repr=False)
class StreamingClassifier(_Pooling):
    """Moving averages: each example multiplies the weight of its class's past by `decay`."""

    decay: Array

    @classmethod
    def create(
        cls, classes: int, d: int, *, decay: float = 0.95, temperature: float = TEMPERATURE
    ) -> Self:
        """A classifier with no examples. It remembers about 1 / (1 - decay) of each class."""
        blank = cls._blank(classes, d, temperature)
        return cls(**blank, variance=blank["mean"], decay=_checks.setting("decay", decay, below=1))

    def _averaged(self, h: Array, y: Array) -> Self:
        def count(seen: Array, label: Array) -> tuple[Array, Array]:
            return seen.at[label].add(1), seen[label]

        counts, later = lax.scan(count, jnp.zeros(self.classes, jnp.int32), y, reverse=True)
        weights, fading = (self.decay ** n.astype(h.dtype) for n in (later, counts))
        return self._pooled(h, y, weights, self.weight * fading)


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False, repr=False)
class KalmanClassifier(_Averaging):
    """A Gaussian belief about each prototype, which examples measure with a known noise.

    All the entries of a prototype share one variance, `uncertainty`.
    """

    uncertainty: Array
    prior_var: Array
    noise_var: Array

    @classmethod
    def create(
        cls,
        classes: int,
        d: int,
        *,
        prior_var: float = 1.0,
        noise_var: float = 1.0,
        temperature: float = TEMPERATURE,
    ) -> Self:
        """A classifier that believes each entry of each prototype to be N(0, prior_var)."""
        blank, prior = cls._blank(classes, d, temperature), _checks.setting("prior_var", prior_var)
        return cls(
            **blank,
            uncertainty=blank["weight"] + prior,
            prior_var=prior,
            noise_var=_checks.setting("noise_var", noise_var),
        )

    @property
    def posterior(self) -> GaussianHV:
        """The belief about each prototype."""
        return GaussianHV(self.mean, jnp.broadcast_to(self.uncertainty[:, None], self.mean.shape))

    def _cleared(self) -> Self:
        prior = jnp.full_like(self.uncertainty, self.prior_var)
        return replace(super()._cleared(), uncertainty=prior)

    def _averaged(self, h: Array, y: Array) -> Self:
        count, means = class_means(h, y, self.classes)
        mean, variance = _rules.conjugate_update(
            self.mean, self.uncertainty[:, None], means, count[:, None], self.noise_var
        )
        return replace(self, mean=mean, uncertainty=variance[:, 0], weight=self.weight + count)
