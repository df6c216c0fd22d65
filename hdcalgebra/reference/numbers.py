"""The two kinds of number that terms are evaluated in: float64 and exact."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy.core.evalf import PrecisionExhausted

from hdcalgebra.errors import TooLarge, Undefined, Unsupported
from hdcalgebra.language.integers import MOST_BITS

Array = Any
MOST_EXACT_FOURIER = 12
MOST_EXACT_TERMS = 64


@lru_cache(maxsize=1024)
def _as_float(value: Any) -> float:
    return np.nan if abs(value) > 1e308 else float(value)


class Numbers:
    """Floating-point arrays. Where a term has no value, the result is NaN."""

    tie = 1e-9  # phases closer than this count as equal

    def array(self, values: Any) -> Array:
        array = np.asarray(values)
        if array.dtype == object:
            array = array.astype(complex)
            return array if array.imag.any() else array.real
        return array.astype(np.result_type(array.dtype, float), copy=False)

    def constant(self, value: Fraction | int | sympy.Expr) -> Array:
        return np.array([_as_float(value)])

    def tidy(self, array: Array) -> Array:
        return array

    def conjugate(self, array: Array) -> Array:
        return array.conj()

    def real(self, array: Array) -> Array:
        return array.real

    def power(self, base: Array, exponent: Array) -> Array:
        return np.where((base == 0) & (exponent < 0), np.nan, base**exponent)

    def sign(self, array: Array) -> Array:
        return np.where(np.isnan(array), np.nan, np.where(array.real < 0, -1.0, 1.0))

    def nearest(self, array: Array, levels: int) -> Array:
        """The nearest of the phases exp(2 pi i b / levels); a tie goes to the smallest b."""
        place = np.angle(array) * levels / (2 * np.pi) % levels
        level = np.ceil(place - 0.5 - self.tie)
        lowest = (abs(array) < self.tie) | (place > levels - 0.5 - self.tie)
        return np.exp(2j * np.pi * np.where(lowest, 0, level) / levels)

    def phase_power(self, array: Array, exponent: Array, real: bool) -> Array:
        """The principal power of unit phases. A real vector has none where a phase is -1."""
        angle = np.angle(array)
        on_cut = np.pi - abs(angle) < self.tie
        power = np.exp(1j * np.where(on_cut, np.pi, angle) * exponent)
        return np.where(on_cut & real & (exponent % 1 != 0), np.nan, power)

    def fourier(self, array: Array, axis: int, inverse: bool) -> Array:
        return (np.fft.ifft if inverse else np.fft.fft)(array, axis=axis)


def exact_sign(value: sympy.Expr) -> int:
    """-1, 0 or 1 for a real number. SymPy's strict evaluation bounds its own error."""
    if not value.is_Rational:
        try:
            value = sympy.re(value.evalf(15, maxn=120, strict=True))
        except PrecisionExhausted:
            if sympy.expand(sympy.radsimp(value)) == 0:
                return 0
            raise Unsupported("a number is too close to zero to tell its sign") from None
    return int(bool(value > 0)) - int(bool(value < 0))


def _each(function: Callable[..., Any], *arrays: Array) -> Array:
    return np.frompyfunc(function, len(arrays), 1)(*arrays)


def _is_power_of_sum(part: sympy.Expr) -> bool:
    return bool(part.is_Pow and part.base.is_Add and part.exp.is_Integer and part.exp > 1)


