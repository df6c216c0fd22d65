"""Derives the update rules of `hdcalgebra.learn`, each from what it is meant to achieve."""

import sympy as sp

from hdcalgebra.codegen import emit
from hdcalgebra.codegen.formulas import Routine, definitions, named
from hdcalgebra.codegen.formulas.nodes import Formula

mean, variance, batch_mean, batch_variance, gap = sp.symbols(
    "mean variance batch_mean batch_variance gap"
)
share, count, noise, power = sp.symbols("share count noise power")


def _pooled() -> tuple[Formula, Formula]:
    """The mean and variance of a mixture, from the first two raw moments of its parts."""
    parts = [(1 - share, mean, variance), (share, mean + gap, batch_variance)]
    first = sum(weight * centre for weight, centre, _ in parts)
    second = sum(weight * (centre**2 + spread) for weight, centre, spread in parts)
    centred = sp.collect(sp.expand(second - first**2), [gap, variance], sp.factor)
    return sp.expand(first), centred


def _conjugate() -> tuple[Formula, Formula]:
    """The peak and the width of a normal prior times the likelihood of `count` examples."""
    prototype = sp.Dummy("prototype")
    prior = -((prototype - mean) ** 2) / (2 * variance)
    likelihood = -count * (mean + gap - prototype) ** 2 / (2 * noise)
    slope = sp.diff(prior + likelihood, prototype)
    (peak,) = sp.solve(slope, prototype)
    return mean + sp.factor(peak - mean), sp.factor(-1 / slope.diff(prototype))


def _centroid_variance() -> Formula:
    """The conjugate width under a flat prior, with one example's worth of `power` in the noise."""
    unit = {share: 1 / (count + 1), gap: 0, batch_variance: power}
    width = sp.limit(_conjugate()[1], variance, sp.oo)
    return sp.factor(width.subs(noise, _pooled()[1].subs(unit)))


def _margin_step(lead: Formula, margin: Formula, squared_norm: Formula) -> Formula:
    """The multiplier of the least change to two prototypes that widens a lead to a margin."""
    x, to_true, to_rival, step = sp.symbols("x to_true to_rival step", cls=sp.Dummy)
    gain = (to_true - to_rival) * x  # one entry's part in the change of the lead
    lagrangian = (to_true**2 + to_rival**2) / 2 - step * gain
    moves = sp.solve([lagrangian.diff(to_true), lagrangian.diff(to_rival)], [to_true, to_rival])
    total_gain = gain.subs(moves).subs(x**2, squared_norm)
    return sp.solve(lead + total_gain - margin, step)[0]


def routines() -> list[Routine]:
    """Each rule as a function of arrays."""
    distance = {gap: named("gap", batch_mean - mean)}
    lead, margin, squared_norm = sp.symbols("lead margin squared_norm")
    return [
        Routine(
            "pool",
            (mean, variance, batch_mean, batch_variance, share),
            tuple(part.xreplace(distance) for part in _pooled()),
            "The mean and variance after a batch that holds `share` of all the weight.",
        ),
        Routine(
            "conjugate_update",
            (mean, variance, batch_mean, count, noise),
            tuple(part.xreplace(distance) for part in _conjugate()),
            "The posterior mean and variance after `count` examples, each of variance `noise`.",
        ),
        Routine(
            "centroid_variance",
            (variance, count, power),
            _centroid_variance(),
            "The posterior variance of a centroid whose entries have the mean square `power`.",
        ),
        Routine(
            "margin_step",
            (lead, margin, squared_norm),
            _margin_step(lead, margin, squared_norm),
            "The multiple of an example to add to its class and to take from the rival.",
        ),
    ]


def modules() -> dict[str, str]:
    """The source of the generated module, by its path within the package."""
    doc = "The learners' update rules, as `hdcalgebra.codegen.learning` derives them."
    return {"learn/_rules.py": emit.module(doc, definitions(routines()), standalone=False)}
