"""What the classifiers share: checked entry points, and prediction from one prototype a class."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from hdcalgebra.errors import InputError
from hdcalgebra.kernels._support import _require
from hdcalgebra.learn import _checks

TEMPERATURE = 0.05
# By default a GPU rounds the factors of a matrix product to ten bits.
full_precision = partial(jax.default_matmul_precision, "highest")


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(ABC):
    """An immutable pytree. `mean` has one prototype for each class, `weight` the evidence for it.

    Examples `h` have shape (..., d), and labels `y` have shape (...). Bits are read as signs.
    """

    mean: Array
    weight: Array
    temperature: Array

    @staticmethod
    def _blank(classes: int, d: int, temperature: float) -> dict[str, Any]:
        shape = _checks.table_shape(classes=classes, d=d)
        return {
            "mean": jnp.zeros(shape),
            "weight": jnp.zeros(shape[0]),
            "temperature": _checks.setting("temperature", temperature),
        }

    @property
    def classes(self) -> int:
        """The number of classes."""
        return self.mean.shape[-2]

    @property
    def d(self) -> int:
        """The dimension."""
        return self.mean.shape[-1]

    def __repr__(self) -> str:
        shape = f"classes={self.classes}, d={self.d}" if jnp.ndim(self.mean) > 1 else "..."
        return f"{type(self).__name__}({shape})"

    def fit(self, h: ArrayLike, y: ArrayLike) -> Self:
        """A classifier that has learned these examples and no others. Each class needs one."""
        return self._taught(h, y, afresh=True)

    def update(self, h: ArrayLike, y: ArrayLike) -> Self:
        """A classifier that has also learned one more example, or a batch of them in order."""
        return self._taught(h, y, afresh=False)

    def predict(self, h: ArrayLike) -> Array:
        """The best class of each example, with shape (...)."""
        return self._answer(_predict, h)

    def predict_proba(self, h: ArrayLike) -> Array:
        """The softmax of the scores over the temperature, with shape (..., classes)."""
        return self._answer(_probabilities, h)

    def scores(self, h: ArrayLike) -> Array:
        """The similarity of each example to each class. A class with no example yet has -inf."""
        return self._answer(_scores, h)

    def _taught(self, h: ArrayLike, y: ArrayLike, afresh: bool) -> Self:
        examples = _checks.rows("h", h, self.d)
        labels = _checks.labels(y, examples.shape[:-1], self.classes)
        if afresh and isinstance(labels, np.ndarray):
            _require_every_class(labels, self.classes)
        if not labels.size:
            return self
        learned: Self
        learned, finite = _learn(self, examples, labels, afresh)
        _checks.require_finite(finite, "h", examples, "the classifier")
        return learned

    def _answer(self, question: Callable[..., tuple[Array, Array]], h: ArrayLike) -> Array:
        examples = _checks.rows("h", h, self.d)
        answer, sound = question(self, examples)
        if _checks.denied(sound):
            _require(bool(self.weight.any()), "this classifier has no examples yet: call fit first")
            _checks.require_finite(sound, "h", examples, "the scores")
        return answer

    @abstractmethod
    def _updated(self, h: Array, y: Array) -> Self:
        """The state after examples of shape (n, d)."""

    def _fitted(self, h: Array, y: Array) -> Self:
        return self._cleared()._updated(h, y)

    def _cleared(self) -> Self:
        return replace(self, mean=jnp.zeros_like(self.mean), weight=jnp.zeros_like(self.weight))

    def _votes(self, h: Array) -> Array:
        """The scores times the length of each example, which does not change their order."""
        return dots(h, self.mean) / length(self.mean).reshape(*[1] * (h.ndim - 1), -1)


def _require_every_class(labels: Any, classes: int) -> None:
    empty = np.flatnonzero(np.bincount(labels, minlength=classes) == 0)
    if empty.size:
        more = f" (nor have {empty.size - 1} more)" * (empty.size > 1)
        raise InputError(
            f"class {empty[0]} is empty: it has no example in y{more}. fit needs one of each of "
            f"the {classes} classes; update takes any"
        )


def dots(h: Array, table: Array) -> Array:
    """The dot product of each example with each row. One example goes faster on the right."""
    return table @ h if h.ndim == 1 else h @ table.T


def length(x: Array) -> Array:
    """The norm along the last axis, which is kept. It is 1 for a zero vector, to divide by."""
    squared = jnp.einsum("...d,...d->...", x, x)[..., None]
    zero = squared < jnp.finfo(x.dtype).tiny  # a GPU keeps such numbers, with few digits
    return jnp.sqrt(jnp.where(zero, 1, jnp.where(squared < jnp.inf, squared, jnp.nan)))


def unit(x: Array) -> Array:
    """Each row at length 1."""
    return x / length(x)


def underflows(x: Array) -> Array:
    """Whether the entries are too small to square, so that a length would be wrong."""
    return (jnp.sum(x * x) < jnp.finfo(x.dtype).tiny) & x.any()


def _floats(model: Classifier, h: Array) -> Array:
    values = h.astype(model.mean.dtype)
    return 1 - 2 * values if h.dtype == bool else values


@partial(jax.jit, static_argnames="afresh")
def _learn(model: Classifier, h: Array, y: Array, afresh: bool) -> tuple[Classifier, Array]:
    h, labels = _floats(model, h).reshape(-1, model.d), y.astype(jnp.int32)
    with full_precision():
        learned = model._fitted(h, labels) if afresh else model._updated(h, labels)
    valid = _checks.is_label(y, model.classes).all() & ((learned.weight > 0).all() | (not afresh))
    finite = jnp.isfinite(sum(leaf.sum() for leaf in jax.tree.leaves(learned)))
    if afresh:
        finite &= ~underflows(learned.mean)
    # A trace cannot raise, so a bad label leaves a NaN that spoils every later prediction.
    return replace(learned, mean=learned.mean.at[0, 0].add(jnp.where(valid, 0, jnp.nan))), finite


def _masked(model: Classifier, scores: Array) -> tuple[Array, Array]:
    """Scores with the classes not yet seen ruled out, and which examples have an answer."""
    seen = model.weight > 0
    sound = jnp.isfinite(scores).all(axis=-1) & seen.any()
    return jnp.where(jnp.broadcast_to(seen, scores.shape), scores, -jnp.inf), sound


@jax.jit
def _predict(model: Classifier, h: Array) -> tuple[Array, Array]:
    with full_precision():
        votes, sound = _masked(model, model._votes(_floats(model, h)))
    return jnp.where(sound, votes.argmax(axis=-1), -1), sound.all()


@jax.jit
def _scores(model: Classifier, h: Array) -> tuple[Array, Array]:
    h = _floats(model, h)
    with full_precision():
        scores, sound = _masked(model, model._votes(h) / length(h))
    return scores, sound.all()


@jax.jit
def _probabilities(model: Classifier, h: Array) -> tuple[Array, Array]:
    scores, sound = _scores(model, h)
    return jax.nn.softmax(scores / model.temperature), sound
