"""Runs the checker's algebra again and notes the rules that it uses, in words."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, TypeVar

from hdcalgebra.checker.indices import Factor, hermite, summed
from hdcalgebra.checker.networks import Sizes
from hdcalgebra.checker.polynomials import ONE, Budget, Number, Poly
from hdcalgebra.checker.witnesses import Witnessed
from hdcalgebra.errors import TooLarge
from hdcalgebra.language import Problem
from hdcalgebra.prover import formulas as f
from hdcalgebra.prover.definitions import Letters
from hdcalgebra.prover.formulas import Line, line
from hdcalgebra.prover.notation import Notation

_MOST_OF_A_KIND, _MOST_TRIES = 3, 40
T = TypeVar("T")
_LAWS = {
    "monoid": "Binding is associative, so exponents multiply, and add where they have one sign.",
    "commutative": "Binding commutes, so the factors of a repeated product can be regrouped.",
    "inverts powers": "The inverse of a power is the power of the inverse.",
}


class Notes:
    """Sentences in the order in which they arose, a few of each kind. None while switched off."""

    def __init__(self) -> None:
        self.lines: dict[Line, str] | None = None
        self.depth, self.tries = 0, Counter[str]()

    def add(self, kind: str, make: Callable[[], Line | None], most: int = _MOST_OF_A_KIND) -> None:
        lines, self.lines = self.lines, None
        self.tries[kind] += lines is not None
        with suppress(TooLarge):
            wanted = lines is not None and list(lines.values()).count(kind) < most
            if lines is not None and wanted and self.tries[kind] < _MOST_TRIES and (made := make()):
                lines.setdefault(made, kind)
        self.lines = lines


class Traced(Witnessed):
    def __init__(self, problem: Problem, hints: Callable[[Any, str, Any], Any], budget: Budget):
        self.notes = Notes()
        super().__init__(problem, hints, budget)
        self.letters = Letters(problem, len(self.sizes))

    def quietly(self, work: Callable[[], T]) -> T:
        lines, self.notes.lines = self.notes.lines, None
        try:
            return work()
        finally:
            self.notes.lines = lines

    def is_orthogonal(self) -> bool:
        return self.quietly(super().is_orthogonal)

    def obeys(self, law: str) -> bool:
        if found := self.quietly(lambda: Witnessed.obeys(self, law)):
            self.say(_LAWS[law])
        return found

    def nearest_at_level(self, p: Poly, atom: int, level: int) -> Poly:
        self.say("Going through the levels of each entry turns a bundle into a polynomial.")
        return self.quietly(lambda: Witnessed.nearest_at_level(self, p, atom, level))

    @property
    def notation(self) -> Notation:
        return Notation(self, self.letters, self.letters.here)

    def say(self, *parts: str | f.Formula) -> None:
        self.notes.add(str(parts[0]), lambda: line(*parts), 1)

    def show(self, words: str, before: Callable[[], f.Formula], after: Poly) -> None:
        def equation() -> Line | None:
            left, right = before(), self.notation.poly(after)
            return None if left == right else line(words, shown=[f.equation(left, right)])

        self.notes.add(words, equation)

    def term(self, *powers: tuple[int, Number]) -> Poly:
        if self.notes.lines is not None and len({atom for atom, _ in powers}) < len(powers):
            repeated = [atom for k, (atom, _) in enumerate(powers) if atom in dict(powers[:k])]
            self.note_reductions({a: [e for b, e in powers if b == a] for a in repeated})
        return super().term(*powers)

    def note_reductions(self, exponents: dict[int, list[Number]]) -> None:
        for atom, each in exponents.items():
            facts = self.atoms[atom]
            if facts.period == 2:
                self.say(
                    "An entry that is +1 or -1 squares to 1, so equal factors cancel in pairs."
                )
            elif facts.period > 2 and sum(each) >= facts.period:
                self.say(f"A phase with {facts.period} levels has 1 as its power {facts.period}.")
            elif facts.values == "phase" and min(each) < 0 < max(each):
                self.say("A unit phase times its conjugate is 1.")
            elif facts.values == "phase" and any(e.denominator > 1 for e in each):
                self.say("Powers of one phase multiply its angle, so their exponents add.")

    def network(self, factors: Iterable[Factor], bound: Sizes) -> Poly:
        factors = list(factors)
        if self.notes.lines is None:
            return super().network(factors, bound)
        self.notes.depth += 1
        try:
            result = super().network(factors, bound)
        finally:
            self.notes.depth -= 1
        if bound and not self.notes.depth:
            self.notes.add("network", lambda: self.change_of_indices(factors, bound, result), 4)
        return result

    def change_of_indices(self, factors: list[Factor], bound: Sizes, result: Poly) -> Line | None:
        notation, merged = self.notation, self.merged(factors)
        names = notation.index_names([*factors, *((0, 1, (((j, 1),),)) for j in bound)])
        before, after = notation.net(factors, names), notation.poly(result)
        if before == after:
            return None
        shown = [f.equation(before, after)]
        if not summed(factors):
            return line("A sum of equal terms is their number times one of them:", shown=shown)
        if len(summed(merged)) > sum(len(self.indices_in(atom)) for m in result for atom, _ in m):
            why = (
                "Only one term is left where δ is not zero:"
                if merged[0][0] < 0
                else "By that rule,"
            )
            return line(why, shown=shown)
        # The last factors follow each index through the change.
        probes = [(0, 1, (((j, 1),),)) for j in summed(merged)]
        changed = hermite([*merged, *probes], self.budget)
        new = {**names, **notation.index_names(changed)}
        pairs = zip(summed(merged), changed[len(merged) :], strict=True)
        moves = [(names[j], notation.form(probe[2][0], new)) for j, probe in pairs]
        arrows = [f.joined(old, "→", r"\to", form) for old, form in moves if old != form]
        if notation.net(changed[: len(merged)]) != after:
            return line("Change the indices of summation, and order the factors:", shown=shown)
        if not arrows:
            return None
        why = ". Every index still takes each value once:"
        return line("Substitute ", f.listed(arrows), why, shown=shown)

    def indices_in(self, atom: int) -> list[int]:
        key = self.atoms[atom].key
        return summed(key[1]) if key[0] == "net" else []

    def cancelled(self, factors: tuple[Factor, ...], first: int, second: int, axis: int) -> Poly:
        self.say(
            "The Fourier coefficients of a unitary vector are unit phases. So convolving two of "
            "its powers adds their exponents, and correlating it with itself gives δ."
            if self.convolved
            else "The rows of a unitary vector are orthogonal, and so are its columns: "
            "summing two of them against each other gives a multiple of δ."
        )
        return super().cancelled(factors, first, second, axis)

    def unmoved(self, factors: tuple[Factor, ...], k: int) -> Poly:
        self.say("A permutation only reorders a sum over all entries, so it can be undone there.")
        return super().unmoved(factors, k)

    def moved_power(self, by: str, times: Poly, atom: int, e: Number) -> Poly:
        if self.atoms[atom].varies and self.leaf_of(atom)[:2] == ("moved", by):
            self.say("Applying one permutation twice over adds the two counts.")
        return super().moved_power(by, times, atom, e)

    def residue(self, p: Poly, modulus: Poly) -> Poly:
        rest = super().residue(p, modulus)
        if rest != p and modulus in (*self.sizes, self.product(self.sizes)):

            def congruence() -> Line:
                a, b, n = map(self.notation.poly, (p, rest, modulus))
                if "floor" in a.text + b.text:
                    return line("Indices wrap around, so a multiple of ", n, " drops out.")
                return line(
                    "Indices wrap around: ", f.joined(a, "≡", r"\equiv", b), " modulo ", n, "."
                )

            self.notes.add("residue", congruence, 2)
        return rest

    def sign(self, p: Poly) -> Poly:
        self.notes.depth += 1
        try:
            result = super().sign(p)
        finally:
            self.notes.depth -= 1
        if self.notes.lines is not None and not self.notes.depth:
            rest = self.product(q for q, _ in self.factors(p)[1] if self.varies(q))
            words = {
                "odd": "This sum is never 0, so a factor that is +1 or -1 moves through its sign:",
                "cases": "Going through the possible signs of the entries gives a polynomial:",
            }.get((self.hint("sign", rest) or [""])[0], "Only the sign of each factor counts:")
            words = words if len(result) == 1 else "Going through the possible entries gives"
            if result.atom is None or "sign" not in str(self.leaf_of(result.atom)[:1]):
                self.show(words, lambda: f.call("sign", self.notation.poly(p)), result)
        return result

    def absolute(self, p: Poly, e: Number) -> Poly:
        result = super().absolute(p, e)
        if len(p) == 1 and p.atom is None and p != ONE and p.constant is None:
            words = "Take the root factor by factor:"

            def before() -> f.Formula:
                base = self.notation.poly(p)
                return f.power(base if self.side_of(p) > 0 else f.call("abs", base), f.number(e))

            self.show(words, before, result)
        return result

    def reindexed(self, body: Poly, index: int, start: Poly, stop: Poly) -> Poly:
        if self.notes.lines is not None:
            if body != ONE and self.hint("reindex", (body, index)):
                self.say("Renumber the range, so that its index is the member's subscript.")
            self.say("In a sum over a range, what does not depend on the index is a common factor.")
        return super().reindexed(body, index, start, stop)

    def swapped(self, monomial: Any, index: int, stop: Poly, inner: int) -> Poly:
        self.say("Two finite sums can change places.")
        return super().swapped(monomial, index, stop, inner)
