"""Turns the source of a lesson into its student's and its solved notebook.

A source is Markdown. Each fenced `python` block is a code cell, and the last argument of a
`check(...)` call is the solution, which the student's version replaces with `...`.
"""

import ast
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hdcalgebra.errors import InputError
from hdcalgebra.files import read_text, shipped, write_atomically

MOST_BYTES = 1_000_000
_CODE = re.compile(r"^```python[ \t]*\n(.*?)^```[ \t]*$", re.M | re.S)
_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


@dataclass(frozen=True)
class Lesson:
    """The source of one lesson."""

    path: Path

    @property
    def filename(self) -> str:
        return f"{self.path.stem}.ipynb"

    def notebook(self, *, solved: bool) -> dict[str, Any]:
        """The lesson in Jupyter's format, without outputs."""
        cells: list[dict[str, Any]] = [
            {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
            | ({"execution_count": None, "outputs": []} if kind == "code" else {})
            for number, (kind, source) in enumerate(self._cells(solved))
        ]
        return {"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 5}

    def _cells(self, solved: bool) -> Iterator[tuple[str, str]]:
        text = read_text(self.path, MOST_BYTES).replace("\r\n", "\n")
        for place, part in enumerate(_CODE.split(text)):
            if place % 2:
                yield "code", part.strip() if solved else self._blanked(part.strip())
            else:
                sections = re.split(r"\n(?=#{2,3} )", part)
                yield from (("markdown", each.strip()) for each in sections if each.strip())

    def _blanked(self, code: str) -> str:
        if "check(" not in code:
            return code
        try:
            answers = [call.args[1] for call in check_calls(ast.parse(code)) if call.args[1:]]
        except SyntaxError as error:
            raise InputError(
                f"{self.path}: A cell with an exercise must be plain Python: {error.msg}.",
                error.text or "",
                (0, 1),
            ) from None
        gaps = [gap for answer in answers for gap in _gaps(answer)]
        lines = [line.encode() for line in code.split("\n")]
        for gap in sorted(gaps, key=lambda gap: (gap.lineno, gap.col_offset), reverse=True):
            first, last = gap.lineno - 1, (gap.end_lineno or 1) - 1
            kept = lines[first][: gap.col_offset], lines[last][gap.end_col_offset :]
            lines[first : last + 1] = [b"...".join(kept)]
        return b"\n".join(lines).decode()


def check_calls(tree: ast.AST) -> list[ast.Call]:
    """The calls `check("name", ...)` and `sheet.check("name", ...)`, in order."""
    calls = (
        call
        for call in ast.walk(tree)
        if isinstance(call, ast.Call)
        and "check" in (getattr(call.func, "id", ""), getattr(call.func, "attr", ""))
        and call.args
        and isinstance(getattr(call.args[0], "value", None), str)
    )
    return sorted(calls, key=lambda call: (call.lineno, call.col_offset))


def _gaps(answer: ast.expr) -> list[ast.expr]:
    """What to blank. A dictionary keeps its keys and a function its parameters, as a template."""
    if isinstance(answer, ast.Dict):
        return answer.values
    return [answer.body if isinstance(answer, ast.Lambda) else answer]


def course_lessons() -> list[Lesson]:
    """The lessons that ship with the package."""
    return [Lesson(path) for path in sorted(shipped("notebooks/source").glob("*.md"))]


def write_notebooks(folder: Path, lessons: list[Lesson], *, solved: bool) -> dict[Path, bool]:
    """Write each lesson unless its file exists. The result says which were written."""
    notebooks = {folder / lesson.filename: lesson.notebook(solved=solved) for lesson in lessons}
    if len(notebooks) < len(lessons):
        raise InputError("Two of the lessons have the same name.")
    fresh = {path: not os.path.lexists(path) for path in notebooks}
    for path, notebook in notebooks.items():
        if fresh[path]:
            write_atomically(path, json.dumps(notebook, indent=1, ensure_ascii=False) + "\n")
    return fresh
