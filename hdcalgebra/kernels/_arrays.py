"""Array plumbing of generated kernels: families, shifts, permutations and transforms."""

import functools
import math
from collections.abc import Callable
from typing import Any

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from hdcalgebra.kernels._support import _complex, _require, _span


def _members(name: str, family: Array, places: list[int] | range, *shape: int) -> Array:
    """The members at these places, on family axes of that shape."""
    *batch, n, size = family.shape
    first, last = min(places, default=0), max(places, default=-1)
    _require(first >= 0, f"{name} has no member {first}: members are numbered from 0")
    _require(last < n, f"{name} must have at least {last + 1} members, got {n}")
    in_order = list(places) == list(range(first, last + 1))
    chosen = slice(first, last + 1) if in_order else jnp.asarray(places, jnp.int32)
    return family[..., chosen, :].reshape(*batch, *shape, size)


def _spread(x: Array, n: int) -> Array:
    """A family of n copies of its one member."""
    return jnp.broadcast_to(x, (*x.shape[:-2], n, x.shape[-1]))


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


def _power(x: Array, inverse: Array, n: ArrayLike) -> Array:
    """An integer power by entry. A negative n takes the inverse."""
    n = jnp.asarray(n)[..., None]
    base = jnp.where(n == 0, 1, jnp.where(n > 0, x, inverse))
    return jnp.where(n == 1, x, jnp.where(n == -1, inverse, base ** abs(n))).astype(x.dtype)


def _accumulate(term: Callable[[Any], Array], n: int) -> Array:
    """term(0) + ... + term(n - 1), without holding the terms at once."""
    places = jnp.arange(1, n, dtype=jnp.int32)
    return lax.scan(lambda total, j: (total + term(j), None), term(0), places, unroll=8)[0]


def _dot(x: Array, y: Array) -> Array:
    """The real part of the Hermitian product, at full precision on every device."""
    return jnp.real(jnp.einsum("...i,...i->...", x, jnp.conj(y), precision="highest"))


def _column(scalar: ArrayLike, like: Array) -> Array:
    """A scalar with the type and the last axis that combine it with a vector."""
    return jnp.asarray(scalar, like.dtype)[..., None]


def _sign(x: Array) -> Array:
    """+1 or -1 by entry, with sign(0) = +1."""
    return jnp.where(x == 0, 1, jnp.sign(x))


def _signs(bits: Array, dtype: DTypeLike) -> Array:
    """(-1)**bit."""
    return 1 - 2 * bits.astype(dtype)


