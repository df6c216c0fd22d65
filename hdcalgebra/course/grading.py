"""Grades saved notebooks. Their answers are read and checked again; their code is never run."""

import ast
import csv
import io
import json
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hdcalgebra.course.exercise import Sheet, is_blank
from hdcalgebra.course.feedback import RECORD_KEY, RECORD_VERSION, Feedback
from hdcalgebra.course.lessons import check_calls, course_lessons
from hdcalgebra.errors import Error, InputError
from hdcalgebra.files import read_text

MOST_BYTES = 50_000_000
MOST_CELL_CHARACTERS = 200_000
_NOT_RUN = object()
_UNPARSABLE = (SyntaxError, ValueError, TypeError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Grades:
    """Feedback by student and exercise, and the reason for each notebook that was not read."""

    exercises: tuple[str, ...]
    students: Mapping[str, Mapping[str, Feedback]]
    unread: tuple[str, ...]

    def tally(self, student: str) -> Counter[str]:
        """How many of a student's answers have each status."""
        return Counter(feedback.status for feedback in self.students[student].values())

    def to_csv(self) -> str:
        """One row for each student, and one column for each exercise."""
        text = io.StringIO()
        rows: list[list[Any]] = [["student", *self.exercises, "correct", "unknown", "exercises"]]
        for student, marks in self.students.items():
            # A spreadsheet would run a name that starts like a formula.
            name = "'" * student.startswith(tuple("=+-@\t\r")) + student
            tally, statuses = self.tally(student), (marks[e].status for e in self.exercises)
            rows.append([name, *statuses, tally["correct"], tally["unknown"], len(marks)])
        csv.writer(text, lineterminator="\n").writerows(rows)
        return text.getvalue()

    def to_json(self) -> dict[str, Any]:
        students = {
            student: {
                name: {"status": mark.status, "answer": mark.answer, "feedback": repr(mark)}
                for name, mark in marks.items()
            }
            for student, marks in self.students.items()
        }
        return {"students": students, "unread": list(self.unread)}


def section_of(exercise: str) -> str:
    """The part of an exercise's name before its last dot: the lesson."""
    return exercise.rpartition(".")[0]


def grade(folder: str | os.PathLike[str], sheet: Sheet) -> Grades:
    """Grade a folder that has one notebook, or one subfolder of notebooks, for each student.

    It covers every lesson that any of the notebooks has an exercise from.
    """
    answers: dict[str, dict[str, Any]] = {}
    unread = []
    for student, path in _submissions(Path(folder)):
        given = answers.setdefault(student, {})
        try:
            for name, answer in _answers(path):
                if name in sheet.exercises and not (name in given and is_blank(answer)):
                    given[name] = answer
        except Error as error:
            unread.append(str(error))
    sections = {section_of(name) for given in answers.values() for name in given}
    if not sections:
        advice = " ".join(unread[:3]) or "For exercises of your own, name their sheet."
        raise InputError(f"No notebook in {folder} has one of the exercises. {advice}")
    order = list(dict.fromkeys(map(section_of, sheet.exercises)))
    covered = (name for name in sheet.exercises if section_of(name) in sections)
    exercises = tuple(sorted(covered, key=lambda name: order.index(section_of(name))))
    seen: dict[tuple[str, str], Feedback] = {}

    def mark(name: str, answer: Any) -> Feedback:
        if answer is _NOT_RUN:
            return Feedback("unknown", "The answer is computed, and its output was not saved.")
        if (key := (name, repr(answer))) not in seen:
            seen[key] = sheet.check(name, answer)
        return seen[key]

    students = {
        student: {name: mark(name, given.get(name)) for name in exercises}
        for student, given in answers.items()
    }
    return Grades(exercises, students, tuple(unread))


def _submissions(folder: Path) -> list[tuple[str, Path]]:
    if folder.is_file():
        return [(folder.stem, folder)]
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    found = sorted(path.relative_to(folder) for path in folder.rglob("*.[iI][pP][yY][nN][bB]"))
    visible = [path for path in found if not any(part[0] == "." for part in path.parts)]
    if not visible:
        raise InputError(f"{folder} holds no .ipynb file.")
    # Notebooks that are named after the lessons are one student's own folder.
    owners = {lesson.filename: folder.resolve().name for lesson in course_lessons()}
    return [
        (p.parts[0] if p.parts[1:] else owners.get(p.name, p.stem), folder / p) for p in visible
    ]


def _answers(path: Path) -> list[tuple[str, Any]]:
    text = read_text(path, MOST_BYTES)
    try:
        cells = [cell for cell in json.loads(text)["cells"] if cell["cell_type"] == "code"]
        return [found for cell in cells for found in _cell_answers(cell)]
    except (*_UNPARSABLE, KeyError, AttributeError):
        raise InputError(f"{path} is not a Jupyter notebook.") from None


def _cell_answers(cell: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """An answer that is written out in the cell, and otherwise the one that its output recorded."""
    records = (output.get("metadata", {}).get(RECORD_KEY) for output in cell.get("outputs", ()))
    recorded = {
        record["exercise"]: record["answer"]
        for record in records
        if record and record["version"] == RECORD_VERSION
    }
    yield from recorded.items()
    calls, code = [], "".join(cell["source"])
    if "check" in code and len(code) <= MOST_CELL_CHARACTERS:
        lines = (line for line in code.split("\n") if not line.startswith(("%", "!")))
        with suppress(*_UNPARSABLE), warnings.catch_warnings(action="ignore"):
            calls = check_calls(ast.parse("\n".join(lines)))
    for call in calls:
        name = ast.literal_eval(call.args[0])
        written = [*call.args[1:], *(keyword.value for keyword in call.keywords)]
        try:
            yield name, ast.literal_eval(written[0]) if written else None
        except _UNPARSABLE:
            is_template = isinstance(written[0], ast.Lambda) and "..." in ast.unparse(written[0])
            yield name, recorded.get(name, None if is_template else _NOT_RUN)
