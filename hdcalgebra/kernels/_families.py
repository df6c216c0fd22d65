"""Families as array axes: choosing members, and combining them."""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array, lax

from hdcalgebra.errors import InputError
from hdcalgebra.kernels._arrays import _shift
from hdcalgebra.kernels._support import _is_sharded, _require, _span


def _members(name: str, family: Array, places: list[int] | range, *shape: int) -> Array:
    """The members at these places, on family axes of that shape."""
    *batch, n, size = family.shape
    first, last = min(places, default=0), max(places, default=-1)
    _require(first >= 0, f"{name} has no member {first}: members are numbered from 0")
    _require(last < n, f"{name} must have at least {last + 1} members, got {n}")
    in_order = list(places) == list(range(first, min(last + 1, first + len(places) + 1)))
    chosen = slice(first, last + 1) if in_order else jnp.asarray(places, jnp.int32)
    return family[..., chosen, :].reshape(*batch, *shape, size)


def _lookup(family: Array, places: Any, axes: int, prepare: Callable[[Array], Array]) -> Array:
    """The members at places that may be traced, which have so many family axes.

    `prepare` acts on each member: on the table or on the chosen ones, whichever are fewer.
    A place outside the table gives NaN, or no set bits.
    """
    *batch, n, size = family.shape
    _require(n >= 1 or not places.size, "a family must have a member to look up")
    if not n:
        family, n = jnp.zeros((*batch, 1, size), family.dtype), 1
    early = n * math.prod(batch) <= places.size
    table, outside = prepare(family) if early else family, (places < 0) | (places >= n)
    if batch:
        table = table.reshape(*batch, *[1] * axes, *table.shape[-2:])
        take = functools.partial(jnp.take, axis=0, mode="clip")
        chosen = jnp.vectorize(take, signature="(n,d),()->(d)")(table, places)
    else:
        chosen = jnp.take(table, places, 0, mode="clip")
    chosen = chosen if early else prepare(chosen)
    missing = jnp.asarray(math.nan if chosen.dtype.kind in "fc" else 0, chosen.dtype)
    return jnp.where(outside[..., None], missing, chosen)


def _streamed(part: Callable[..., Array], indices: range, row: int, *streams: Array) -> Array:
    """`part(indices, *streams)`, a sum over windows of the streams, taken a block at a time.

    Memory then stays flat, however long the streams are. `row` is the length of one term.
    """
    size = max(1, 2**21 // row)
    blocks = (len(indices) - 1) // size
    if blocks < 1 or min(x.shape[-1] for x in streams) <= blocks * size:
        return part(indices, *streams)
    try:
        last = part(indices[: -blocks * size], *(x[..., blocks * size :] for x in streams))
    except InputError:
        return part(indices, *streams)  # the same refusal, with the whole lengths

    def add(total: Array, start: Array) -> tuple[Array, None]:
        spare = len(indices) - size
        windows = (lax.dynamic_slice_in_dim(x, start, x.shape[-1] - spare, -1) for x in streams)
        return total + part(indices[:size], *windows), None

    return lax.scan(add, last, size * jnp.arange(blocks, dtype=jnp.int32))[0]


def _sum_members(family: Array) -> Array:
    """The sum of stored members. XLA adds a few slices more quickly than it reduces an axis."""
    if not 1 <= family.shape[-2] <= 32 or _is_sharded(family, -2):
        return jnp.sum(family, -2)
    return functools.reduce(jnp.add, [family[..., j, :] for j in range(family.shape[-2])])


def _spread(x: Array, *lengths: int) -> Array:
    """Copies of x that fill family axes of these lengths."""
    return jnp.broadcast_to(x, (*x.shape[: -len(lengths) - 1], *lengths, x.shape[-1]))


def _unrolled(term: Callable[[int], Array], indices: range, empty: Array) -> Array:
    """The family of term(j), for terms whose own shapes depend on j."""
    members = jnp.broadcast_arrays(empty, *map(term, indices))
    return jnp.stack(members, -2)[..., 1:, :]


def _fold(combine: Callable[[Array, Array], Array], family: Array, empty: Array) -> Array:
    """Combine the members from the left, in a loop that is compiled once."""
    members = jnp.moveaxis(family, -2, 0)
    if not len(members):
        return jnp.broadcast_to(empty, members.shape[1:])
    return lax.scan(lambda total, x: (combine(total, x), None), members[0], members[1:])[0]


def _repeat(
    bind: Callable[[Array, Array], Array], x: Array, inverse: Array, one: Array, n: int
) -> Array:
    """x bound to itself from the left, n times in all. A negative n takes the inverse."""
    copies = _spread((x if n > 0 else inverse)[..., None, :], len(_span(0, abs(n))))
    return _fold(bind, copies, one)


def _accumulate(term: Callable[[Any], Array], n: int) -> Array:
    """term(0) + ... + term(n - 1), without holding the terms at once."""
    places = jnp.arange(1, n, dtype=jnp.int32)
    return lax.scan(lambda total, j: (total + term(j), None), term(0), places, unroll=8)[0]


def _combine_shifted(combine: Callable[[Array, Array], Array], *terms: tuple[Array, int]) -> Array:
    """Combine vectors entry by entry, each after a fixed shift.

    Away from the ends every shifted vector is a plain slice, and XLA fuses those into one loop.
    """
    d = terms[0][0].shape[-1]
    nearest = [(x, (k + d // 2) % d - d // 2) for x, k in terms]
    low = max(0, *(k for _, k in nearest))
    high = d + min(0, *(k for _, k in nearest))

    def window(x: Array, start: int, size: int) -> Array:
        head = x[..., start % d : start % d + size]
        rest = size - head.shape[-1]
        return jnp.concatenate([head, x[..., :rest]], -1) if rest else head

    parts = [
        functools.reduce(combine, [window(x, start - k, stop - start) for x, k in nearest])
        for start, stop in ((0, low), (low, high), (high, d))
        if start < stop
    ]
    return jnp.concatenate(parts, -1)


def _fold_shifted(combine: Any, family: Array, shifts: list[int] | range) -> Array:
    """Combine the members entry by entry, each after its own fixed shift."""
    *batch, n, d = family.shape
    steps = {(shifts[j] - shifts[j - 1]) % d for j in range(1, n)}
    if n == 0 or (n > 32 and len(steps) > 1):
        moved = _shift(family, jnp.asarray([k % d for k in shifts], jnp.int32)) if n else family
        return jnp.asarray(combine.reduce(moved, axis=-2), family.dtype)
    whole = n - n % 16 if n > 32 else 0
    terms = [(family[..., j, :], shifts[j]) for j in range(whole, n)]
    if whole:  # blocks of 16 at once, then Horner's rule over the blocks
        step = steps.pop()
        blocks = family[..., :whole, :].reshape(*batch, whole // 16, 16, d)
        merged = _combine_shifted(combine, *((blocks[..., j, :], j * step) for j in range(16)))
        horner = functools.partial(_combine_shifted, combine)
        total = _fold(lambda a, b: horner((a, 16 * step), (b, 0)), merged[..., ::-1, :], merged)
        terms.append((total, shifts[0]))
    return _combine_shifted(combine, *terms)
