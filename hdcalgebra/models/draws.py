"""How a model draws the independent entries of a random vector."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import sympy

from hdcalgebra.errors import DefinitionError
from hdcalgebra.models.rules import d, read_constant

if TYPE_CHECKING:
    from numpy.random import Generator

Shape = tuple[int, ...]
MOST_LEVELS = 65_536


class Draw(ABC):
    """The distribution of one entry. It also fixes what a variable ranges over."""

    @property
    @abstractmethod
    def kind(self) -> str:
        """The kind of a variable that `let` does not declare."""

    @abstractmethod
    def moment(self, p: int, q: int = 0) -> sympy.Expr:
        """E[z**p * conjugate(z)**q] for one entry z, in the symbol `d`."""

    @abstractmethod
    def sample(self, rng: "Generator", shape: Shape, dimension: int) -> Any:
        """Independent entries as a NumPy array of that shape."""


@dataclass(frozen=True)
class Normal(Draw):
    """Real entries, normal with mean zero. The variance may depend on `d`."""

    variance: sympy.Expr = sympy.S.One
    kind = "real"

    def __post_init__(self) -> None:
        object.__setattr__(self, "variance", read_constant(self.variance, "the variance"))
        if not self.variance.is_positive:
            raise DefinitionError(f"The variance must be positive, and {self.variance} is not.")

    def moment(self, p: int, q: int = 0) -> sympy.Expr:
        half, odd = divmod(p + q, 2)
        return sympy.S.Zero if odd else sympy.factorial2(p + q - 1) * self.variance**half

    def sample(self, rng: "Generator", shape: Shape, dimension: int) -> Any:
        return rng.normal(0, float(self.variance.subs(d, dimension)) ** 0.5, shape)


@dataclass(frozen=True)
class Uniform(Draw):
    """Real entries, drawn uniformly from an interval whose ends may depend on `d`."""

    low: sympy.Expr = sympy.S.NegativeOne
    high: sympy.Expr = sympy.S.One
    kind = "real"

    def __post_init__(self) -> None:
        for end in ("low", "high"):
            object.__setattr__(self, end, read_constant(getattr(self, end), f"the {end} end"))
        if not (self.high - self.low).is_positive:
            raise DefinitionError(f"The interval from {self.low} to {self.high} is empty.")

    def moment(self, p: int, q: int = 0) -> sympy.Expr:
        n = p + q + 1
        return (self.high**n - self.low**n) / (n * (self.high - self.low))

    def sample(self, rng: "Generator", shape: Shape, dimension: int) -> Any:
        low, high = (float(end.subs(d, dimension)) for end in (self.low, self.high))
        return rng.uniform(low, high, shape)


@dataclass(frozen=True)
class Signs(Draw):
    """Entries +1 and -1, equally likely."""

    kind = "bipolar"

    def moment(self, p: int, q: int = 0) -> sympy.Expr:
        return sympy.Integer((p + q + 1) % 2)

    def sample(self, rng: "Generator", shape: Shape, dimension: int) -> Any:
        return 1.0 - 2.0 * rng.integers(0, 2, shape)


@dataclass(frozen=True)
class Phases(Draw):
    """Unit complex entries with uniform phase."""

    kind = "phasor"

    def moment(self, p: int, q: int = 0) -> sympy.Expr:
        return sympy.Integer(int(p == q))

    def sample(self, rng: "Generator", shape: Shape, dimension: int) -> Any:
        return (-1 + 0j) ** rng.uniform(-1, 1, shape)


@dataclass(frozen=True)
class Levels(Draw):
    """Residues b mod `count`, equally likely, and read as the phases exp(2 pi i b / count)."""

    count: int

    def __post_init__(self) -> None:
        if not isinstance(self.count, int) or not 2 <= self.count <= MOST_LEVELS:
            raise DefinitionError(
                f"The number of levels must be an integer from 2 to {MOST_LEVELS:,}, "
                f"not {self.count!r}."
            )

    @property
    def kind(self) -> str:
        return "bipolar" if self.count == 2 else "levels"

    def moment(self, p: int, q: int = 0) -> sympy.Expr:
        return sympy.Integer(int((p - q) % self.count == 0))

    def sample(self, rng: "Generator", shape: Shape, dimension: int) -> Any:
        return self.phases(rng.integers(0, self.count, shape))

    def phases(self, residues: Any) -> Any:
        """The floating-point phases of an array of residues."""
        if self.count == 2:
            return 1.0 - 2.0 * residues
        return (-1 + 0j) ** (2.0 * residues / self.count)
