"""Picks one of the equal forms that shifts, permutations and reflections give a term."""

from collections.abc import Iterator
from typing import Any

from hdcalgebra.checker.indices import Factor
from hdcalgebra.checker.moves import SHIFT
from hdcalgebra.checker.polynomials import ONE, Poly, atoms_of, digest
from hdcalgebra.checker.terms import Terms

Move = tuple[str | None, Poly]  # None is the mirror
Sum = tuple[Factor, ...]
_MOST_CANDIDATES, _MOST_SUMS = 16, 128


def inner_atoms(algebra: Terms, atom: int) -> Iterator[int]:
    """An atom and all those inside it, each once."""
    seen, stack = {atom}, [atom]
    while stack:
        yield (atom := stack.pop())
        kind, *key = algebra.atoms[atom].key
        inside = atoms_of(*(part for part in key if isinstance(part, Poly)))
        inside.update(
            algebra.parts(key[0]) if kind == "net" else key if kind == "conjugate" else ()
        )
        algebra.budget.spend(1 + len(inside))
        stack += sorted(inside - seen)
        seen |= inside


def straightening(algebra: Terms, p: Poly) -> list[Move]:
    """The moves that bring the simplest vector in `p` back to its own place."""
    cores = {atom: _core(algebra, atom) for atom in atoms_of(p) if algebra.atoms[atom].varies}
    simplest = min(cores.values())
    chosen = sorted(atom for atom, core in cores.items() if core == simplest)[:_MOST_CANDIDATES]
    ways = [way for atom in chosen for way in _undoings(algebra, Poly({((atom, 1),): 1}))]
    if all(way == ways[0] for way in ways):
        return ways[0]
    return min(ways, key=lambda way: digest(algebra.moved_back(p, way)))


def _core(algebra: Terms, atom: int) -> tuple[bool, int]:
    """A name that moves do not change. Atoms made of deltas alone come last."""
    key = algebra.atoms[atom].key
    if key[0] == "sum":
        bodies = (_core(algebra, a) for a in atoms_of(key[2]) if algebra.atoms[a].varies)
        return False, min(bodies)[1]
    leaves = [algebra.atoms[leaf].key for leaf, _, _ in key[1]]
    if len(leaves) == 1 and leaves[0][0] == "moved" and leaves[0][3].atom:
        return _core(algebra, leaves[0][3].atom)
    return all(f[0] < 0 for f in key[1]), digest(sorted(factor[:2] for factor in key[1]))


def _undoings(algebra: Terms, p: Poly) -> list[list[Move]]:
    """The ways, with and without the mirror, to take the outer moves off one atom."""
    ways: list[list[Move]] = []
    for mirrored in (False, True) if algebra.reflection not in (None, algebra.here) else (False,):
        way: list[Move] = [(None, ONE)] * mirrored
        turned = algebra.moved_back(p, way)
        key = _first_net(algebra, turned)
        plain = len(key) == 1 and not algebra.sizes_in(key) and key[0][0] > 0
        if plain and len(algebra.sizes) == 1 and (0, 1) not in key[0][2][0]:
            continue
        if plain and len(algebra.sizes) > 1 and key[0][2] != algebra.here:
            continue
        if len(algebra.sizes) == 1 and (shift := _offset(algebra, key)):
            way.append((SHIFT, shift))
        leaf = algebra.atoms[key[0][0]].key if plain else ("",)
        if leaf[0] == "moved" and not _is_bound(algebra, leaf[2]):
            way.append((leaf[1], leaf[2] * -1))
            ways += [way + rest for rest in _undoings(algebra, leaf[3])]
        else:
            ways.append(way)
    return ways or [[]]


def _first_net(algebra: Terms, p: Poly) -> Sum:
    atoms = [atom for atom in atoms_of(p) if algebra.atoms[atom].varies]
    if not atoms:
        return ()
    key = algebra.atoms[min(atoms, key=lambda atom: _core(algebra, atom))].key
    return _first_net(algebra, key[2]) if key[0] == "sum" else tuple(key[1])


def _is_bound(algebra: Terms, p: Poly) -> bool:
    return any(algebra.atoms[index].key[1] == "bound" for index in algebra.indices_of(p))


def _offset(algebra: Terms, factors: Sum) -> Poly | None:
    """The shift that clears the offset beside the first use of the coordinate."""
    for _, _, (form,) in factors:
        if (side := dict(form).get(0)) in (1, -1):
            terms = algebra.offset(form).items()
            return Poly({m: c * side for m, c in terms if not _is_bound(algebra, Poly({m: 1}))})
    return None


def unmovings(algebra: Terms, start: Sum) -> dict[Sum, int | None]:
    """For each sum on the way to the equal one with fewest moves, the factor to move across."""
    came_from: dict[Sum, tuple[Sum, int]] = {}
    queue = [start]
    for factors in queue:
        for k in range(len(factors) if len(queue) < _MOST_SUMS else 0):
            if algebra.atoms[factors[k][0]].key[0] == "moved":
                after = _only_sum(algebra, algebra.unmoved(factors, k))
                if after not in came_from:
                    came_from[after] = factors, k
                    queue += [after] * (after != start)
    best = min(came_from, key=lambda factors: (_weight(algebra, factors), digest(factors)))
    choices: dict[Sum, int | None] = {best: None}
    while best != start:
        best, choices[best] = came_from[best]
    return choices


def _only_sum(algebra: Terms, p: Poly) -> Sum:
    """The factors of the sum in `p` with most moves, or none."""
    keys = [algebra.atoms[atom].key for atom in sorted(atoms_of(p))]
    sums = [key[1] for key in keys if key[0] == "net" and algebra.sizes_in(key[1])]
    return max(sums, key=lambda factors: _weight(algebra, factors), default=())


def _weight(algebra: Terms, factors: Sum) -> int:
    keys: Any = (algebra.atoms[a].key for f in factors for a in inner_atoms(algebra, f[0]))
    return sum(key[0] == "moved" for key in keys)
