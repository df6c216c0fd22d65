"""Vectors of bits, 32 to a word: entry i is bit i % 32 of word i // 32, and spare bits are 0."""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import DTypeLike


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


def _add_bits(rows: list[Array], planes: tuple[Array, ...] = ()) -> tuple[Array, ...]:
    """Count the set bits at each place with carry-save adders, on top of an earlier count.

    A count is a tuple of planes: plane p holds bit p of the count at every place.
    """
    result: list[Array] = []
    rows = list(jnp.broadcast_arrays(*rows))
    while rows := [*rows, *planes[len(result) : len(result) + 1]]:
        carries = []
        while len(rows) > 1:
            a, b, c, *rest = rows if len(rows) > 2 else [*rows, jnp.uint32(0)]
            carries.append(a & b | c & (a ^ b))
            rows = [*rest, a ^ b ^ c]
        result.append(rows[0])
        rows = carries
    return tuple(result)


def _tally(member: Callable[[Any], Array], n: int) -> tuple[tuple[Array, ...], int]:
    """The count over member(0) to member(n - 1), and n. Many members go 16 at a time."""
    blocks = n // 16 if n > 64 else 0

    def add(planes: tuple[Array, ...], block: Array) -> tuple[tuple[Array, ...], None]:
        return _add_bits([member(16 * block + j) for j in range(16)], planes)[: len(planes)], None

    planes: tuple[Array, ...] = ()
    if blocks:
        planes = lax.scan(add, (member(0) & 0,) * n.bit_length(), jnp.arange(blocks))[0]
    return _add_bits([member(j) for j in range(16 * blocks, n)], planes), n


def _tally_members(family: Array) -> tuple[tuple[Array, ...], int]:
    if family.shape[-2] == 0:
        return (_parity(family),), 0
    return _tally(lambda j: family[..., j, :], family.shape[-2])


def _majority(tally: tuple[tuple[Array, ...], int]) -> Array:
    """The places where more than half of the bits are set."""
    planes, n = tally
    above = jnp.zeros_like(planes[0])
    for p, plane in enumerate(planes):
        above = plane & above if n // 2 >> p & 1 else plane | above
    return above


def _balance(tally: tuple[tuple[Array, ...], int], d: int, dtype: DTypeLike) -> Array:
    """The sum of (-1)**bit at each place."""
    planes, n = tally
    weighted = [_unpack(plane, d).astype(jnp.int32) << p for p, plane in enumerate(planes)]
    return (n - 2 * functools.reduce(jnp.add, weighted)).astype(dtype)


def _differences(x: Array, y: Array) -> Array:
    """How many bits differ.

    For all pairs of two sets, XLA would store every pair's words. Those go 32 words at a time,
    with the words as the slowest axis, so that the inner loop runs along the pairs.
    """
    shape = jnp.broadcast_shapes(x.shape, y.shape)
    if math.prod(shape) <= 4 * max(x.size, y.size):
        return jnp.sum(lax.population_count(x ^ y), -1, dtype=jnp.uint32).astype(jnp.int32)

    def blocks(words: Array) -> Array:
        padded = jnp.pad(words, [(0, 0)] * (words.ndim - 1) + [(0, -shape[-1] % 32)])
        return jnp.moveaxis(padded, -1, 0).reshape(-1, 32, *words.shape[:-1])

    def add(total: Array, pair: tuple[Array, Array]) -> tuple[Array, None]:
        counts = [lax.population_count(a ^ b) for a, b in zip(*pair, strict=True)]
        return functools.reduce(jnp.add, counts, total), None

    none = jnp.zeros_like(x[..., 0] ^ y[..., 0])
    return lax.scan(add, none, (blocks(x), blocks(y)))[0].astype(jnp.int32)
