"""`hdcalgebra grade`, on folders such as a lecturer receives."""

import csv
import json

import pytest
from click.testing import CliRunner

import hdcalgebra as hdc
from hdcalgebra.cli import main
from hdcalgebra.course import COURSE, check, grade


def cell(source, feedback=None):
    outputs = []
    if feedback is not None:
        data, metadata = feedback._repr_mimebundle_()
        outputs = [{"output_type": "execute_result", "data": data, "metadata": metadata}]
    return {"cell_type": "code", "source": source.splitlines(keepends=True), "outputs": outputs}


def save(path, *cells):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps({"cells": cells}))


def statuses(folder, student):
    return {name: mark.status for name, mark in grade(folder, COURSE).students[student].items()}


def test_the_table_has_a_row_for_each_file_or_subfolder(tmp_path):
    save(tmp_path / "first.ipynb", cell('check("1.1", "d")'), cell('check("1.2", "d")'))
    save(tmp_path / "second" / "a.ipynb", cell('check("1.3", 2500)'))
    save(tmp_path / "second" / "b.ipynb", cell('check("2.2", answer="w * x")'))
    save(tmp_path / ".ipynb_checkpoints" / "first.ipynb", cell('check("3.1", "d")'))
    lines = CliRunner().invoke(main, ["grade", str(tmp_path)]).output.splitlines()
    assert [line.split() for line in lines[:4]] == [
        ["student", "1", "2", "correct"],
        ["first", "✓✗○○○", "○○○○○", "1/10"],
        ["second", "○○✓○○", "○✓○○○", "2/10"],
        [],
    ]


def test_a_saved_verdict_is_not_trusted_and_no_code_is_run(tmp_path):
    forged = cell('check("1.1", answer)', check("1.1", "d**2"))
    forged["outputs"][0]["data"] = {"text/plain": "✓ Correct."}
    stale = cell('check("1.2", "d")', check("1.2", "1 / d"))
    touched = tmp_path / "touched"
    save(tmp_path / "s.ipynb", forged, stale, cell(f'check("1.3", open({str(touched)!r}, "w"))'))
    assert list(statuses(tmp_path, "s").values())[:3] == ["wrong", "wrong", "unknown"]
    assert not touched.exists()


def test_a_computed_answer_is_read_from_the_saved_output(tmp_path):
    encoder = check("5.7", lambda key, inner: key * hdc.permute(inner))
    values = check("5.1", {"x": [1, 1], "y": [1, -1]})
    save(tmp_path / "s.ipynb", cell('check("5.7", f)', encoder), cell("%time go()", values))
    marks = statuses(tmp_path, "s")
    assert (marks["5.1"], marks["5.7"]) == ("correct", "correct")


def test_the_last_attempt_counts_unless_it_is_blank(tmp_path):
    attempts = ['check("1.1", "1")', 'check("1.1", "d")', 'check("1.1", ...)']
    save(tmp_path / "s.ipynb", *map(cell, attempts))
    assert statuses(tmp_path, "s")["1.1"] == "correct"


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"cells": [1]}', b'{"cells": 1}', b"\xff\xfe", b"[" * 100_000]
)
def test_a_broken_notebook_is_reported_and_the_rest_are_graded(tmp_path, content):
    save(tmp_path / "good.ipynb", cell('check("1.1", "d")'))
    (tmp_path / "broken.ipynb").write_bytes(content)
    result = CliRunner().invoke(main, ["grade", str(tmp_path), "--json"])
    assert "broken.ipynb" in result.stderr
    assert json.loads(result.stdout)["students"]["good"]["1.1"]["status"] == "correct"


def test_a_lecturers_own_sheet_is_graded_into_csv(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "week_one.py").write_text(
        "from hdcalgebra.course import Formula, Sheet\n"
        "sheet = Sheet({'noise': Formula('Var(dot(x, y))', model='HRR')})\n"
    )
    save(tmp_path / "=1+1, é.ipynb", cell('sheet.check("noise", "1 / d")'))
    result = CliRunner().invoke(main, ["grade", str(tmp_path), "--sheet=week_one:sheet", "--csv"])
    assert list(csv.reader(result.output.splitlines())) == [
        ["student", "noise", "correct", "unknown", "exercises"],
        ["'=1+1, é", "correct", "1", "0", "1"],
    ]


def test_nothing_to_grade_is_a_clear_error(tmp_path):
    save(tmp_path / "other" / "s.ipynb", cell("1 + 1"))
    (tmp_path / "empty").mkdir()
    for arguments in (["missing"], ["empty"], ["other"], ["other", "--sheet", "json:loads"]):
        result = CliRunner().invoke(main, ["grade", str(tmp_path / arguments[0]), *arguments[1:]])
        assert (result.exit_code, result.output[:6]) == (2, "error:")
