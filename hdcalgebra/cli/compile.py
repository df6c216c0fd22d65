"""`hdcalgebra compile`: write a term or a derived quantity as a JAX module."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from hdcalgebra import codegen
from hdcalgebra.cli._options import TAKES_TEXT, echo_json, json_option, let_option, model_option
from hdcalgebra.errors import InputError, printable
from hdcalgebra.models import Model


@click.command("compile", context_settings=TAKES_TEXT)
@click.argument("term")
@model_option
@let_option
@click.option("--packed", is_flag=True, help="Hold bits and bipolar vectors 32 to a word.")
@click.option("--name", default="kernel", show_default=True, help="The function's name.")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="The file to write, in place of printing. A file from elsewhere is never replaced.",
)
@json_option
def command(
    term: str,
    models: Sequence[Model],
    let: Mapping[str, str],
    packed: bool,
    name: str,
    output: Path | None,
    as_json: bool,
) -> None:
    """Write TERM as a module that imports only JAX.

    \b
    hdcalgebra compile "unbind(x * y, z)" --model HRR -o unbinding.py
    """
    if len(models) != 1:
        raise InputError("A kernel is for one model. Name it, as in --model HRR.")
    kernel = codegen.compile(term, models[0], let, packed=packed, name=name)
    if output:
        kernel.write(output)
    if as_json:
        path = output and str(output)
        echo_json({"model": models[0].name, "name": name, "path": path, "source": kernel.source})
    elif output:
        click.echo(f"Wrote {printable(str(output))}.")
    else:
        click.echo(kernel.source, nl=False)
