"""hdcalgebra grade"""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import click

from hdcalgebra.cli._options import echo_json, json_option
from hdcalgebra.errors import InputError
from hdcalgebra.text import printable

if TYPE_CHECKING:
    from hdcalgebra.course import Grades


@click.command("grade")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--sheet", metavar="MODULE:OBJECT", help="Your own Sheet of exercises.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a column for each exercise.")
@json_option
def command(folder: Path, sheet: str | None, as_csv: bool, as_json: bool) -> None:
    """Grade a folder of notebooks into a table.

    DIR holds one notebook, or one subfolder, for each student. The answers are checked again, and
    no code in the notebooks is run.
    """
    from hdcalgebra.course import COURSE, Sheet, grade
    from hdcalgebra.models.registry import load_object

    if sheet is not None and ":" not in sheet:
        raise InputError(f"Write --sheet as module:object, such as week1:sheet, not {sheet!r}.")
    exercises = COURSE if sheet is None else load_object(sheet)
    if not isinstance(exercises, Sheet):
        raise InputError(f"{sheet} is {type(exercises).__name__}, not a Sheet.")
    grades = grade(folder, exercises)
    for reason in grades.unread:
        click.echo(f"warning: {printable(reason)}", err=True)
    if as_json:
        echo_json(grades.to_json())
    else:
        click.echo(printable(grades.to_csv() if as_csv else _table(grades)), nl=False)


def _table(grades: "Grades") -> str:
    from hdcalgebra.course.feedback import SIGNS
    from hdcalgebra.course.grading import section_of

    sections = {section: list(names) for section, names in groupby(grades.exercises, section_of)}
    rows = [["student", *(section or "answers" for section in sections), "correct"]]
    for student, marks in grades.students.items():
        signs = ["".join(SIGNS[marks[n].status] for n in names) for names in sections.values()]
        tally = grades.tally(student)
        review = f", {tally['unknown']} to review" * bool(tally["unknown"])
        rows.append([student, *signs, f"{tally['correct']}/{len(marks)}{review}"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    legend = "  ".join(f"{sign} {status}" for status, sign in SIGNS.items())
    return "\n".join([*lines, "", legend, ""])
