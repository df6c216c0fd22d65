"""The approximations: marked as such, close to sampling in their range, and NaN outside it."""

import functools

import jax
import numpy as np
import pytest

import hdcalgebra as hdc
from hdcalgebra.kernels import GaussianHV, bundle_gaussian, inverse_gaussian, similarity_gaussian
from tests.distributions.oracle import by_sampling, gaussians

pytestmark = pytest.mark.usefixtures("quick_compilation")

D, DRAWS, WATCHED = 1024, 40_000, 4
# A sample variance of 40,000 near-normal draws has a standard error of 0.7%. The formulas' own
# error here is under 1%, so 5% is over 5.6 standard errors: about 1e-6 false alarms in all.
TOLERANCE = 0.05
NOISE = [1e-8, 1e-2, 1, 1e4]  # the sum of the variances, where the mean has unit length


@functools.cache
def noise():
    return np.random.default_rng(0).standard_normal((DRAWS + 1, D), np.float32)


def vector(mean, total, seed=1):
    rng = np.random.default_rng(seed)
    mu = {"dense": rng.normal(size=D), "spike": np.eye(1, D)[0]}[mean]
    var = np.random.default_rng(seed + 1).exponential(size=D)
    return (mu / np.linalg.norm(mu)).astype("f"), (var * total / var.sum()).astype("f")


def sums(a, b, start=(0, 0)):
    """For draws a and b, the dot product, in float64 without a float64 copy of the noise."""
    (mu_a, sd_a), (mu_b, sd_b) = ((mu.astype(float), np.sqrt(var)) for mu, var in (a, b))
    eps_a, eps_b = (noise()[k : DRAWS + k] for k in start)
    linear = (eps_a @ (sd_a * mu_b).astype("f")).astype(float) + eps_b @ (sd_b * mu_a).astype("f")
    return mu_a @ mu_b + linear + np.einsum("ni,ni,i->n", eps_a, eps_b, sd_a * sd_b)


def assert_close(mean, variance, sample_mean, sample_variance):
    scale = np.maximum(abs(sample_mean), np.sqrt(sample_variance))
    assert np.all(abs(mean - sample_mean) <= TOLERANCE * scale)
    np.testing.assert_allclose(variance, sample_variance, rtol=TOLERANCE)


@pytest.mark.parametrize("total", NOISE)
@pytest.mark.parametrize("mean", ["dense", "spike"])
def test_the_normalised_bundle(mean, total):
    mu, var = vector(mean, total)
    found = bundle_gaussian(GaussianHV([mu / 2] * 2, [var / 2] * 2), normalize=True)
    entries = mu[:WATCHED] + np.sqrt(var[:WATCHED], dtype=float) * noise()[:DRAWS, :WATCHED]
    rest = [np.where(np.arange(D) < WATCHED, 0, x) for x in (mu, var)]
    unit = entries / np.sqrt((entries**2).sum(1) + sums(rest, rest))[:, None]
    assert np.isfinite(found.var).all()
    assert_close(found.mu[:WATCHED], found.var[:WATCHED], unit.mean(0), unit.var(0))


@pytest.mark.parametrize("total", [1e-6, *NOISE[1:]])
@pytest.mark.parametrize("seed", [1, 5], ids=["the same mean", "another mean"])
def test_the_cosine(seed, total):
    x, y = vector("dense", total), vector("dense", 2 * total, seed)
    cosines = sums(x, y, (0, 1)) / np.sqrt(sums(x, x) * sums(y, y, (1, 1)))
    assert_close(
        *similarity_gaussian(GaussianHV(*x), GaussianHV(*y)), cosines.mean(), cosines.var()
    )


