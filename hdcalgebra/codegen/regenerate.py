"""Writes the generated modules of the package: `python -m hdcalgebra.codegen.regenerate`."""

import subprocess
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from hdcalgebra.codegen.emit import WIDTH
from hdcalgebra.codegen.kernel import write_generated

PACKAGE = Path(__file__).parents[1]

# Each has `modules()`, which maps paths within the package to their source.
WRITERS = (
    "hdcalgebra.codegen.library",
    "hdcalgebra.codegen.formulas.library",
    "hdcalgebra.codegen.learning",
)


def regenerate(writers: Sequence[str]) -> None:
    """Write the modules of these writers, laid out by ruff."""
    for writer in writers:
        for name, source in import_module(writer).modules().items():
            command = [sys.executable, "-m", "ruff", "format", "--line-length", str(WIDTH), "-"]
            laid_out = subprocess.check_output(command, input=source, encoding="utf-8")
            write_generated(PACKAGE / name, laid_out)


if __name__ == "__main__":
    regenerate(sys.argv[1:] or WRITERS)
