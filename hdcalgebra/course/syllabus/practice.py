"""Lessons 9 to 12: capacity, distributions, kernels and learners, and a new model."""

from hdcalgebra.course.counterexample import Counterexample
from hdcalgebra.course.equalities import Condition, Formula, Identity
from hdcalgebra.course.exercise import Exercise
from hdcalgebra.course.number import Number
from hdcalgebra.course.prediction import Prediction
from hdcalgebra.course.syllabus import objections
from hdcalgebra.models import Model, Signs

_SET = "sum(v[j] for j in range(n))"
_TWO_GAUSSIANS = {"x": "gaussian", "y": "gaussian"}
_STAGGERED = Model(
    "STAGGERED",
    Signs(),
    bind=lambda x, y, i: x[i] * y[i - 1],
    inverse=lambda x, i: x[i],
    one=lambda i: 1,
)

EXERCISES: dict[str, Exercise] = {
    "9.1": Formula(
        f"E(dot({_SET}, v[0]))**2 / Var(dot({_SET}, w))",
        model="MAP",
        hint="The signal is `d`. Each of the `n` members adds `d` to an outsider's variance.",
        why="What counts is the number of entries for each stored item.",
        mistakes={"1 / n": "The signal is squared.", "sqrt(d / n)": "That is the ratio unsquared."},
    ),
    "9.2": Number(
        objections.lean_dimension("MAP", accuracy=0.99, pairs=20, items=500),
        whole=True,
        hint="Try `hdc.recall` at a few values of `d`, or ask `hdc.dimension_for`.",
        why="Now test the choice.",
        mistakes={10_000: "The customary 10,000 works, but it is far more than this job needs."},
    ),
    "9.3": Formula(
        "E(hamming(bundle(a, b, c, x, y), a))",
        model="BSC",
        hint="`a` is outvoted when at least three of the other four bits differ from it.",
        why="With more members this creeps up to 1/2, the distance to an outsider.",
        mistakes={"1 / 4": "That is for a majority of three.", "11 / 16": "That is the agreement."},
    ),
    "9.4": Number(
        objections.lean_dimension("BSC", accuracy=0.99, pairs=21, items=500, flip=0.1),
        whole=True,
        hint="`hdc.recall` and `hdc.dimension_for` take `flip=`.",
        why="Flips shrink the signal by `1 - 2 * flip`, and `d` must make up for its square.",
    ),
    "10.1": Formula(
        "Var(x - 2 * y)",
        model="MAP",
        let=_TWO_GAUSSIANS,
        hint="A factor enters the variance squared.",
        why="Subtracting an uncertain vector adds uncertainty.",
        mistakes={
            "Var(x) - 2 * Var(y)": "A variance cannot be negative, and factors are squared.",
            "Var(x) - 4 * Var(y)": "The sign is squared too.",
            "Var(x) + 2 * Var(y)": "The factor 2 is squared.",
        },
    ),
    "10.2": Formula(
        "Var(x * y)",
        model="MAP",
        let=_TWO_GAUSSIANS,
        hint="`E((x * y)**2)` is `E(x**2) * E(y**2)`, and `E(x**2)` is `E(x)**2 + Var(x)`.",
        why="Each mean carries the other's noise, and the two noises multiply.",
        mistakes={
            "Var(x) * Var(y)": "That holds only when both means are zero.",
            "E(x)**2 * Var(y) + E(y)**2 * Var(x)": "The product of the two noises is missing.",
        },
    ),
    "10.3": Formula(
        "Var(x * x)",
        model="MAP",
        let={"x": "gaussian"},
        hint="With `x = m + e`, expand `m**2 + 2*m*e + e**2`. `E(e**4)` is `3 * Var(x)**2`.",
        why="That is twice what the formula for independent operands gives.",
        mistakes={
            "2 * E(x)**2 * Var(x) + Var(x)**2": "That treats the two operands as independent draws."
        },
    ),
    "10.4": Prediction(
        {
            "a": "KL(p, p) == 0",
            "b": "KL(p, q) == KL(q, p)",
            "c": "KL(permute(p, k), permute(q, k)) == KL(p, q)",
            "d": "KL(permute(p, 1), q) == KL(p, q)",
        },
        model="MAP",
        let={"p": "gaussian", "q": "gaussian"},
        hint="KL is a sum over the entries, in which only `q`'s variance divides.",
        why="A common shift only reorders the sum.",
        mistakes={"b": "KL is not a distance. Its direction matters."},
    ),
    "10.5": Number(
        objections.posterior_variance(prior=1, noise=4, readings=12),
        hint="Precisions add: one from the prior, and one from each reading.",
        why="The fit below should find this number, and it is not told it.",
        mistakes={1 / 3: "That leaves out the prior.", 4: "That is the precision. Invert it."},
    ),
    "11.1": Identity(
        "k * a + k * permute(b, 1) + c * k",
        model="HRR",
        most={"bind": 1},
        hint="Use distributivity from right to left.",
        why="One binding does the work of three.",
        mistakes={"k * (a + b + c)": "The shift of `b` has gone missing."},
    ),
    "11.2": Prediction(
        {
            "a": "x * k * k == x",
            "b": "permute(permute(x, 2), 3) == permute(x, 5)",
            "c": "permute(x, 1) * permute(k, 1) == permute(x * k, 1)",
            "d": "sign(x * k) == sign(x) * sign(k)",
        },
        model="MAP-C",
        hint="Try entries such as 2 and 0.",
        why="Rearranging entries is always safe. Cancelling needs a promise about their values.",
        mistakes={
            "a": "That needs entries +1 and -1, and a bundle has others.",
            "d": "A bundle can have an entry 0, whose sign is +1.",
        },
    ),
    "11.3": Formula(
        f"Var({_SET} / n)",
        model="MAP",
        hint="The variances add, and the factor `1 / n` is squared.",
        why="So a class with few examples has an uncertain centroid.",
        mistakes={"1": "Dividing by `n` divides the variance by `n` squared."},
    ),
    "11.4": Number(
        objections.conformal_rank(examples=200, coverage=0.9),
        whole=True,
        hint="The new score is equally likely to take each of 201 places.",
        why="This count is the whole guarantee. It assumes nothing about the classifier.",
        mistakes={180: "That forgets that the new example makes one more score."},
    ),
    "12.1": Prediction(
        {
            "a": "x * y == y * x",
            "b": "unbind(x * y, y) == x",
            "c": "x * x == one",
            "d": "(x * y) * z == (x * z) * y",
            "e": "k * (x + y) == k * x + k * y",
        },
        model=_STAGGERED,
        hint="Write out entry `i` of each side.",
        why="It keeps the order of two operands and unbinds exactly, but keys still commute.",
        mistakes={
            "c": "Entry `i` is `x[i] * x[i - 1]`, a product of two different entries.",
            "d": "Both sides are `x[i] * y[i - 1] * z[i - 1]`.",
        },
    ),
    "12.2": Counterexample(
        "(x * y) * z == x * (y * z)",
        model=_STAGGERED,
        hint="The left side reads `z[i - 1]`, and the right side `z[i - 2]`.",
        why="Brackets now matter, so they can carry structure.",
        mistakes={"permute(z, 1) == z": "A constant `z` does not notice how far it is shifted."},
    ),
    "12.3": Identity(
        "one * (one * x)",
        model=_STAGGERED,
        most={"bind": 0},
        hint="Entry `i` of `one * x` is `x[i - 1]`.",
        why="`one` is an identity only on the right. The model is MAP with a shift built in.",
        mistakes={
            "x": "`one` is an identity only on the right.",
            "permute(x, -2)": "A shift by `k` reads entry `i - k`.",
        },
    ),
    "12.4": Condition(
        "x * (one * (one * y)) == x * y",
        model=_STAGGERED,
        hint="By 12.3 the left side has `permute(y, 2)` where the right side has `y`.",
        why="A test at a tiny `d` can pass by accident, so an audit tries many.",
        mistakes={"d == 1": "There is one more dimension in which a shift by 2 does nothing."},
    ),
    "12.5": Formula(
        "E(cos(sign(a + b), b))",
        model="MAP",
        hint="Where `a` and `b` agree, the product is +1. Where they tie, it averages to 0.",
        why="By symmetry `a` gets the same. A bundle that gives 1 and 0 has dropped a member.",
        mistakes={"1 / sqrt(2)": "That is for the plain sum, without `sign`, as `d` grows."},
    ),
}