def _phases(residues: Array, q: int, dtype: DTypeLike) -> Array:
    """The q-th roots of unity that the residues stand for."""
    centred = ((residues + q // 2) % q - q // 2).astype(dtype)
    return jnp.exp(1j * _complex(centred * (2 * math.pi / q), dtype))


def _nearest(total: Array, q: int, terms: int) -> Array:
    """The residue nearest in phase to a sum of so many phases. A tie goes to the smallest.

    What is within the sum's rounding error of a tie counts as one.
    """
    size, place = abs(total), jnp.angle(total) * (q / (2 * math.pi)) % q
    error = 2 * max(terms, 1) * jnp.finfo(size.dtype).eps
    tie = jnp.minimum(2 * error / jnp.maximum(size, error) * (q / (2 * math.pi)), 0.25)
    level = jnp.ceil(place - 0.5 - tie).astype(jnp.int32)
    return jnp.where((size <= error) | (place > q - 0.5 - tie), 0, level)


def _turn(x: Array, exponent: ArrayLike, real: bool) -> Array:
    """The principal power of unit phases. A real vector has none where a phase is -1."""
    angle = jnp.angle(x)
    exponent = jnp.asarray(exponent, angle.dtype)[..., None]
    on_cut = (x.real < 0) & (abs(x.imag) <= (1e-9 if real else jnp.finfo(angle.dtype).eps))
    turned = jnp.where(on_cut & (angle < 0), angle + 2 * math.pi, angle) * exponent
    turned = jnp.where(on_cut & real & (exponent % 1 != 0), math.nan, turned)
    return jnp.exp(1j * _complex(turned, angle.dtype))


def _residue(k: Any, d: int) -> Any:
    """k mod d, in a type in which two such residues can be added."""
    return k % d if isinstance(k, int) else (k % d).astype(jnp.int32)


def _times_mod(a: Any, b: Any, d: int) -> Any:
    """The product of two residues mod d, by doubling where it would overflow 32 bits."""
    if d * d < 2**31:
        return a * b % d
    product = 0 * a * b
    for bit in reversed(range(d.bit_length())):
        product = (2 * product % d + (b >> bit & 1) * a) % d
    return product


def _shift(x: Array, k: Any) -> Array:
    """Entry i is x[i - k]. `k` may be traced, and may have batch axes."""
    if jnp.ndim(k) == 0:
        return jnp.roll(x, k, -1)
    shifted: Array = jnp.vectorize(jnp.roll, signature="(d),()->(d)")(x, k)
    return shifted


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


def _fold_shifted(combine: Any, family: Array, shifts: list[int]) -> Array:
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


def _take(x: Array, places: Array) -> Array:
    """Entry i is x[places[i]], with the batch axes of both broadcast."""
    if places.ndim == 1:
        return x[..., places]
    return jnp.take_along_axis(*jnp.broadcast_arrays(x, places), axis=-1)


def _permute(x: Array, permutation: Array, n: Any) -> Array:
    """Move entry i to place permutation[i], n times, by repeated squaring."""
    if isinstance(n, int):
        source = jnp.argsort(permutation) if n > 0 else permutation
        for bit in range(abs(n).bit_length()):
            x = _take(x, source) if abs(n) >> bit & 1 else x
            source = _take(source, source)
        return x
    n = jnp.asarray(n)[..., None]
    source = jnp.where(n > 0, jnp.argsort(permutation).astype(permutation.dtype), permutation)

    def square(state: tuple[Array, Array], bit: Array) -> tuple[tuple[Array, Array], None]:
        places, source = state
        places = jnp.where(abs(n) >> bit & 1 == 1, _take(places, source), places)
        return (places, _take(source, source)), None

    identity = 0 * source + jnp.arange(x.shape[-1], dtype=source.dtype)
    bits = jnp.arange(8 * n.dtype.itemsize, dtype=n.dtype)
    return _take(x, lax.scan(square, (identity, source), bits)[0][0])


def _side(d: int, fixed: int, power: int, allowed: str) -> int:
    """The m with d = fixed * m**power."""
    m: int = round((d / fixed) ** (1 / power))
    _require(fixed * m**power == d, f"d must be {allowed}, got {d}")
    return m


def _grid(x: Array, *axes: int) -> Array:
    """The entries of `x`, row by row, on the model's axes."""
    return x.reshape(*x.shape[:-1], *axes)


def _flat(x: Array, rank: int) -> Array:
    """The last `rank` axes as one."""
    return x.reshape(*x.shape[:-rank], math.prod(x.shape[-rank:]))


def _reflect(x: Array, axes: tuple[int, ...]) -> Array:
    """Entry i is x[-i], along these axes."""
    return jnp.roll(jnp.flip(x, axes), (1,) * len(axes), axes)


def _rfft(x: Array) -> Array:
    """The first half of the spectrum. For one vector, XLA's complex transform is the quicker."""
    d = x.shape[-1]
    if x.size != d:
        return jnp.fft.rfft(x)
    half = jnp.fft.fft(x)[..., : d // 2 + 1]
    return jnp.where(2 * jnp.arange(d // 2 + 1) % d == 0, half.real.astype(half.dtype), half)


def _irfft(half: Array, d: int) -> Array:
    if half.size != half.shape[-1]:
        return jnp.fft.irfft(half, d)
    return jnp.fft.ifft(jnp.where(2 * jnp.arange(d // 2 + 1) % d == 0, half, 2 * half), d).real


def _coordinates(*axes: int) -> list[Array]:
    """The coordinate on each of the model's axes, for every entry."""
    places = jnp.arange(math.prod(axes), dtype=jnp.int32)
    return [places // math.prod(axes[a + 1 :]) % size for a, size in enumerate(axes)]
