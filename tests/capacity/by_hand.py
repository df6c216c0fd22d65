"""Memories built in plain NumPy, with nothing of the package: the tests' source of truth."""

import numpy as np
from numpy.fft import irfft, rfft

BATCH = 250


def _square(x):
    side = round(x.shape[-1] ** 0.5)
    return x.reshape(*x.shape[:-1], side, side)


def _times(a, b):
    product = a @ b * a.shape[-1] ** 0.5
    return product.reshape(*product.shape[:-2], -1)


def _signs(rng, shape):
    return rng.choice([-1.0, 1.0], shape)


def _normal(rng, shape):
    return rng.normal(0, shape[-1] ** -0.5, shape)


# The draw, bind and unbind of each model. BSC is written in signs, where the bit 0 is +1.
MODELS = {
    "MAP": (_signs, np.multiply, np.multiply),
    "BSC": (_signs, np.multiply, np.multiply),
    "MAP-C": (lambda rng, shape: rng.uniform(-1, 1, shape), np.multiply, np.multiply),
    "FHRR": (
        lambda rng, shape: np.exp(2j * np.pi * rng.random(shape)),
        np.multiply,
        lambda z, y: z * y.conj(),
    ),
    "HRR": (
        _normal,
        lambda x, y: irfft(rfft(x) * rfft(y), x.shape[-1]),
        lambda z, y: irfft(rfft(z) * rfft(y).conj(), z.shape[-1]),
    ),
    "VTB": (
        _normal,
        lambda x, y: _times(_square(x), _square(y).mT),
        lambda z, y: _times(_square(z), _square(y)),
    ),
    "TVTB": (
        _normal,
        lambda x, y: _times(_square(x), _square(y)),
        lambda z, y: _times(_square(z), _square(y).mT),
    ),
}


def cosines(model, d, trials, items, pairs=0, members=0, length=0, flip=0, noise=0):
    """In each trial, the target's cosine and the highest of a wrong item."""
    (draw, bind, unbind), rng, rows = MODELS[model], np.random.default_rng(7), []
    n = pairs + members + length

    def bundle(parts):
        total = parts.sum(axis=1)
        return np.where(total < 0, -1.0, 1.0) if model == "BSC" else total

    def unit(x):
        return x / np.linalg.norm(x, axis=-1, keepdims=True)

    for _ in range(trials // BATCH):
        own, others = draw(rng, (BATCH, min(n, items), d)), draw(rng, (max(items - n, 0), d))
        stored = own[:, np.arange(n) % own.shape[1]]
        if pairs:
            keys = draw(rng, stored.shape)
            query = unbind(bundle(bind(stored, keys)), keys[:, 0])
        else:
            shifted = [np.roll(stored[:, j], j * bool(length), axis=-1) for j in range(n)]
            query = bundle(np.stack(shifted, axis=1))
        query = unit(query * np.where(rng.random(query.shape) < flip, -1, 1))
        if noise:
            hiss = rng.normal(size=(2, *query.shape))
            query = unit(query + noise * unit(hiss[0] + hiss[1] * (1j if model == "FHRR" else 0)))
        near = np.vecdot(query[:, None], unit(own)).real
        wrong = np.hstack([near[:, 1 : 1 if members else n], (query.conj() @ unit(others).T).real])
        rows.append((near[:, 0], wrong.max(axis=1)))
    return np.hstack(rows)


def recall(model, d, trials, **memory):
    """The share of trials that the target wins. A tie counts as half."""
    target, wrong = cosines(model, d, trials, **memory)
    return np.mean(np.where(np.isclose(target, wrong), 0.5, target > wrong))
