"""Vectors of bits, 32 to a word: entry i is bit i % 32 of word i // 32, and spare bits are 0."""

import functools
from typing import Any

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import DTypeLike

from hdcalgebra.kernels._support import _all_pairs


def _pack(bits: Array) -> Array:
    *batch, d = bits.shape
    padded = jnp.pad(bits, [(0, 0)] * len(batch) + [(0, -d % 32)])
    grouped = padded.reshape(*batch, -(-d // 32), 32).astype(jnp.uint32)
    return jnp.sum(grouped << jnp.arange(32, dtype=jnp.uint32), -1, dtype=jnp.uint32)


def _unpack(words: Array, d: int) -> Array:
    bits = words[..., None] >> jnp.arange(32, dtype=jnp.uint32) & 1 == 1
    return bits.reshape(*words.shape[:-1], 32 * words.shape[-1])[..., :d]


def _trim(words: Array, d: int) -> Array:
    """Clear the spare bits."""
    if d % 32 == 0:
        return words
    last = jnp.arange(words.shape[-1]) == words.shape[-1] - 1
    return words & jnp.where(last, jnp.uint32(2 ** (d % 32) - 1), jnp.uint32(2**32 - 1))


def _shift_words(words: Array, k: Any, d: int) -> Array:
    """Bit i is bit i - k: a window on the d bits written twice in a row."""
    size = words.shape[-1]

    def placed(x: Array, at: int) -> Array:
        return jnp.pad(x, [(0, 0)] * (x.ndim - 1) + [(at, size + 1 - at)])

    def window(stream: Array, start: Any) -> Array:
        run = lax.dynamic_slice_in_dim(stream, start // 32, size + 1, -1)
        offset = jnp.asarray(start % 32, jnp.uint32)
        return run[..., :-1] >> offset | run[..., 1:] << 1 << 31 - offset

    twice = placed(words, 0) | placed(words << d % 32, d // 32)
    twice |= placed(words >> 1 >> 31 - d % 32, d // 32 + 1)
    if jnp.ndim(k) == 0:
        return _trim(window(twice, -k % d), d)
    return _trim(jnp.vectorize(window, signature="(s),()->(w)")(twice, -k % d), d)


def _parity(family: Array) -> Array:
    """The exclusive or of the members."""
    return jnp.bitwise_xor.reduce(family, axis=-2)


def _stacked(*rows: Array) -> Array:
    """Vectors as the members of one family."""
    return jnp.stack(jnp.broadcast_arrays(*rows), -2)


def _counts(family: Array, d: int) -> Array:
    """How many members have each bit set. Counts are added 8 and then 4 to a word."""

    def summed(x: Array, size: int, shifts: range, mask: int) -> Array:
        *batch, n, lanes, words = x.shape
        padded = jnp.pad(x, [*[(0, 0)] * len(batch), (0, -n % size), (0, 0), (0, 0)])
        groups = padded.reshape(*batch, -(-n // size), size, lanes, words)
        parts = [jnp.sum(groups >> s & jnp.uint32(mask), -3, dtype=jnp.uint32) for s in shifts]
        return jnp.concatenate(parts, -2)

    nibbles = summed(family[..., None, :], 15, range(4), 0x11111111)
    octets = summed(nibbles, 17, range(0, 8, 4), 0x0F0F0F0F)
    totals = [jnp.sum(octets >> s & 255, -3, dtype=jnp.uint32) for s in range(0, 32, 8)]
    counts = jnp.swapaxes(jnp.concatenate(totals, -2), -1, -2).astype(jnp.int32)
    return counts.reshape(*family.shape[:-2], 32 * family.shape[-1])[..., :d]


def _balance(family: Array, d: int, dtype: DTypeLike) -> Array:
    """The sum of (-1)**bit over the members."""
    return (family.shape[-2] - 2 * _counts(family, d)).astype(dtype)


def _majority(family: Array, d: int) -> Array:
    """The places where more than half of the members are set.

    Up to 64 members are counted by carry-save adders, one binary digit of the count at a time.
    """
    n = family.shape[-2]
    if not 1 <= n <= 64:
        return _pack(2 * _counts(family, d) > n)
    rows = [family[..., j, :] for j in range(n)]
    above = jnp.zeros_like(rows[0])
    for digit in range(n.bit_length()):
        carries = []
        while len(rows) > 1:
            a, b, c, *rest = rows if len(rows) > 2 else [*rows, jnp.uint32(0)]
            carries.append(a & b | c & (a ^ b))
            rows = [*rest, a ^ b ^ c]
        above = rows[0] & above if n // 2 >> digit & 1 else rows[0] | above
        rows = carries
    return above


def _differences(x: Array, y: Array) -> Array:
    """How many bits differ.

    For all pairs of two sets, XLA would store every pair's words. Those go 32 words at a time,
    with the words as the slowest axis, so that the inner loop runs along the pairs.
    """
    size = x.shape[-1]
    if not _all_pairs(x, y):  # a few long slices are added more quickly than an axis is reduced
        ones, width = lax.population_count(x ^ y), 32 * -(-size // 512)
        *whole, rest = (ones[..., start : start + width] for start in range(0, size, width))
        parts = [rest, functools.reduce(jnp.add, whole)] if whole else [rest]
        return functools.reduce(jnp.add, (jnp.sum(part.astype(jnp.int32), -1) for part in parts))

    def blocks(words: Array) -> Array:
        padded = jnp.pad(words, [(0, 0)] * (words.ndim - 1) + [(0, -size % 32)])
        return jnp.moveaxis(padded, -1, 0).reshape(-1, 32, *words.shape[:-1])

    def add(total: Array, pair: tuple[Array, Array]) -> tuple[Array, None]:
        counts = [lax.population_count(a ^ b) for a, b in zip(*pair, strict=True)]
        return functools.reduce(jnp.add, counts, total), None

    none = jnp.zeros_like(x[..., 0] ^ y[..., 0])
    return lax.scan(add, none, (blocks(x), blocks(y)))[0].astype(jnp.int32)
