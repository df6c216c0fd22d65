"""Compares random statistics with brute force. For a long run:

python -m tests.moments.random_moments SEED COUNT
"""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from random import Random

import sympy as sp

import hdcalgebra as hdc
from hdcalgebra.language import elaborate
from hdcalgebra.moments import compare
from tests.moments import oracle

MODELS = (
    "MAP",
    "MAP",
    "MAP-C",
    "BSC",
    "HRR",
    "HRR",
    "FHRR",
    "VTB",
    "TVTB",
    "BLOCKS-2",
    "BLOCKSIZE-3",
    "BLOCKSIZE-2",
    "PERMUTED-HRR",
    "MOD-3",
    "MOD-4",
)
CONDITIONS = (
    "d % 2 == 1",
    "d % 2 == 0",
    "d > 2",
    "d > 4",
    "d % 3 != 0 and d > 1",
    "d < 3",
    "d == 4",
    "k % d != 0",
    "(2 * k) % d != 0",
    "k == 0",
    "n > 1",
    "n % 2 == 1",
    "n <= d",
    "n == 2",
)
SHIFTS = [1, 1, 2, 3, -1, "k", "k", "2 * k", "k + 1", "d // 2"]
RANGES = ["n", "n", "n", "3", "1, n + 1", "n + 1"]
MOST_MEMBERS = 5


@dataclass
class Quantities:
    """Writes random terms of a bounded degree."""

    rng: Random
    model: str
    discrete: bool  # whether every outcome can be listed
    kinds: dict[str, str]

    @classmethod
    def of(cls, rng, model):
        own, is_real = oracle.carrier(model), oracle.carrier(model) in ("real", "uniform")
        finite = ["bipolar", "unitary"] if own == "real" and "PERM" not in model else ["bipolar"]
        discrete = bool(oracle.levels(model)) or (own != "phasor" and rng.random() < 0.35)
        if oracle.levels(model) or (model == "MAP" and rng.random() < 0.7):
            choices = [own]
        elif discrete:
            choices = finite
        else:
            choices = (
                [own] * 7 + ["bipolar", "normal"] + ["gaussian"] * 2 * (is_real or model == "MAP")
            )
        kinds = {name: rng.choice(choices) for name in "xyz"}
        return cls(rng, model, discrete, kinds | {"v": choices[0]})

    def vector(self, degree, depth, loop=False):
        pick, levels = self.rng.choice, oracle.levels(self.model)

        def part(degree=degree):
            return self.vector(degree, depth - 1, loop)

        forms = ["leaf"] * 2
        if depth > 0:
            forms += ["bind"] * 4 * (degree > 1) + ["inverse", "add", "add", "range", "power"]
            forms += ["product"] * (degree > 1 and not loop)
            forms += ["shift"] * (1 if self.model.endswith("VTB") else 2)
            forms += ["sign"] * 3 * (self.discrete and self.model == "MAP") + ["scale"] * (
                not levels
            )
        match pick(forms):
            case "bind":
                left = self.rng.randint(1, degree - 1)
                return f"({part(left)} * {part(degree - left)})"
            case "inverse":
                return f"(~{part()})"
            case "power":
                k = pick([-1, 0, 2, -2, 3] + ["k"] * bool(levels or self.model == "FHRR"))
                return f"({part(1)}**{k})" if k == "k" or abs(k) <= degree else part()
            case "shift" if loop and pick([0, 1]):  # a vector that may be read nowhere else
                return f"permute({pick(['z', 'v[0]', 'v[j]'])}, j)"
            case "shift":
                return f"permute({part()}, {pick(SHIFTS + ['j'] * 6 * loop)})"
            case "add" if levels:
                return f"bundle({', '.join(part() for _ in range(self.rng.randint(2, 4)))})"
            case "add":
                return f"({part()} {pick('++-')} {part()})"
            case "sign":
                return f"sign({part()} + {part()}{pick(['', f' + {part()}', f' - {part()}'])})"
            case "scale":
                return f"({pick([2, -1, 3, 'd'])} * {part()})"
            case "product":
                body = pick(["v[j]", "v[j]", "permute(v[j], j)", self.vector(1, 1, True)])
                return f"bind({body} for j in range({pick([*RANGES, 'n - 1', '2, n'])}))"
            case "range" if not loop:
                ends = pick(RANGES)
                whole = f"bundle({self.vector(degree, depth - 1, True)} for j in range({ends}))"
                return (
                    f"sign({whole})"
                    if self.discrete and self.model == "MAP" and pick([0, 1])
                    else whole
                )
        return pick(["x", "x", "x", "y", "y", "z", "v[0]", "v[1]", "one"] + ["v[j]"] * 9 * loop)

    def scalar(self, degree):
        left = self.rng.randint(1, degree - 1)
        pair = f"{self.vector(left, 3)}, {self.vector(degree - left, 2)}"
        if oracle.levels(self.model):
            return f"{self.rng.choice(['dot', 'hamming', 'cos'])}({pair})"
        if degree >= 4 and self.rng.random() < 0.15:
            return f"({self.scalar(2)} {self.rng.choice('*+')} {self.scalar(degree - 2)})"
        return f"dot({pair})"

    def statistic(self):
        op, by_entry = self.rng.choice(["E", "Var", "Var", "Cov"]), self.rng.random() < 0.25
        degree = self.rng.randint(2, 6 if op == "E" else 4)
        count = 2 if op == "Cov" else 1
        parts = (
            self.vector(degree - 1, 3) if by_entry else self.scalar(degree) for _ in range(count)
        )
        return f"{op}({', '.join(parts)})"

    def let(self, text):
        own, used = oracle.carrier(self.model), set(re.findall(r"\w+", text))
        let = {name: kind for name, kind in self.kinds.items() if name in used and kind != own}
        return let | {"k": "integer"} if "k" in used else let

    def truth(self, text, values):
        used = set(re.findall(r"\w+", text))
        kinds = {name: self.kinds[name] for name in "xyz" if name in used} or {"x": "bipolar"}
        members = max(3 * ("range(3)" in text), 2, values.get("n", 0) + ("n + 1" in text))
        members = members if "v[j]" in text else 2 if "v[1]" in text else int("v" in used)
        kinds |= {f"v[{j}]": self.kinds["v"] for j in range(members)}
        return oracle.brute_force(text, self.model, values["d"], kinds, values, self.discrete, 13)

    def point(self, text, d):
        rng, used = self.rng, set(re.findall(r"\w+", text))
        values = {"d": d, "n": rng.randint(1, 4), "k": rng.choice([0, d, rng.randint(-3, 4)])}
        if "**k" in text:
            values["k"] = rng.randint(-2, 3)
        values = {name: value for name, value in values.items() if name in used | {"d"}}
        for name in (name for name in "xyz" if name in used and self.kinds[name] == "gaussian"):
            values[f"mu_{name}"] = [rng.randint(-3, 3) for _ in range(d)]
            values[f"var_{name}"] = [rng.randint(1, 4) for _ in range(d)]
        return values


