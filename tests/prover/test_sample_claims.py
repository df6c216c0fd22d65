"""The verdicts in cases/claims.toml were found by brute force, apart from this prover."""

import json
import tomllib
from pathlib import Path

import pytest

import hdcalgebra as hdc
from tests.soundness.judge import BruteForce
from tests.soundness.random_claims import Claim

CASES = tomllib.loads((Path(__file__).parents[1] / "cases/claims.toml").read_text())["case"]


def test_there_are_317_verdicts():
    assert sum(len(case.get("holds", [])) + len(case.get("fails", {})) for case in CASES) == 317


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["claim"])
def test_each_verdict_is_right(case):
    claim, let = case["claim"], case.get("let", {})
    for model in case.get("holds", []):
        verdict = hdc.prove(claim, model, let)
        assert verdict.status == "proved", model
        assert verdict.assumptions and 0 < len(verdict.steps) <= 16
        assert hdc.verify(json.loads(json.dumps(verdict.certificate)), model, claim=claim, let=let)
    for model, smallest in case.get("fails", {}).items():
        verdict = hdc.prove(claim, model, let)
        assert verdict.status == "refuted" and not verdict, model
        assert verdict.counterexample["d"] <= smallest
        judge = BruteForce(Claim(claim, model, let))
        assert judge.fault_in(verdict.counterexample, (verdict.left, verdict.right)) is None