def _multiplied_out(power: sympy.Expr) -> sympy.Expr:
    """By squaring, so that the limits on size are met before the number is built."""
    half = _tidy(power.base ** (power.exp // 2))
    terms = sympy.Add.make_args(half)
    square = _tidy(sympy.Add(*(a * b for a in terms for b in terms)))
    return sympy.Add(*(a * power.base ** (power.exp % 2) for a in sympy.Add.make_args(square)))


def _tidy(value: Any) -> sympy.Expr:
    value = sympy.sympify(value, strict=True)
    if not value.is_Rational:
        value = sympy.expand_mul(value.replace(_is_power_of_sum, _multiplied_out))
        if len(sympy.Add.make_args(value)) > MOST_EXACT_TERMS:
            raise TooLarge("An exact number has too many terms.")
    parts = (value,) if value.is_Rational else value.atoms(sympy.Rational)
    if any(max(abs(part.p), part.q).bit_length() > MOST_BITS for part in parts):
        raise TooLarge(f"A number has more than {MOST_BITS:,} bits.")
    return value


def _power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    real, imaginary = base.as_real_imag()
    if imaginary != 0:
        return _tidy((real - sympy.I * imaginary) * _power(_tidy(real**2 + imaginary**2), exponent))
    sign = exact_sign(base)
    if (sign == 0 and exact_sign(exponent) < 0) or (sign < 0 and not exponent.is_Integer):
        raise Undefined("a division by zero" if sign == 0 else "a root of a negative number")
    size = max((max(abs(n.p), n.q).bit_length() for n in base.atoms(sympy.Rational)), default=2)
    if abs(base) != 1 and sign and size * abs(exponent) > MOST_BITS:
        raise TooLarge(f"A number has more than {MOST_BITS:,} bits.")
    return (base if sign else sympy.S.Zero) ** exponent


def unit_phase(turns: sympy.Expr) -> sympy.Expr:
    """exp(2 pi i turns), as a real and an imaginary part."""
    return sympy.cos(2 * sympy.pi * turns) + sympy.I * sympy.sin(2 * sympy.pi * turns)


def nearest_level(value: sympy.Expr, levels: int) -> int:
    """The level whose phase is nearest to a number. A tie goes to the smallest."""
    below, best = int(np.angle(complex(value)) * levels // (2 * np.pi)), 0
    for level in sorted({(below + step) % levels for step in (-1, 0, 1, 2)}):
        phase, rival = (unit_phase(sympy.Rational(k, levels)) for k in (level, best))
        gain = _tidy(value * sympy.conjugate(phase - rival)).as_real_imag()[0]
        best = level if exact_sign(gain) > 0 else best
    return best


def _nearest(value: sympy.Expr, levels: int) -> sympy.Expr:
    return unit_phase(sympy.Rational(nearest_level(value, levels), levels))


def _phase_power(value: sympy.Expr, exponent: sympy.Expr, real: bool) -> sympy.Expr:
    across, up = value.as_real_imag()
    if exact_sign(up):
        return unit_phase(exponent * sympy.atan2(up, across) / (2 * sympy.pi))
    if exact_sign(across) > 0:
        return sympy.S.One
    if real and not exponent.is_Integer:
        raise Undefined("a fractional power of a vector with a Fourier coefficient of -1")
    return unit_phase(exponent / 2)


class ExactNumbers(Numbers):
    """Object arrays of SymPy numbers. Where a term has no value, `Undefined` is raised."""

    def array(self, values: Any) -> Array:
        return np.asarray(_each(_tidy, np.asarray(values, dtype=object)), dtype=object)

    def constant(self, value: Fraction | int | sympy.Expr) -> Array:
        return self.array([value])

    def tidy(self, array: Array) -> Array:
        return _each(_tidy, array)

    def conjugate(self, array: Array) -> Array:
        return _each(sympy.conjugate, array)

    def real(self, array: Array) -> Array:
        return _each(lambda value: value.as_real_imag()[0], self.tidy(array))

    def power(self, base: Array, exponent: Array) -> Array:
        return _each(_power, base, exponent)

    def sign(self, array: Array) -> Array:
        return _each(lambda value: sympy.Integer(exact_sign(value) or 1), array)

    def nearest(self, array: Array, levels: int) -> Array:
        return _each(_nearest, array, levels)

    def phase_power(self, array: Array, exponent: Array, real: bool) -> Array:
        return _each(_phase_power, array, exponent, real)

    def fourier(self, array: Array, axis: int, inverse: bool) -> Array:
        size = array.shape[axis]
        if size > MOST_EXACT_FOURIER:
            raise TooLarge(f"Exact Fourier transforms stop at length {MOST_EXACT_FOURIER}.")
        turns = np.outer(range(size), range(size)).astype(object) * sympy.Rational(-1, size)
        matrix = _each(unit_phase, -turns) / size if inverse else _each(unit_phase, turns)
        return self.tidy(np.moveaxis(np.moveaxis(array, axis, -1) @ matrix, -1, axis))


FLOATS, EXACT = Numbers(), ExactNumbers()