def substituted(expr, values):
    """Plain `subs`, as a user would call it."""
    expr = expr.subs({name: x for name, x in values.items() if not isinstance(x, list)})
    if not expr.has(sp.Indexed):
        return expr
    expr = expr.doit()
    return expr.xreplace(
        {e: sp.S(values[str(e.base)][e.indices[0]]) for e in expr.atoms(sp.Indexed)}
    )


def agree(found, expected):
    if isinstance(expected, sp.Expr):
        return sp.expand(found - expected) == 0
    return abs(complex(found) - expected) <= 1e-8 * (1 + abs(expected))


def check_formula(source, text, result, tally):
    for d in oracle.dimensions(source.model):
        values = source.point(text, d)
        try:
            truth = source.truth(text, values)
        except oracle.TooBig:
            break
        for i, expected in enumerate(truth):
            at = values | {"i": i}
            case = [case for case in result.cases if substituted(case.when, at) == sp.true][-1]
            for expr in (result.expr, case.expr):
                assert agree(substituted(expr, at), expected), (at, expr, expected)
        tally["points"] += 1


def check_claim(source, text, result, tally):
    """Claim one case of the formula, under a random condition."""
    formula = str(source.rng.choice(result.cases).expr)
    names = set(re.findall(r"[A-Za-z]\w*", text)) | {"d", "and"}
    if "[" in formula or set(re.findall(r"[A-Za-z]\w*", formula)) - (names & {"d", "n", "k"}) - {
        "sqrt"
    }:
        return
    usable = [c for c in CONDITIONS if set(re.findall(r"[a-z]+", c)) <= names]
    given = source.rng.choice([None, *usable])
    try:
        found = compare(elaborate(f"{text} == {formula}", source.model, source.let(text), given))
    except hdc.Undefined:
        return
    tally[found.status] += 1
    points = [source.point(text, d) for d in oracle.dimensions(source.model)]
    if found.status == "different":
        arrays = {
            f"{p}_{n}": x[p] for n, x in found.counterexample.items() if type(x) is dict for p in x
        }
        points = [point for point in points if point["d"] < found.counterexample["d"]]
        numbers = {name: x for name, x in found.counterexample.items() if type(x) is int}
        points += [numbers | arrays] * (found.counterexample["d"] < 7)
    for point in points if found.status != "undecided" else []:
        failing = found.counterexample is not None and point["d"] == found.counterexample["d"]
        met = eval(given or "True", dict(point))
        assert met or not failing, (given, point)
        try:
            truth = source.truth(text, point) if met and point.get("n", 0) < MOST_MEMBERS else None
        except oracle.TooBig:
            continue
        if truth is not None:
            value = substituted(sp.sympify(formula), {k: point[k] for k in "dnk" if k in point})
            assert all(agree(value, x) for x in truth) != failing, (formula, given, point, found)


def run(seed, count, models=MODELS):
    """Check `count` quantities, and say how many ended in each way."""
    tally = Counter()
    for number in range(count):
        rng = Random(f"{seed} {number}")
        source = Quantities.of(rng, models[number % len(models)])
        text = source.statistic()
        try:
            try:
                result = hdc.derive(text, source.model, source.let(text))
            except (hdc.Unsupported, hdc.TooLarge) as refusal:
                tally[f"refused: {str(refusal)[-50:]}"] += 1
                continue
            assert result.exact
            tally["derived"] += 1
            check_formula(source, text, result, tally)
            check_claim(source, text, result, tally)
        except Exception as error:
            error.add_note(f"{text} in {source.model}, let {source.let(text)} ({seed}, {number})")
            raise
    return tally


if __name__ == "__main__":
    for outcome, times in run(int(sys.argv[1]), int(sys.argv[2])).most_common():
        print(f"{times:6} {outcome}")
