"""hdcalgebra atlas"""

from collections.abc import Sequence
from pathlib import Path

import click

from hdcalgebra.cli._options import model_option
from hdcalgebra.cli._progress import progress_bar
from hdcalgebra.models import Model
from hdcalgebra.text import printable


@click.command("atlas")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@model_option
def command(folder: Path, paths: Sequence[Path], models: Sequence[Model]) -> None:
    """Write a static site of laws by models into DIR.

    Each cell opens its proof or counterexample. With no PATH it shows the built-in catalogue.
    """
    from hdcalgebra.atlas import write_atlas

    with progress_bar() as progress:
        index = write_atlas(folder, paths, models, progress)
    click.echo(printable(f"Wrote the atlas. Open {index} in a browser."))
