"""How any function of hypervectors responds to cyclic shifts of its arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import indent
from typing import Any

import numpy as np

from hdcalgebra.conformance.arrays import Array, Function, agree, converter, precision, to_numpy
from hdcalgebra.errors import InputError


@dataclass(frozen=True)
class Symmetries:
    """The places that the output moves for each place that the input moves.

    1 is equivariance, 0 is invariance, and None is no such rule.
    """

    diagonal: int | None
    arguments: tuple[int | None, ...]

    def __str__(self) -> str:
        lines = [f"all arguments shifted by k: {_in_words(self.diagonal)}"]
        lines += [
            f"argument {i} shifted by k: {_in_words(m)}" for i, m in enumerate(self.arguments)
        ]
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        return indent(str(self), "- ")


def symmetries(function: Function, *arguments: Any, tolerance: float | None = None) -> Symmetries:
    """Which shift symmetries the function shows at these arguments: a test, not a proof."""
    probe = _Probe(function, arguments, tolerance)
    return Symmetries(probe.rate(None), tuple(map(probe.rate, range(len(arguments)))))


def is_equivariant(
    function: Function,
    *arguments: Any,
    argument: int | None = None,
    tolerance: float | None = None,
) -> bool:
    """Whether shifting all the arguments, or just the numbered one, shifts the output alike."""
    return _Probe(function, arguments, tolerance).moves(argument, 1)


def is_invariant(
    function: Function,
    *arguments: Any,
    argument: int | None = None,
    tolerance: float | None = None,
) -> bool:
    """Whether shifting all the arguments, or just the numbered one, leaves the output as it is."""
    return _Probe(function, arguments, tolerance).moves(argument, 0)


class _Probe:
    def __init__(self, function: Function, given: Sequence[Any], tolerance: float | None) -> None:
        self.function, self.natives = function, [converter(x) for x in given]
        self.inputs = [to_numpy(x) for x in given]
        self.d = _dimension(self.inputs)
        self.output = self._apply(self.inputs)
        if self.output.dtype.kind not in "biufc" or not np.isfinite(self.output).all():
            raise InputError("The function must return one array of finite numbers.")
        if tolerance is None:
            rounding = (precision(x.dtype) for x in (self.output, *self.inputs))
            tolerance = 4 * max(rounding) if precision(self.output.dtype) else 0
        self.tolerance = tolerance * self._typical_size()
        if not self._matches(self._apply(self.inputs), 0):
            raise InputError(
                "The same arguments gave two results. Fix the seed, or turn dropout off."
            )

    def _apply(self, inputs: Sequence[Array]) -> Array:
        given = (native(x) for native, x in zip(self.natives, inputs, strict=True))
        return to_numpy(self.function(*given))

    def _typical_size(self) -> float:
        """The output's size here and at shuffled inputs, since it may cancel by luck here."""
        rng = np.random.default_rng(0)
        others = [self._apply([rng.permutation(x, axis=-1) for x in self.inputs]) for _ in range(3)]
        sizes = [np.abs(output * 1.0).max(initial=0) for output in others]
        return float(np.fmax(np.abs(self.output * 1.0).max(initial=0), np.median(sizes)))

    def _shifted(self, argument: int | None, k: int) -> Array:
        if argument is not None and argument not in range(len(self.inputs)):
            raise InputError(f"argument must be from 0 to {len(self.inputs) - 1}, not {argument}.")
        moved = (k if argument in (None, i) else 0 for i in range(len(self.inputs)))
        return self._apply([np.roll(x, j, -1) for x, j in zip(self.inputs, moved, strict=True)])

    def moves(self, argument: int | None, rate: int) -> bool:
        if rate and self.output.shape[-1:] != (self.d,):
            return False
        d = self.d
        shifts = range(1, d) if d <= 64 else (1, 2, 3, 7, d // 4, d // 3, d // 2, d - 5, d - 1)
        return all(self._matches(self._shifted(argument, k), rate * k) for k in shifts)

    def _matches(self, actual: Array, places: int) -> bool:
        expected = np.roll(self.output, places, -1) if places else self.output
        return agree(actual, expected, self.tolerance)[0]

    def rate(self, argument: int | None) -> int | None:
        if self.moves(argument, 0):
            return 0
        once = self._shifted(argument, 1)
        if once.shape != self.output.shape or once.shape[-1:] != (self.d,):
            return None
        spectra = np.fft.fft(once * np.float64(1)) * np.fft.fft(self.output * np.float64(1)).conj()
        overlap = np.fft.ifft(spectra).real.reshape(-1, self.d).sum(axis=0)
        best = int(overlap.argmax())
        rates = (1, best if best <= self.d // 2 else best - self.d)
        return next((rate for rate in rates if self.moves(argument, rate)), None)


def _dimension(inputs: Sequence[Array]) -> int:
    sizes = {x.shape[-1:] for x in inputs}
    if len(sizes) != 1 or sizes.pop() < (2,):
        shapes = ", ".join(str(x.shape) for x in inputs) or "no arguments"
        raise InputError(f"The arguments need the same last axis, of 2 or more. Got {shapes}.")
    for i, x in enumerate(inputs):
        if np.array_equal(x, np.roll(x, 1, -1)):
            raise InputError(f"Argument {i} is constant, so a shift tells nothing. Draw it.")
    return int(inputs[0].shape[-1])


def _in_words(rate: int | None) -> str:
    words = {None: "neither equivariant nor invariant", 0: "invariant", 1: "equivariant"}
    return words.get(rate, f"the output shifts by {rate}k")
