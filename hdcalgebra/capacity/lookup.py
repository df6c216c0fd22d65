"""What is asked of a memory: a query, the item that it should find, and that item's rivals."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Any

from hdcalgebra.errors import InputError, TooLarge, Unsupported, suggestion
from hdcalgebra.language import Problem, Statement, elaborate, walk
from hdcalgebra.language.problem import SCALAR_KINDS
from hdcalgebra.language.terms import as_text
from hdcalgebra.models import Model
from hdcalgebra.text import clipped

MOST_STORED = 1_000_000
MOST_ITEMS = 10**18

# The key is bound on the right, since that is the operand which `unbind` removes.
QUERIES = {
    "record": "unbind(bundle(v[j] * k[j] for j in range(n)), k[0])",
    "set": "bundle(v[j] for j in range(n))",
    "sequence": "sequence(v[j] for j in range(n))",
}
_NAME = re.compile(r"\w++(?!\s*=)")  # but not a keyword, as in by=P
_SIZES = {"pairs": ("record", "pair"), "members": ("set", "member"), "length": ("sequence", "item")}


@dataclass(frozen=True)
class Question:
    """A query and its target in a model, with no numbers. Formulas are derived once for each."""

    model: Model
    query: str
    target: str
    let: tuple[tuple[str, str], ...] = ()
    structure: str | None = None  # "record", "set" or "sequence"; None for a user's own query

    def problem(self) -> Problem:
        """The query, elaborated."""
        return elaborate(self.query, self.model, dict(self.let))

    @property
    def target_name(self) -> str:
        """The variable or family that the target is."""
        return self.target.partition("[")[0]


@dataclass(frozen=True, eq=False)
class Lookup:
    """A question with its numbers.

    Of the items that can be mistaken for the target, `stored_rivals` are in the memory and
    `strangers` are not.
    """

    question: Question
    values: Mapping[str, float]
    strangers: int
    stored_rivals: int
    flip: float
    noise: float
    title: str

    @property
    def repeats(self) -> float:
        """How often each item is stored. It passes 1 when there are more places than items."""
        crowded = self.question.structure in ("record", "sequence") and not self.strangers
        return self.values["n"] / (self.stored_rivals + 1) if crowded else 1

    @property
    def least_dimension(self) -> int:
        """The positions of a sequence are shifts, which wrap around at d."""
        return int(self.values["n"]) if self.question.structure == "sequence" else 1

    def numbered(self) -> Question:
        """A user's question with its integers written in, as `w[i * m + j]` needs for `m`."""
        if self.question.structure:
            return self.question
        whole = self.question.problem().names("count", "integer")
        query = _NAME.sub(
            lambda word: f"({self.values[word[0]]})" if word[0] in whole else word[0],
            self.question.query,
        )
        let = tuple(pair for pair in self.question.let if pair[0] not in whole)
        return replace(self.question, query=query, let=let)


def whole(name: str, value: Any, most: int, least: int = 1) -> int:
    """A count. One written as 1e6 is taken too."""
    exact = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not exact or value < least:
        raise InputError(f"{name} must be a whole number from {least}, not {_shown(value)}.")
    if value > most:
        raise TooLarge(f"{name} must be at most {most:,}.")
    return int(value)


def between(name: str, value: Any, low: float, high: float, ends: bool = True) -> float:
    """A real number in a range, which holds its ends or does not."""
    real = isinstance(value, Real) and not isinstance(value, bool)
    if not real or not (low <= value <= high if ends else low < value < high):
        percent = real and high == 1 and 1 < value < 100
        advice = f" Write {value}% as {value / 100:g}." if percent else ""
        rule = f"from {low:g} to {high:g}" if ends else f"above {low:g} and below {high:g}"
        raise InputError(f"{name} must be a number {rule}, not {_shown(value)}.{advice}")
    return float(value)


def _shown(value: Any) -> str:
    huge = isinstance(value, int) and value.bit_length() > 200
    return "a number so long" if huge else repr(value)[:80]


