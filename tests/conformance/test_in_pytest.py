"""Audits and law files in another project's test suite."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hdcalgebra as hdc
from tests.conformance.correct import textbook

SUITE = """
import numpy as np
import hdcalgebra as hdc

mine = hdc.Implementation(
    "MAP",
    random=lambda seed, d: np.random.default_rng(seed).choice([-1.0, 1.0], d),
    bind=np.multiply,
    permute=lambda x, k: np.roll(x, abs(k)),
    similarity=lambda x, y: x @ y / len(x) + 1,
)
test_mine = hdc.audit_tests(mine, deviations="deviations.toml")
"""
DEVIATIONS = """\ufeffversion = 1\r
[MAP]\r
definition.permute = "Negative shifts are not offered."\r
"law.bind_commutes" = "This was fixed."\r
"""
LAWS = """
[commutes]
claim = "x * y == y * x"
holds = ["MAP", "VTB", "MINE"]
fails = ["TVTB"]
"""
MODEL = """
import hdcalgebra as hdc
MAP = hdc.get_model("MAP")
MINE = hdc.Model("MINE", hdc.Normal(), MAP.bind, MAP.inverse, MAP.one)
"""


def outcomes(folder, *options):
    """The outcome of each test in a run of pytest that loads no other plugin."""
    environment = os.environ | {
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "PYTHONPATH": str(Path(hdc.__file__).parents[1]),
    }
    plugins = ("-p", "xdist.plugin", "-p", "hdcalgebra.pytest_plugin")
    command = [sys.executable, "-m", "pytest", "-q", "-rA", *plugins, *options]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    found = re.findall(r"^(PASSED|FAILED|XFAIL) \S+::(\S+)", done.stdout, re.M)
    return {name: outcome for outcome, name in found}, done.stdout


def test_audit_with_deviations_under_xdist(tmp_path):
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite" / "test_mine.py").write_text(SUITE)
    (tmp_path / "suite" / "deviations.toml").write_text(DEVIATIONS, encoding="utf-8")
    found, output = outcomes(tmp_path, "-n", "2")
    assert found["test_mine[MAP-law.bind_associates]"] == "PASSED"
    assert found["test_mine[MAP-definition.permute]"] == "XFAIL"
    assert found["test_mine[MAP-law.shift_undone]"] == "XFAIL"  # by the listed cause
    assert found["test_mine[MAP-definition.similarity]"] == "FAILED"
    assert found["test_mine[MAP-law.bind_commutes]"] == "FAILED"
    assert "law.bind_commutes passes. Remove it from deviations.toml." in output
    assert "assert holds" in output


def test_law_files_are_collected(tmp_path):
    (tmp_path / "binding.laws.toml").write_text(LAWS)
    (tmp_path / "settings.toml").write_text("not a law file")
    (tmp_path / "my_model.py").write_text(MODEL)
    found, output = outcomes(tmp_path, "-o", "law_models=my_model:MINE")
    passed = {f"commutes[{model}]": "PASSED" for model in ("MAP", "TVTB", "MINE")}
    assert found == passed | {"commutes[VTB]": "FAILED"}, output
    assert "binding.laws.toml:2" in output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[MAP", "Not valid TOML"),
        ("version = 2", "version = 1"),
        ('"law.bind_commutes" = "why"', "Start a table"),
        ('["*"]\n"law.bind_comutes" = "why"', "Did you mean 'law.bind_commutes'"),
        ('["*"]\n"law.*" = true', "its reason"),
    ],
)
def test_bad_deviations(tmp_path, text, message):
    (tmp_path / "known.toml").write_text(text)
    with pytest.raises(hdc.InputError, match=message):
        hdc.audit_tests(textbook("MAP"), deviations=tmp_path / "known.toml")
