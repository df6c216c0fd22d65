"""Judges a verdict by brute force. It shares no code with hdcalgebra."""

import ast

import numpy as np

from .brute_force import Evaluator, MeaninglessError
from .brute_force_models import MODELS, belongs, sample

INTEGERS, COUNTS, PERMUTATIONS = {"j", "k", "e"}, {"n"}, {"P", "Q"}
CHOICES_OF_INTEGERS, TRIALS_FOR_EACH = 8, 6


def free_names(tree):
    nodes = list(ast.walk(tree))
    others = [node.func for node in nodes if isinstance(node, ast.Call)]
    others += [node.target for node in nodes if isinstance(node, ast.comprehension)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return sorted(names - {"d", "one", "zero", *(node.id for node in others)})


class BruteForce:
    """A claim, ready to be tried on many values."""

    def __init__(self, claim):
        self.claim, self.model = claim, MODELS[claim.model]
        self.tree, self.given, self.exactly_when = (
            text and ast.parse(text, mode="eval").body
            for text in (claim.text, claim.given, claim.exactly_when)
        )
        self.names = free_names(self.tree)
        self.families = {n.value.id for n in ast.walk(self.tree) if isinstance(n, ast.Subscript)}
        self.rng = np.random.default_rng(0)

    def kind(self, name):
        return self.claim.let.get(name, self.model.carrier)

    def draw(self, d, rows, fixed):
        rng, values = self.rng, {}
        for name in self.names:
            if name in fixed:
                values[name] = np.full(rows, float(fixed[name]))
            elif name == "e":
                values[name] = np.resize(rng.integers(-3, 5, CHOICES_OF_INTEGERS), rows) * 1.0
            elif name in INTEGERS:
                pool = [0, 1, -1, d, d // 2, *rng.integers(-2 * d, 2 * d + 1, 7)]
                values[name] = np.resize(rng.choice(pool, CHOICES_OF_INTEGERS), rows) * 1.0
            elif name in PERMUTATIONS:
                values[name] = np.argsort(rng.random((rows, d)), axis=1)
            elif name in self.families:
                members = max(fixed.get("n", 0) + 1, 3)
                flat = sample(self.model, self.kind(name), rng, rows * members, d)
                values[name] = flat.reshape(rows, members, d)
            elif self.kind(name) == "scalar":
                values[name] = rng.choice([-3, -1, -0.5, 0, 0.25, 1, 2, 1.37], rows)
            else:
                values[name] = sample(self.model, self.kind(name), rng, rows, d)
        return values

    def outcome(self, d, values, rows):
        """For each trial: does it count, must the sides be equal, and do they differ?"""
        evaluate = Evaluator(self.model, d, values, rows)
        defined, differ = evaluate.compare_sides(self.tree)
        counts = defined & evaluate(self.given) if self.given else defined
        return counts, evaluate(self.exactly_when) if self.exactly_when else counts, differ

    def always_equal(self, d, integers, rows=2000):
        counts, _, differ = self.outcome(d, self.draw(d, rows, integers), rows)
        return counts.any() and not (counts & differ).any()

    def search(self):
        """(The smallest d at which the claim was seen to fail or None, was it ever defined?)"""
        rows, ever_defined = CHOICES_OF_INTEGERS * TRIALS_FOR_EACH, False
        for position, d in enumerate(self.model.dimensions):
            sizes = range(1, 6) if position < 3 else [1 + position % 5]
            for fixed in [{"n": n} for n in sizes] if "n" in self.names else [{}]:
                values = self.draw(d, rows, fixed)
                counts, must_be_equal, differ = self.outcome(d, values, rows)
                ever_defined |= counts.any()
                if (counts & must_be_equal & differ).any():
                    return d, True
                for choice in range(CHOICES_OF_INTEGERS if self.exactly_when else 0):
                    trials = slice(choice, None, CHOICES_OF_INTEGERS)
                    if (counts & ~must_be_equal)[trials].any() and not differ[trials].any():
                        integers = {name: values[name][choice] for name in INTEGERS & {*values}}
                        if self.always_equal(d, fixed | integers):
                            return d, True
        return None, ever_defined

    def fault_in(self, counterexample, stated):
        """What is wrong with a counterexample and the values stated for its sides, or None."""
        d = counterexample["d"]
        integers = {n: int(v) for n, v in counterexample.items() if n in INTEGERS | COUNTS}
        row = {name: np.array([float(value)]) for name, value in integers.items()}
        scalars = [name for name in self.names if self.kind(name) == "scalar"]
        numbers = {n: as_array(counterexample[n])[None] for n in scalars if n in counterexample}
        on_integers = Evaluator(self.model, d, row | numbers, 1)
        if not self.model.allows(d) or (self.given and not on_integers(self.given)[0]):
            return "the counterexample does not meet the conditions"
        if self.exactly_when and not on_integers(self.exactly_when)[0]:
            return None if self.always_equal(d, integers) else "the sides can differ there"
        for name in sorted(set(self.names) - set(integers)):
            if name not in counterexample:
                return f"the counterexample lacks {name}"
            row[name] = as_array(counterexample[name])[None]
            if name in PERMUTATIONS:
                row[name] = row[name].astype(int)
                valid = sorted(counterexample[name]) == list(range(d))
            else:
                valid = belongs(self.model, self.kind(name), row[name], d)
            if not valid:
                return f"{name} is not of its kind"
        counts, _, differ = self.outcome(d, row, 1)
        if not (counts[0] and differ[0]):
            return "the sides are equal or undefined there"
        with np.errstate(all="ignore"):
            sides = map(Evaluator(self.model, d, row, 1), (self.tree.left, *self.tree.comparators))
            right = all(map(np.allclose, sides, map(as_array, stated)))
        return None if right else "a side has another value than the stated one"


def as_array(value):
    array = np.vectorize(complex, otypes=[complex])(np.array(value, dtype=object))
    return array if array.imag.any() else array.real


def has_meaning(claim):
    brute_force = BruteForce(claim)
    d = brute_force.model.dimensions[2]
    try:
        brute_force.outcome(d, brute_force.draw(d, 8, {"n": 2}), 8)
    except MeaninglessError:
        return False
    return True
