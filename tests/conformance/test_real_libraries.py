"""The general checks find the known faults of real libraries, and pass their sound models.

A missing library is skipped, unless HDCALGEBRA_REQUIRE_EXTRAS=1.
"""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import hdcalgebra as hdc
from hdcalgebra.conformance.adapters import LIBRARIES, library, version
from hdcalgebra.conformance.page import results_page
from tests.conformance.correct import convolve, cosine, involution
from tests.conformance.reproduction import ends_in_error, reproduces
from tests.extras import require

PAGE = Path(__file__).parents[2] / "docs" / "libraries.md"


@cache
def offered(name):
    require(find_spec(name.replace("-", "_")), name)
    return {audited.name: audited for audited in library(name)}


def audit(subject, **options):
    return hdc.audit(offered(subject.split()[0])[subject], **options)


@pytest.mark.parametrize(
    ("subject", "check"),
    [
        ("torchhd HRR float32", "fold.multibind"),
        ("torchhd MAP int8", "similarity.itself"),
        ("torchhd VTB float32", "retrieve.table_1"),
        ("vsax binary bipolar=False", "law.self_inverse"),
        ("vsax FHRR", "power.exponents_add"),
        ("holovec BSDC backend=numpy", "bundle.one"),
        ("holovec MAP backend=numpy", "bundle.members_2"),
        ("hdlib binary", "documented.1"),
        ("nengo-spa TVTB", "documented.2"),
        ("bayes-hdc kl_dirichlet", "moment.large_and_close"),
        ("bayes-hdc bundle_gaussian.var", "moment.variance_1_over_d"),
    ],
)
def test_known_fault(subject, check):
    (finding,) = audit(subject, only=check).findings
    assert reproduces(finding)
    assert f"| {subject} |" in PAGE.read_text()


def test_bundled_variance_is_twice_the_sampled_one():
    (finding,) = audit("bayes-hdc bundle_gaussian.var").findings
    assert 1.6 < finding.actual.mean() / finding.expected.mean() < 2.5


@pytest.mark.parametrize(
    "subject",
    [
        "torchhd BSC bool",
        "torchhd FHRR complex64",
        "torchhd MCR int64",
        "holovec HRR backend=numpy",
        "nengo-spa HRR",
        "hdlib bipolar",
        "bayes-hdc BSC",
        "bayes-hdc bind_gaussian.var",
    ],
)
def test_sound_model_has_the_row_that_the_manual_shows(subject):
    report, name = audit(subject), subject.split()[0]
    assert report.ok, report
    binding = report.bindings.get(subject, "")
    row = rf"\| {re.escape(subject)} \| {re.escape(binding)} \| \d+ passed[^|f]*\|  \|"
    assert re.search(row, results_page(report))
    assert re.search(row, PAGE.read_text())
    assert f"## {name} {version(name)}\n" in PAGE.read_text()


@pytest.mark.parametrize(
    ("subject", "binding"),
    [
        ("torchhd VTB float32", "VTB"),
        ("bayes-hdc VTB", "TVTB, up to a positive factor"),
        ("holovec VTB backend=numpy", "none of the known models"),
        ("vsax FHRR", "HRR, on complex entries"),
    ],
)
def test_what_a_binding_really_is(subject, binding):
    assert hdc.identify(offered(subject.split()[0])[subject]) == binding


@pytest.mark.parametrize("name", LIBRARIES)
def test_the_manual_lists_everything_on_offer(name):
    page = PAGE.read_text()
    assert [subject for subject in offered(name) if f"| {subject} |" not in page] == []


@pytest.mark.parametrize("name", LIBRARIES)
def test_each_script_in_the_manual_still_fails(name):
    offered(name)
    scripts = re.findall(rf"```py\n(# {name} .*?)```", PAGE.read_text(), re.S)
    assert scripts
    assert [script.splitlines()[0] for script in scripts if not ends_in_error(script)] == []


def test_plain_torch_tensors_and_functions_of_lists():
    offered("torchhd")
    import torch

    def on_torch(function):
        return lambda *xs: torch.from_numpy(np.array(function(*(x.numpy() for x in xs))))

    plain = hdc.Implementation(
        "HRR",
        random=lambda seed, d: torch.randn(d, generator=torch.manual_seed(seed)) / d**0.5,
        bind=on_torch(convolve),
        inverse=on_torch(involution),
        bundle=lambda vectors: torch.stack(vectors).sum(0),
        permute=torch.roll,
        similarity=on_torch(cosine),
    )
    assert hdc.audit(plain).ok
    assert hdc.symmetries(plain.bind, plain.random(0, 12), plain.random(1, 12)).diagonal == 2