@pytest.mark.parametrize(
    ("term", "model"), [("cos(x + y, x)", "MAP"), ("dot(normalize(x * y), z)", "VTB")]
)
def test_composite_terms(term, model):
    rng = np.random.default_rng(0)
    parameters = {name: (rng.normal(size=64), rng.uniform(0, 0.1, 64)) for name in gaussians(term)}
    vectors = {name: GaussianHV(*pair) for name, pair in parameters.items()}
    found = (hdc.compile(f"{op}({term})", model, gaussians(term))(**vectors) for op in ("E", "Var"))
    assert_close(*found, *by_sampling(term, model, parameters, DRAWS, rng))


def test_the_reciprocal_inside_and_outside_its_range():
    mu, var = np.array([2, -1e3, 1, 0, 0.5]), np.array([4e-3, 1, 0.01, 1, 0])
    found = inverse_gaussian(GaussianHV(mu, var))
    draws = 1 / (mu[:2] + np.sqrt(var[:2]) * noise()[:, :2])
    assert_close(found.mu[:2], found.var[:2], draws.mean(0), draws.var(0))
    assert np.isnan([found.mu[2:4], found.var[2:4]]).all()
    assert (found.mu[4], found.var[4]) == (2, 0)


@pytest.mark.parametrize("mu", [np.ones(D) / 32, np.eye(1, D)[0] * 1e3], ids=["dense", "spike"])
def test_noise_in_one_entry_is_out_of_range(mu):
    x = GaussianHV(mu, np.eye(1, D)[0])
    assert np.isnan(similarity_gaussian(x, x)).all()
    assert np.isnan(bundle_gaussian(GaussianHV([x.mu], [x.var]), normalize=True).var[0])


def test_a_common_scale_changes_nothing_or_gives_nan():
    scales = 10.0 ** np.arange(-14, 15, 2)[:, None]
    x, y = (vector("dense", total, seed) for total, seed in [(1, 1), (1e-4, 5)])
    x, y = (GaussianHV(mu * scales, var * scales**2) for mu, var in (x, y))
    moments, pull = jax.vjp(lambda x: similarity_gaussian(x, y), x)
    slope = pull((np.ones(15, "f"), np.zeros(15, "f")))[0].mu[:, 0] * scales[:, 0]
    inside = (scales[:, 0] > 1e-5) & (scales[:, 0] < 1e7)
    for found in map(np.asarray, (*moments, slope)):
        np.testing.assert_allclose(found, np.where(inside, found[7], np.nan), rtol=1e-4)
    assert np.isfinite(slope[7])


def test_a_variance_lost_to_cancellation_is_nan():
    text, mu = "Var(cos(x * y, z))", np.random.default_rng(0).normal(size=64)
    x = GaussianHV(mu, 1e-9)
    assert np.isnan(
        hdc.compile(text, "HRR", gaussians(text))(x=x, y=GaussianHV(np.eye(1, 64)[0], 1e-9), z=x)
    )


@pytest.mark.parametrize("text", ["Var(normalize(x + y))", "E(cos(x, y))", "E(reciprocal(x))"])
def test_an_approximation_says_so_and_proves_nothing(text):
    result = hdc.derive(text, "MAP", gaussians(text))
    assert not result.exact
    assert result.order
    assert "It holds while" in str(result)
    assert ("formal" in str(result)) == ("reciprocal" in text)
    assert "approximation" in hdc.compile(text, "MAP", gaussians(text)).source
    assert hdc.prove(f"{text} == 0 * {text}", "MAP", gaussians(text)).status == "unknown"


def test_the_expansion_is_about_the_expected_squared_norm():
    result = hdc.derive("Var(normalize(x))", "MAP", gaussians("x"))
    assert result.at(d=4, i=0, mu_x=[0, 1, 0, 0], var_x=[0.25] * 4) * 8 == 1  # not 1 / 4


def test_a_reciprocal_inside_a_sum_over_entries_is_refused():
    with pytest.raises(hdc.Unsupported, match="does not cover reciprocal"):
        hdc.derive("E(dot(reciprocal(x), y))", "MAP", gaussians("x y"))
