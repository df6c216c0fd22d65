"""Array plumbing of generated kernels: powers, phases, shifts, permutations and transforms."""

import math
from typing import Any

import jax.numpy as jnp
from jax import Array, lax
from jax.typing import ArrayLike, DTypeLike

from hdcalgebra.kernels._support import _all_pairs, _complex, _require


def _power(x: Array, inverse: Array, n: ArrayLike) -> Array:
    """An integer power by entry. A negative n takes the inverse."""
    n = jnp.asarray(n)[..., None]
    base = jnp.where(n > 0, x, inverse)
    plain = (abs(n) <= 1) | (base == 0)  # kept from the power, whose gradient at 0 is NaN
    raised = jnp.where(plain, 1, base) ** abs(n)
    special = jnp.where(n == 0, 1, jnp.where(abs(n) == 1, base, 0))
    return jnp.where(plain, special, raised).astype(x.dtype)


def _dot(x: Array, y: Array) -> Array:
    """The real part of the Hermitian product, at full precision on every device.

    XLA stores complex products before a long sum, but not before a sum of 16.
    """
    if not (jnp.iscomplexobj(x) and jnp.iscomplexobj(y)) or _all_pairs(x, y):
        x, y = (x, y) if x.size >= y.size else (y, x)
        return jnp.real(jnp.einsum("...i,...i->...", x, jnp.conj(y), precision="highest"))
    runs = x.shape[-1] // 16
    head = _grid(x[..., : 16 * runs] * jnp.conj(y[..., : 16 * runs]), runs, 16)
    tail = x[..., 16 * runs :] * jnp.conj(y[..., 16 * runs :])
    return jnp.sum(jnp.sum(head, -1).real, -1) + jnp.sum(tail, -1).real


def _norm(square: Array) -> Array:
    """A norm from its square. If that overflowed, NaN keeps a quotient from passing for 0."""
    return jnp.sqrt(square) * jnp.where(jnp.isinf(square), math.nan, 1).astype(square.dtype)


def _dot_spectra(x: Array, y: Array, d: int) -> Array:
    """The dot product of two real vectors from the first halves of their spectra."""
    once = 2 * jnp.arange(d // 2 + 1) % d == 0
    return _dot(x, jnp.where(once, y, 2 * y)) / d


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
    """The principal power by entry. A real vector has none where its spectrum is negative.

    A negative exponent conjugates, as the inverse does, so whole exponents agree with binding.
    """
    angle = jnp.angle(x)
    exponent = jnp.asarray(exponent, angle.dtype)[..., None]
    width = (1e-9 if real else jnp.finfo(angle.dtype).eps) * abs(x.real)
    on_cut = (x.real < 0) & (abs(x.imag) <= width)
    turned = jnp.where(on_cut & (angle < 0), angle + 2 * math.pi, angle) * exponent
    turned = jnp.where(on_cut & real & (exponent % 1 != 0), math.nan, turned)
    return abs(x) ** abs(exponent) * jnp.exp(1j * _complex(turned, angle.dtype))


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
    """Entry i is x[i - k]. `k` may be traced, and may have batch axes.

    XLA reads a window on padded copies in one pass, where `jnp.roll` stores them first.
    """
    d = x.shape[-1]

    def window(x: Array, start: Any) -> Array:
        first, second = (jnp.pad(x, [(0, 0)] * (x.ndim - 1) + [pad]) for pad in ((0, d), (d, 0)))
        return lax.dynamic_slice_in_dim(first + second, start, d, -1)

    if jnp.ndim(k) == 0:
        return window(x, d - k % d)
    shifted: Array = jnp.vectorize(window, signature="(d),()->(d)")(x, d - k % d)
    return shifted


def _shift_spectrum(x: Array, k: Any, d: int) -> Array:
    """The spectrum of a shifted vector. The angles are reduced as integers, so they stay exact."""
    places = jnp.asarray(k, jnp.int32)[..., None]
    turns = _times_mod(jnp.arange(x.shape[-1], dtype=jnp.int32), places, d)
    return x * jnp.where(2 * turns == d, -1, jnp.conj(_phases(turns, d, x.real.dtype)))


def _take(x: Array, places: Array) -> Array:
    """Entry i is x[places[i]], with the batch axes of both broadcast."""
    if places.ndim == 1:
        return x[..., places]
    x, places = jnp.broadcast_arrays(x, places)
    return jnp.take_along_axis(x, places, -1)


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
