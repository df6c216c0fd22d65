"""`derive`: the exact formula for a quantity, or else its expansion."""

from collections.abc import Mapping

import sympy as sp

from hdcalgebra.errors import InputError, Undefined
from hdcalgebra.language import Problem, Statement, elaborate, walk
from hdcalgebra.models import Model
from hdcalgebra.moments import norms
from hdcalgebra.moments.cases import is_impossible, restricted
from hdcalgebra.moments.engine import Engine
from hdcalgebra.moments.formulas import tidy
from hdcalgebra.moments.polynomials import NoExactForm
from hdcalgebra.moments.result import Derivation
from hdcalgebra.moments.series import NOTHING


def derive(
    quantity: Statement,
    model: Model | str,
    let: Mapping[str, str] | None = None,
    given: Statement | None = None,
) -> Derivation:
    """The value of a quantity made of E, Var, Cov, limit and KL, from the model's definition."""
    return derive_problem(elaborate(quantity, model, let, given))


def derive_problem(problem: Problem) -> Derivation:
    """`derive`, for a quantity that is already elaborated."""
    term, text = problem.sides[0], problem.text[:200]
    if problem.sides[1:]:
        raise InputError("derive takes a quantity such as Var(dot(x, y)). Give a claim to prove.")
    if not norms.is_fixed(term):
        raise InputError(f"{text} is random. Ask for E({text}) or Var({text}).")
    if has_divergence(problem):
        from hdcalgebra.moments.kl import derive_kl

        return derive_kl(problem)
    engine = Engine(problem)
    try:
        return _derivation(engine, engine.value(term))
    except NoExactForm:
        if problem.names("gaussian"):
            from hdcalgebra.moments.delta import approximate

            return approximate(problem)
    engine.narrator.forget(0)
    series = engine.asymptotics.expansion(engine.prepared(term))
    order = None if series.error == NOTHING else engine.narrator.order(series.error)
    return _derivation(engine, series.formula, order or "smaller than any power of 1/d")


def has_divergence(problem: Problem) -> bool:
    """Whether a problem is about KL divergences or Dirichlet vectors."""
    return any(p.op == "KL" for p in walk(*problem.sides)) or bool(problem.names("dirichlet"))


def _derivation(engine: Engine, value: sp.Expr, order: str | None = None) -> Derivation:
    problem, domain, ring = engine.problem, engine.domain, engine.ring
    given = domain.condition(problem.given)
    guards = [guard for guard in ring.guards if not guard.has(*domain.entries)]
    if given != sp.true and is_impossible([given]):
        raise Undefined(f"Nothing meets the condition {problem.given_text!r}.")
    if guards and is_impossible([given, *guards]):
        raise Undefined("This quantity has a value nowhere.")
    defined = domain.public(sp.And(*guards, *engine.asymptotics.series.assumed))
    notes = [f"It holds where `{defined}`."] * (defined != sp.true)
    if order is not None:
        fixed = ", ".join(domain.symbols)
        notes.append("It describes large d" + f", for fixed `{fixed}`" * bool(fixed) + ".")
    if engine.conditional:
        notes.append("Draws at which a divisor is zero are left out.")
    if engine.asymptotics.formal:
        notes.append("The expansion is formal: it is not shown that this quotient has moments.")
    expr = domain.public(tidy(restricted(value, given)))
    return Derivation(problem, expr, engine.narrator.steps, order, tuple(notes), defined)
