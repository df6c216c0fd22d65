"""Runs the lessons in Jupyter and saves them, solved: python -m notebooks.build [NUMBER...]"""

import sys
import tempfile
from pathlib import Path

import nbclient
import nbformat

from hdcalgebra.course.lessons import Lesson, course_lessons
from hdcalgebra.files import write_atomically

WIDGET = "application/vnd.jupyter.widget-view+json"
SECONDS_FOR_A_CELL = 300


def run(notebook: dict, folder: Path) -> nbformat.NotebookNode:
    """The notebook after a fresh kernel has run it in a folder. An error in a cell is raised."""
    client = nbclient.NotebookClient(
        nbformat.from_dict(notebook),
        timeout=SECONDS_FOR_A_CELL,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
    )
    return client.execute(cwd=folder)


def solved(lesson: Lesson) -> nbformat.NotebookNode:
    """A lesson with its outputs. A slider needs a kernel, so only its picture is kept."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = run(lesson.notebook(solved=True), Path(folder))
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(WIDGET, None)
    return notebook


if __name__ == "__main__":
    for number, lesson in enumerate(course_lessons(), 1):
        if not sys.argv[1:] or str(number) in sys.argv[1:]:
            text = nbformat.writes(solved(lesson)) + "\n"
            write_atomically(Path(__file__).with_name(lesson.filename), text)
            print(lesson.filename)
