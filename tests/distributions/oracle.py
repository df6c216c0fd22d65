"""Moments of gaussian terms without the moment engine, by quadrature and by sampling."""

import itertools
import re

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from hdcalgebra.language import elaborate
from hdcalgebra.reference import evaluate


def gaussians(text):
    """`let` for the tests' terms: x, y, z, p and q are gaussian, and a is a scalar."""
    names = set(re.findall(r"\b[xyzpqa]\b", text))
    return {name: "scalar" if name == "a" else "gaussian" for name in names}


def _moments(term, model, parameters, noise, weights, numbers):
    problem = elaborate(term, model, gaussians(term))
    values, start = dict(numbers), 0
    for name, (mu, var) in parameters.items():
        own = noise[:, start : start + mu.size].reshape(-1, *mu.shape)
        values[name], start = mu + np.sqrt(var) * own, start + mu.size
    draws = evaluate(problem.sides[0], problem, values, mu.shape[-1])
    mean = np.average(draws, 0, weights)
    return mean, np.average((draws - mean) ** 2, 0, weights)


def by_quadrature(term, model, parameters, degree, **numbers):
    """The exact mean and variance of a term of at most this degree in any one entry."""
    entries = sum(mu.size for mu, _ in parameters.values())
    nodes, weights = hermegauss(degree + 1)
    grid = np.array(list(itertools.product(range(degree + 1), repeat=entries)))
    return _moments(term, model, parameters, nodes[grid], weights[grid].prod(1), numbers)


def by_sampling(term, model, parameters, draws, rng, **numbers):
    """The sample mean and variance of a term."""
    noise = rng.standard_normal((draws, sum(mu.size for mu, _ in parameters.values())))
    return _moments(term, model, parameters, noise, None, numbers)
