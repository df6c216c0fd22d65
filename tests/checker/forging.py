"""Hands the checker steps and hints that no honest search would."""

from contextlib import suppress

from hdcalgebra.checker import NotProved, Proof, Theorem
from hdcalgebra.checker.polynomials import Budget, Poly, atoms_of
from hdcalgebra.checker.proofs import guarded, hint_name
from hdcalgebra.checker.witnesses import Witnessed
from hdcalgebra.prover.hints import POLICIES, Oracle, written
from hdcalgebra.prover.search import follow

NORMAL = ["normal_form"]
HOSTILE_STEPS = [
    [],
    [["identical"]],
    [["moments"]],
    [["entries"]],
    [NORMAL, NORMAL],
    [["values", None]],
    [["values", None], NORMAL],
    [["values", "k"]],
    [["values", "a"], NORMAL],
    [["residues", None, 0]],
    [["residues", None, -2]],
    [["residues", None, 2], NORMAL],
    [["residues", "a", 1], NORMAL],
    *(
        [*first, ["witness", dict.fromkeys("xyuf", choice) | {"P": "shift"}, point]]
        for first in ([], [NORMAL])
        for choice in ("free", "one", "signs", [0])
        for point in ([0], [1])
    ),
]


def accepts(problem, steps, hints):
    """Whether the checker takes these steps, with the hints that a function gives on the way."""
    answers = {}

    def recorded(algebra, question, subject):
        name = hint_name(question, subject)
        if name not in answers:
            answers[name] = hints(algebra, question, subject)
        return answers[name]

    with suppress(NotProved):
        try:
            guarded(lambda: list(follow(Witnessed(problem, recorded, Budget(30_000)), steps)))
        except NotProved:
            if len(steps) != 1 or steps[0][0] not in ("identical", "moments"):
                return False
        return bool(Theorem(problem, Proof(steps, {k: v for k, v in answers.items() if v})))
    return False


def with_answers(asked, answer):
    return lambda algebra, question, subject: (
        answer(algebra, subject) if question == asked else None
    )


def careless_hints(rng):
    """Hints of the right shape. Half are honest, and half are drawn at random."""
    honest = Oracle(POLICIES[0])

    def some(items):
        return [item for item in sorted(items) if rng.random() < 0.5]

    def integer(algebra):
        whole = [atom for atom, facts in algebra.atoms.items() if facts.values == "whole"]
        return written(Poly({tuple((atom, 1) for atom in some(whole)[:1]): rng.choice([1, -1, 2])}))

    def hints(algebra, question, subject):
        if rng.random() < 0.5:
            return honest(algebra, question, subject)
        match question:
            case "order":
                return rng.choices(range(len(subject)), k=len(subject))
            case "pair":
                return [*rng.choices(range(len(subject)), k=2), rng.randrange(2)]
            case "unmove":
                return rng.randrange(len(subject))
            case "moves":
                return [[rng.choice([None, "", "P"]), integer(algebra)]]
            case "factors":
                return [
                    written(Poly({m: subject[m] for m in some(subject)})),
                    written(Poly({(): 1})),
                ]
            case "sign" if rng.random() < 0.5:
                return ["odd", rng.choice([1, -1]), some(atoms_of(subject))]
            case "sign":
                return ["cases", rng.choice(sorted(atoms_of(subject))), some(atoms_of(subject))]
            case "level":
                return rng.choice(sorted(atoms_of(subject)))
            case "swap":
                return rng.choice(subject[0])[0]
        return [rng.choice([1, -1, 2]), integer(algebra)]

    return hints
