"""Options and habits that several commands share."""

import json
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from hdcalgebra.errors import InputError, NoMeaning
from hdcalgebra.models import BUILT_IN, Model, get_model

T = TypeVar("T")

# A text such as "-x == x" is an argument, not an option.
TAKES_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def _listed(values: Sequence[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def _models(_: click.Context, __: click.Parameter, names: Sequence[str]) -> tuple[Model, ...]:
    return tuple(dict.fromkeys(map(get_model, _listed(names))))


def _let(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    let: dict[str, str] = {}
    for pair in _listed(pairs):
        name, equals, kind = (part.strip() for part in pair.partition("="))
        if not equals:
            raise InputError(f"Write --let as NAME=KIND, such as --let u=unitary, not {pair!r}.")
        if let.setdefault(name, kind) != kind:
            raise InputError(f"--let declares {name!r} as both {let[name]!r} and {kind!r}.")
    return let


def _all_of(_: click.Context, __: click.Parameter, conditions: Sequence[str]) -> str | None:
    if len(conditions) > 1:
        return " and ".join(f"({condition})" for condition in conditions)
    return conditions[0] if conditions else None


model_option = click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    callback=_models,
    help="A model such as HRR, or your own as package.module:object. Repeat it for several.",
)
let_option = click.option(
    "--let", multiple=True, metavar="NAME=KIND", callback=_let, help="Declare a name: u=unitary."
)
given_option = click.option(
    "--given", multiple=True, metavar="CONDITION", callback=_all_of, help="Assume 'd % 2 == 1'."
)
steps_option = click.option(
    "--steps/--no-steps", default=None, help="Show the steps. The default is to, for one model."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")


def in_each_model(models: Sequence[Model], answer: Callable[[Model], T]) -> list[T]:
    """Answers in the chosen models, or else in every built-in one where the text has a meaning."""
    answers, refusals = [], []
    for model in models or BUILT_IN:
        try:
            answers.append(answer(model))
        except NoMeaning as refusal:
            refusals.append(refusal)
    if refusals and (models or not answers):
        raise refusals[0]
    return answers


def echo_json(data: Any) -> None:
    """Print data for scripts."""
    click.echo(json.dumps(data, indent=2))
