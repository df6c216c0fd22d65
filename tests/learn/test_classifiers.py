"""The classifiers against plain NumPy, under JAX's transformations, and on bad input."""

import dataclasses
import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import hdcalgebra as hdc
from hdcalgebra.learn import (
    AdaptiveClassifier,
    CentroidClassifier,
    KalmanClassifier,
    StreamingClassifier,
)

CLASSES, D = 3, 32
KINDS = [CentroidClassifier, AdaptiveClassifier, KalmanClassifier, StreamingClassifier]
_rng = np.random.default_rng(0)
Y = _rng.permutation(np.arange(60) % CLASSES)
H = (_rng.normal(size=(CLASSES, D))[Y] + 1.5 * _rng.normal(size=(60, D))).astype("float32")
each_kind = pytest.mark.parametrize("kind", KINDS)
pytestmark = pytest.mark.usefixtures("quick_compilation")


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=2e-4, atol=2e-5)


def same_state(one, other):
    for a, b in zip(jax.tree.leaves(one), jax.tree.leaves(other), strict=True):
        close(a, b)


def test_the_centroid_keeps_the_sample_moments_even_far_from_zero():
    far = H + 1000
    model = CentroidClassifier.create(classes=CLASSES, d=D).fit(far[:30], Y[:30])
    model = model.update(far[30:], Y[30:])
    for c in range(CLASSES):
        rows = far[c == Y].astype(float)
        close(model.mean[c], rows.mean(0))
        close(model.variance[c], rows.var(0))


def test_the_centroid_posterior_has_the_spread_of_repeated_experiments():
    draws = np.random.default_rng(1).normal(0, 3, size=(50, 4000))
    posterior = CentroidClassifier.create(1, 4000).fit(draws, np.zeros(50, int)).posterior
    assert posterior.var.mean() == pytest.approx(9 / 50, rel=0.03)
    assert np.isinf(CentroidClassifier.create(1, 4).posterior.var).all()


def test_kalman_matches_the_textbook_filter():
    mean, variance = np.zeros((CLASSES, D)), np.full((CLASSES, D), 2.0)
    for row, c in zip(H, Y, strict=True):
        gain = variance[c] / (variance[c] + 5)
        mean[c], variance[c] = mean[c] + gain * (row - mean[c]), (1 - gain) * variance[c]
    posterior = KalmanClassifier.create(CLASSES, D, prior_var=2, noise_var=5).fit(H, Y).posterior
    close(posterior.mu, mean)
    close(posterior.var, variance)


def test_streaming_keeps_exponentially_weighted_moments():
    model = StreamingClassifier.create(CLASSES, D, decay=0.8).fit(H, Y)
    for c in range(CLASSES):
        rows = H[c == Y]
        weights = 0.8 ** np.arange(len(rows))[::-1]
        mean = np.average(rows, 0, weights)
        close(model.mean[c], mean)
        close(model.variance[c], np.average((rows - mean) ** 2, 0, weights))


def test_adaptive_fit_is_the_average_of_its_last_pass():
    x = H / np.linalg.norm(H, axis=1, keepdims=True)
    x = x - x.mean(0)
    x /= np.sqrt((x**2).sum(1).mean())
    table = np.stack([x[c == Y].mean(0) for c in range(CLASSES)])
    table /= np.linalg.norm(table, axis=1, keepdims=True)
    for _ in range(3):
        states = []
        for row, c in zip(x, Y, strict=True):
            scores = table @ row
            rival = np.where(np.arange(CLASSES) == c, -np.inf, scores).argmax()
            step = np.clip((0.6 - scores[c] + scores[rival]) / (2 * row @ row), 0, 0.1)
            table[c] += step * row
            table[rival] -= step * row
            states.append(table.copy())
    model = AdaptiveClassifier.create(CLASSES, D, margin=0.6, rate=0.1, epochs=3).fit(H, Y)
    close(model.mean, np.mean(states, 0))
    close(model.scores(H), x @ np.mean(states, 0).T)


def test_adaptive_corrects_a_mistake_exactly_and_ignores_a_clear_success():
    model = AdaptiveClassifier.create(2, D, rate=10).fit(H[Y < 2], Y[Y < 2])
    row = H[Y == 0][model.scores(H[Y == 0])[:, 0].argmax()]
    same_state(model.update(row, 0), model)
    close(np.diff(model.update(row, 1).scores(row)), 0.3)


@each_kind
def test_a_batch_is_its_examples_in_order_and_fit_starts_afresh(kind):
    blank = single = kind.create(classes=CLASSES, d=D)
    for row, label in zip(H, Y, strict=True):
        single = single.update(row, label)
    same_state(single, blank.update(H, Y))
    same_state(single.fit(H, Y), blank.fit(H, Y))
    assert not blank.mean.any()
    assert single.update(H[:0], Y[:0]) is single


