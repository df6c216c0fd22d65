"""What the atlas lists: laws with their verdicts, and quantities with their derivations."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import sympy

from hdcalgebra.crosscheck import Cell
from hdcalgebra.errors import NoMeaning, TooLarge, Undefined, Unsupported
from hdcalgebra.lawbook import Law
from hdcalgebra.models import BUILT_IN, Model
from hdcalgebra.moments import derive
from hdcalgebra.moments.result import Derivation

_BUILT_IN = [model.name for model in BUILT_IN]
_QUERY = "unbind(sum(v[j] * k[j] for j in range(n)), k[0])"
QUANTITIES = {
    "E(dot(x, x))": "The squared length of a random vector.",
    "Var(dot(x, y))": "The noise in the dot product of two strangers.",
    "Var(cos(x, y))": "How nearly orthogonal two strangers are.",
    "E(dot(x * y, x * y))": "The squared length of a binding.",
    "Var(dot(x * y, x * y))": "How much the squared length of a binding varies.",
    "E(dot(x * x, x * x))": "The squared length of a vector bound to itself.",
    "E(dot(permute(x, k), x))": "The similarity of a vector to its own shift.",
    "limit(E(cos(unbind(x * y, y), x)))": "How well unbinding recovers a value at large d.",
    "E(hamming(bundle(x, y, z), x))": "The distance from a majority of three to a member.",
    "Var(dot(sum(v[j] for j in range(n)), v[0]))": "The noise in a member's score in a bundle.",
    f"E(dot({_QUERY}, v[0]))": "The signal of a query to a record of n pairs.",
    f"Var(dot({_QUERY}, v[0]))": "The noise in the right answer's score.",
    f"Var(dot({_QUERY}, w))": "The noise in an outsider's score.",
}


@dataclass(frozen=True)
class Result:
    """One cell of a table, and what it opens. `status` is a verdict's, or "derived"."""

    status: str
    markdown: str
    latex: str = ""
    fault: str = ""
    certificate: str = ""  # a data address


@dataclass(frozen=True)
class Entry:
    """One row of a table, which has a page of its own."""

    page: str
    name: str
    text: str
    latex: str
    about: str
    results: dict[str, Result]
    conditions: str = ""
    source: str = ""


@dataclass(frozen=True)
class Topic:
    """One table."""

    title: str
    models: list[str]
    entries: list[Entry] = field(default_factory=list)


def law_topics(cells: Iterable[Cell]) -> list[Topic]:
    """One table for each law file. Those with a model that is not built in come last."""
    files: dict[object, dict[Law, list[Cell]]] = {}
    for cell in cells:
        files.setdefault(cell.law.path, {}).setdefault(cell.law, []).append(cell)
    used: Counter[str] = Counter()
    topics = []
    for laws in files.values():
        entries = [_law_entry(law, row, _page(law.name, used)) for law, row in laws.items()]
        topics.append(Topic(next(iter(laws)).title, _columns(entries), entries))
    return sorted(topics, key=lambda topic: not set(topic.models) <= set(_BUILT_IN))


def _page(name: str, used: Counter[str]) -> str:
    """A file name that is safe on every system, and new."""
    stem = re.sub(r"[^a-z0-9]+", "_", name.lower())[:60]
    used[stem] += 1
    return f"law-{stem}{f'-{used[stem]}' * (used[stem] > 1)}.html"


def _columns(entries: Sequence[Entry]) -> list[str]:
    """The built-in models stand together and in order, so that the tables line up."""
    names = list(dict.fromkeys(name for entry in entries for name in entry.results))
    others = sorted(name for name in names if name not in _BUILT_IN)
    return [name for name in _BUILT_IN if name in names or not others] + others


def _law_entry(law: Law, cells: list[Cell], page: str) -> Entry:
    results = {}
    for cell in cells:
        verdict, address = cell.verdict, ""
        if verdict.certificate:
            encoded = base64.b64encode(json.dumps(verdict.certificate).encode()).decode()
            address = f"data:application/json;base64,{encoded}"
        results[cell.model.name] = Result(
            verdict.status, verdict.markdown(), fault=cell.fault, certificate=address
        )
    conditions = [f"{name} is {kind}" for name, kind in law.let.items()]
    conditions += [f"given {law.given}"] * bool(law.given)
    conditions += [f"exactly when {law.exactly_when}"] * bool(law.exactly_when)
    problem = law.problem(cells[0].model)
    return Entry(
        page,
        name=law.name.replace("_", " "),
        text=problem.text,
        latex=problem.latex(),
        about=law.about,
        results=results,
        conditions=", ".join(conditions),
        source=law.source,
    )


def formula_topic(models: Sequence[Model]) -> Topic:
    """The standard quantities, derived in each model that has a formula for them."""
    entries = []
    for number, (quantity, about) in enumerate(QUANTITIES.items(), 1):
        found: dict[str, Derivation] = {}
        for model in models:
            with suppress(NoMeaning, TooLarge, Undefined, Unsupported):
                found[model.name] = derive(quantity, model)
        if found:
            results = {
                name: Result("derived", result.markdown(), _summary(result))
                for name, result in found.items()
            }
            typeset = next(iter(found.values())).problem.latex()
            entries.append(Entry(f"formula-{number}.html", "", quantity, typeset, about, results))
    return Topic("Derived formulas", [model.name for model in models], entries)


def _summary(result: Derivation) -> str:
    """The formula, marked if it is approximate."""
    return r"\approx " * (not result.exact) + str(sympy.latex(result.expr))