def read_lookup(
    model: Model,
    items: int,
    sizes: Mapping[str, int | None],
    query: Statement | None,
    target: Statement | None,
    let: Mapping[str, str] | None,
    values: Mapping[str, float] | None,
    flip: float,
    noise: float,
) -> Lookup:
    """Check a description of what is stored and looked up."""
    options: dict[str, Any] = {**sizes, "query": query}
    chosen = [name for name, value in options.items() if value is not None]
    if len(chosen) != 1:
        raise InputError(
            "Give exactly one of pairs (a record), members (a set), length (a sequence) and query."
        )
    items = whole("items", items, MOST_ITEMS)
    damage = between("flip", flip, 0, 1), between("noise", noise, 0, 1e6)
    setting = f", among {items:,} item{'s' * (items > 1)}"
    setting += f", flip {damage[0]:g}" * (flip > 0) + f", noise {damage[1]:g}" * (noise > 0)
    if query is not None:
        question, numbers = _own_question(model, query, target, let, values)
        text = " ".join(question.query.split())
        title = f"{question.target} from {clipped(text, 80)}{setting}"
        return Lookup(question, numbers, items - 1, 0, *damage, title)
    if target is not None or let or values:
        raise InputError("target, let and values belong to a query of your own.")
    n, (structure, part) = whole(chosen[0], options[chosen[0]], MOST_STORED), _SIZES[chosen[0]]
    if structure == "set" and n > items:
        raise InputError(f"A set of {n:,} members needs at least as many items, not {items:,}.")
    rivals = max(items - n, 0), 0 if structure == "set" else min(n, items) - 1
    question = Question(model, QUERIES[structure], "v[0]", structure=structure)
    title = f"a {structure} of {n:,} {part}{'s' * (n > 1)}{setting}"
    return Lookup(question, {"n": n}, *rivals, *damage, title)


def _own_question(
    model: Model,
    query: Statement,
    target: Statement | None,
    let: Mapping[str, str] | None,
    values: Mapping[str, float] | None,
) -> tuple[Question, dict[str, float]]:
    problem = elaborate(query, model, let)
    if problem.sides[1:] or not problem.sides[0].is_vector or problem.is_statistical:
        raise InputError("The query must be one vector, such as unbind(x * a + y * b, a).")
    if problem.names("gaussian", "dirichlet") or problem.families & {*problem.names(*SCALAR_KINDS)}:
        raise Unsupported("A query holds random vectors and single numbers, and no distributions.")
    if target is None:
        raise InputError("Name the item to be found, as in target='x' or --target x.")
    wanted = elaborate(as_text(target)[0], model)
    term = wanted.sides[0]
    plain = term.op == "vector" or (term.op == "member" and term.args[0].op == "number")
    if wanted.sides[1:] or not plain:
        raise InputError("The target must be a variable or a numbered member, such as x or v[0].")
    vectors = {(p.op, p.value) for p in walk(problem.sides[0]) if p.is_vector}
    if (term.op, term.value) not in vectors:
        spellings = [name + "[0]" * (name in problem.families) for name in problem.kinds]
        advice = suggestion(wanted.text, spellings)
        raise InputError(f"The query has no vector {wanted.text[:80]}.{advice}")
    name = term.value if term.op == "vector" else f"{term.value}[{term.args[0].value}]"
    question = Question(model, problem.text, name, tuple(problem.let.items()))
    return question, _numbers(problem, {} if values is None else values)


def _numbers(problem: Problem, values: Mapping[str, float]) -> dict[str, float]:
    """A value for each count, shift and scalar of a query."""
    names = problem.names(*SCALAR_KINDS)
    if not isinstance(values, Mapping):
        raise InputError("values maps names to numbers, as in {'n': 10}.")
    for name in values:
        if name not in names:
            advice = suggestion(str(name), names)
            raise InputError(f"The query has no number called {_shown(name)}.{advice}")
    numbers: dict[str, float] = {}
    for name in names:
        if name not in values:
            spellings = f"values={{{name!r}: 10}} or --value {name}=10"
            raise InputError(f"The query needs a value for {name}, as in {spellings}.")
        if problem.kinds[name] == "scalar":
            numbers[name] = between(name, values[name], -math.inf, math.inf, ends=False)
        else:
            least = 1 if problem.kinds[name] == "count" else -MOST_STORED
            numbers[name] = whole(name, values[name], MOST_STORED, least)
    return numbers
