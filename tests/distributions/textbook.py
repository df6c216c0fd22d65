"""KL divergences as textbooks state them, in 80 digits: the tests' independent source."""

import functools

import mpmath
import numpy as np
from mpmath import log

digamma, loggamma, psi = map(functools.cache, (mpmath.digamma, mpmath.loggamma, mpmath.psi))


def _exact(array):
    return [mpmath.mpf(float(x)) for x in array]


@mpmath.workdps(80)
def gaussian_kl(mu_p, var_p, mu_q, var_q):
    """The value, and the gradient by each argument."""
    entries = list(zip(*map(_exact, (mu_p, var_p, mu_q, var_q)), strict=True))
    value = sum(log(w / v) + (v + (m - n) ** 2) / w - 1 for m, v, n, w in entries) / 2
    gradient = [
        ((m - n) / w, (1 / w - 1 / v) / 2, (n - m) / w, (w - v - (m - n) ** 2) / (2 * w**2))
        for m, v, n, w in entries
    ]
    return float(value), np.array(gradient, float).T


@mpmath.workdps(80)
def dirichlet_kl(alpha_p, alpha_q):
    """The value, and the gradient by each argument."""
    entries = list(zip(_exact(alpha_p), _exact(alpha_q), strict=True))
    s, t = map(sum, zip(*entries, strict=True))
    logs = [digamma(a) - digamma(s) for a, _ in entries]
    value = loggamma(s) - loggamma(t)
    value += sum(
        loggamma(b) - loggamma(a) + (a - b) * mean_log
        for (a, b), mean_log in zip(entries, logs, strict=True)
    )
    shared = (s - t) * psi(1, s)
    gradient = [
        ((a - b) * psi(1, a) - shared, digamma(b) - digamma(t) - mean_log)
        for (a, b), mean_log in zip(entries, logs, strict=True)
    ]
    return float(value), np.array(gradient, float).T
