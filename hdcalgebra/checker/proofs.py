"""Replays a proof: a list of steps on goals, and the hints that the steps ask for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from hdcalgebra.checker.goals import alternatives
from hdcalgebra.checker.polynomials import ONE, Budget, NotProved, digest, require
from hdcalgebra.checker.witnesses import Witnessed
from hdcalgebra.errors import TooLarge, Undefined, Unsupported
from hdcalgebra.language import Problem

MOST_WORK = 1_500_000
STEPS = ("normal_form", "entries", "values", "residues", "signs", "witness", "solver")
Step = Sequence[Any]
T = TypeVar("T")


@dataclass(frozen=True)
class Proof:
    steps: Sequence[Step]
    hints: Mapping[str, Any]


def hint_name(question: str, subject: Any) -> str:
    return f"{question} {digest(subject):013x}"


def first_goals(root: Witnessed) -> list[Witnessed]:
    """The sides are equal where the conditions are met, and can differ where only `given` is."""
    problem, goals = root.problem, []
    counts = [name for name in problem.names("count") if name not in problem.families]
    positive = tuple(("<=", root.unknown(name) - ONE, True) for name in counts)
    for equal in (True, False) if problem.exactly_when else (True,):
        root.equal = equal
        for given in alternatives(problem.given, True, root.budget):
            for when in alternatives(problem.exactly_when, equal, root.budget):
                goals += root.assuming((*positive, *given, *when))
    return goals


def take(goal: Witnessed, step: Step) -> list[Witnessed]:
    """The goals that are left after a step."""
    require(step[0] in STEPS, "a step is of no known kind")
    try:
        goals: list[Witnessed] = getattr(goal, f"by_{step[0]}")(*step[1:])
    except Undefined:
        require(goal.equal and step[0] in STEPS[:2], "a side is undefined")
        require(
            not goal.problem.names("permutation") or step[0] != "entries", "a side is undefined"
        )
        return []  # there is no value here at which both sides are defined
    return goals


def guarded(work: Callable[[], T]) -> T:
    """Run part of a proof. A hint of the wrong shape, or a limit, means that it is not one."""
    try:
        return work()
    except (TooLarge, Unsupported) as error:
        raise NotProved(str(error)) from None
    except RecursionError:
        raise NotProved("the terms are nested too deeply") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        raise NotProved("a step or a hint does not fit the claim") from error


def check(problem: Problem, proof: Proof) -> None:
    """Return if the proof shows the claim, and raise `NotProved` if it does not."""
    require(len(problem.sides) == 2, "this is a term, not a claim")
    if problem.is_statistical:
        from hdcalgebra.moments import compare

        require(proof == Proof([["moments"]], {}), "a statistical claim has one step")
        return require(compare(problem).status == "equal", "the derived formulas are not equal")
    if proof == Proof([["identical"]], {}):
        same = problem.sides[0] is problem.sides[1] and not problem.exactly_when
        return require(same, "the sides are not identical")
    unused = set(proof.hints)

    def hints(_: Any, question: str, subject: Any) -> Any:
        name = hint_name(question, subject)
        unused.discard(name)
        return proof.hints.get(name)

    def replay() -> None:
        goals = first_goals(Witnessed(problem, hints, Budget(MOST_WORK)))
        for step in proof.steps:
            require(goals, "there are more steps than goals")
            goals[:1] = take(goals[0], step)
        require(not goals, "a goal is left")

    guarded(replay)
    return require(not unused, "a hint belongs to no step")
