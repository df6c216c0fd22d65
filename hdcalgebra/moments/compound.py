"""The moments of draws that are made of other draws."""

from dataclasses import dataclass

import sympy as sp

from hdcalgebra.models import Draw, d
from hdcalgebra.moments.domain import power


@dataclass(frozen=True)
class Repeated:
    """The product of `count` independent draws: as an entry, or else as a Fourier coefficient."""

    draw: Draw
    count: sp.Expr
    length: sp.Expr | None = None  # of the Fourier transform
    is_complex: bool = False  # whether the coefficient has a uniform phase, or else is real

    def moment(self, p: int, q: int = 0) -> sp.Expr:
        one = self.draw.moment(p, q)
        if self.is_complex:
            one = int(p == q) * sp.factorial(p) * self.draw.moment(2) ** p
        one *= (self.length or 1) ** ((p + q) // 2)
        return one if one in (0, 1) else power(one, self.count, [])


class _Mixing:
    """The direction of a normal vector has the moments of one whose variance is drawn from this."""

    def moment(self, p: int, q: int = 0) -> sp.Expr:
        return 1 / sp.Mul(*(d + 2 * k for k in range(p)))


Law = Draw | Repeated | _Mixing
MIXING = _Mixing()
