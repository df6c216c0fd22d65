"""The generated rules are fresh, and each is the formula that a law of the catalogue states."""

import ast
import subprocess
import sys

import numpy as np
import pytest

import hdcalgebra as hdc
from hdcalgebra.codegen import learning, regenerate
from hdcalgebra.files import shipped
from hdcalgebra.lawbook import read_laws
from hdcalgebra.learn import _rules
from hdcalgebra.reference import evaluate

LAWS = {law.name: law for law in read_laws(shipped("laws") / "learning.toml")}
KERNELS = {
    "pooled_mean": lambda mean, s, batch: _rules.pool(mean, 0, batch, 0, s)[0],
    "pooled_variance": lambda s, v, w, a, b: _rules.pool(a, v, b, w, s)[1],
    "conjugate_mean": lambda mean, n, v, noise, batch: _rules.conjugate_update(
        mean, v, batch, n, noise
    )[0],
    "conjugate_variance": lambda n, v, noise: _rules.conjugate_update(0, v, 0, n, noise)[1],
    "centroid_variance": lambda n, v, p: _rules.centroid_variance(v, n, p),
    "step_reaches_margin": lambda lead, margin, q: (
        lead + 2 * _rules.margin_step(lead, margin, q) * q
    ),
}


def test_the_committed_rules_are_fresh():
    for name, source in learning.modules().items():
        committed = (regenerate.PACKAGE / name).read_text()
        assert ast.dump(ast.parse(committed)) == ast.dump(ast.parse(source))


@pytest.mark.parametrize("name", KERNELS)
def test_a_kernel_computes_both_sides_of_its_law(name):
    problem, rng = LAWS[name].problem(hdc.get_model("MAP")), np.random.default_rng(0)
    values = {
        variable: rng.uniform(0.1, 2, () if kind == "scalar" else 3)
        for variable, kind in problem.kinds.items()
    }
    for side in problem.sides:
        np.testing.assert_allclose(KERNELS[name](**values), evaluate(side, problem, values, 3))


def test_importing_the_learners_loads_no_sympy():
    script = "import sys, hdcalgebra.learn; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