@each_kind
def test_predictions_agree_with_each_other_in_any_batch_shape(kind):
    model = kind.create(CLASSES, D).fit(H, Y)
    chances = model.predict_proba(H)
    assert (model.predict(H) == Y).mean() > 0.9
    assert (chances.argmax(-1) == model.predict(H)).all()
    close(chances.sum(-1), 1)
    close(model.predict_proba(H[0].tolist()), chances[0])
    close(model.predict_proba(7 * H.reshape(6, 10, D)), chances.reshape(6, 10, CLASSES))
    assert np.isfinite(model.predict_proba(np.zeros(D))).all()


@each_kind
def test_a_classifier_is_an_immutable_pytree(kind):
    blank = kind.create(CLASSES, D)
    model = blank.fit(H, Y)
    with jax.numpy_rank_promotion("raise"):
        same_state(jax.jit(kind.fit)(blank, H, Y), model)
        scanned, _ = jax.lax.scan(lambda m, pair: (m.update(*pair), None), blank, (H, Y))
        same_state(scanned, blank.update(H, Y))
        assert (jax.vmap(model.predict)(H) == model.predict(H)).all()
        assert jnp.isfinite(jax.grad(lambda h: model.predict_proba(h)[0])(jnp.asarray(H[0]))).all()
    same_state(pickle.loads(pickle.dumps(model)), model)
    assert repr(model) == f"{kind.__name__}(classes=3, d=32)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.mean = 0


def test_bits_are_signs_and_small_integers_do_not_overflow():
    blank = CentroidClassifier.create(CLASSES, D)
    signs = np.where(H < 0, -1, 1)
    same_state(blank.fit(H < 0, Y), blank.fit(signs, Y.astype(float)))
    close(blank.fit((100 * signs).astype("int8"), Y).mean, 100 * blank.fit(signs, Y).mean)


@each_kind
def test_a_class_not_yet_seen_is_never_predicted(kind):
    model = kind.create(CLASSES, D).update(H[Y > 0], Y[Y > 0])
    assert (model.predict(H) > 0).all()
    assert not model.predict_proba(H)[:, 0].any()


def spoiled(array, place, value):
    copy = array.astype(type(value))
    copy[place] = value
    return copy


@each_kind
@pytest.mark.parametrize(
    ("h", "y", "message"),
    [
        (H, Y % 2, "class 2 is empty"),
        (H[:0], Y[:0], "class 0 is empty"),
        (H, spoiled(Y, 7, 3), "from 0 to 2, but example 7 has 3"),
        (H, spoiled(Y, 7, -1), "example 7 has -1"),
        (H, spoiled(Y, 7, 2**32), "example 7 has 4294967296"),
        (H, spoiled(Y, 7, 0.5), "example 7 has 0.5"),
        (H, Y.astype(str), "numpy.unique"),
        (H, Y[:5], r"y must have shape \(60,\)"),
        (spoiled(H, (4, 9), np.nan), Y, r"h\[4, 9\] is nan"),
        (spoiled(H, (4, 9), np.inf), Y, r"h\[4, 9\] is inf"),
        (H * 1e-21, Y, "too large or small"),
        (H * 1e-25, Y, "too large or small"),
        (H[:, :5], Y, r"shape \(..., 32\), got \(60, 5\)"),
        (H * 1j, Y, "must be real"),
        ([[1.0], [1.0, 2.0]], [0, 1], "differ in length"),
        (None, Y, "must hold numbers"),
    ],
)
def test_bad_examples_get_a_clear_error(kind, h, y, message):
    with pytest.raises(hdc.InputError, match=message):
        kind.create(CLASSES, D).fit(h, y)


@each_kind
@pytest.mark.parametrize("method", ["predict", "predict_proba"])
def test_bad_queries_get_a_clear_error(kind, method):
    blank = kind.create(CLASSES, D)
    with pytest.raises(hdc.InputError, match="no examples yet"):
        getattr(blank, method)(H)
    with pytest.raises(hdc.InputError, match=r"h\[2, 3\] is nan"):
        getattr(blank.fit(H, Y), method)(spoiled(H, (2, 3), np.nan))
    with pytest.raises(hdc.InputError, match="must have shape"):
        getattr(blank.fit(H, Y), method)(H.T)


@each_kind
def test_a_bad_label_under_jit_cannot_pass_for_a_prediction(kind):
    model = jax.jit(kind.fit)(kind.create(CLASSES, D), H, spoiled(Y, 7, -1))
    assert (jax.jit(kind.predict)(model, H) == -1).all()
    with pytest.raises(hdc.InputError, match="under jit"):
        model.predict(H)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (CentroidClassifier, {"classes": 0}),
        (CentroidClassifier, {"d": 2.5}),
        (CentroidClassifier, {"d": 10**12}),
        (CentroidClassifier, {"temperature": "hot"}),
        (StreamingClassifier, {"decay": 1}),
        (KalmanClassifier, {"noise_var": 0}),
        (AdaptiveClassifier, {"rate": float("nan")}),
        (AdaptiveClassifier, {"epochs": 0}),
    ],
)
def test_bad_settings_are_named(kind, settings):
    with pytest.raises(hdc.Error, match=next(iter(settings))):
        kind.create(**{"classes": 2, "d": 4} | settings)
