"""The atlas as files, and in headless Chromium."""

import base64
import json
import re
import shutil
from importlib.util import find_spec
from urllib.parse import unquote

import pytest
from click.testing import CliRunner

import hdcalgebra as hdc
from hdcalgebra.atlas import write_atlas
from hdcalgebra.atlas.typesetting import mathml, rendered
from hdcalgebra.cli import main
from hdcalgebra.lawbook import cases, read_laws
from tests.extras import require

MARKUP = """</script><img src=x onerror="document.title='run'"> [a](b) $x$ {{ 7 * 7 }}"""
OWN_LAWS = f"""
title = {json.dumps(MARKUP)}

["../up <b>"]
claim = "x * y == y * x"
about = {json.dumps(MARKUP)}
holds = ["MAP", "VTB"]

["../UP <b>"]
claim = "my_name * é == é * my_name"
holds = ["HRR"]
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return write_atlas(tmp_path_factory.mktemp("the atlas"))


@pytest.fixture
def own_laws(tmp_path):
    (tmp_path / "mine.toml").write_text(OWN_LAWS, encoding="utf-8")
    return tmp_path / "mine.toml"


@pytest.fixture(scope="module")
def browser():
    require(find_spec("playwright"), "playwright")
    require(chromium := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """An offline page, which must raise no error and ask for nothing but local files."""
    with browser.new_context(offline=True) as context:
        page, trouble = context.new_page(), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("requestfailed", lambda request: trouble.append(request.url))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))
        yield page
    assert trouble == []


def test_every_law_has_a_cell_for_each_model_which_leads_to_its_verdict(index):
    links = re.findall(r'<a class="(proved|refuted|unknown)" href="(.+?)#(.+?)"', index.read_text())
    expected = sorted((case.expected, case.model.name) for case in cases(read_laws()))
    assert sorted((status, unquote(model)) for status, _, model in links) == expected
    for status, name, model in links:
        assert f"<h2>{unquote(model)}: {status}</h2>" in (index.parent / name).read_text()


def test_all_the_mathematics_is_typeset(index):
    for path in index.parent.rglob("*.html"):
        prose = re.sub(r"<code.*?</code>", "", path.read_text(), flags=re.S)
        assert not re.search(r"\$|\\[a-z]+|<mi>&amp;", prose), path


def test_a_certificate_from_the_atlas_verifies(index, tmp_path):
    text = (index.parent / "pages" / "law-bind_associates.html").read_text()
    saved = tmp_path / "certificate.json"
    saved.write_bytes(base64.b64decode(re.findall(r'base64,(.+?)"', text)[0]))
    assert "x * y" in json.dumps(json.loads(saved.read_text()))
    assert hdc.verify(saved)


def test_text_in_formulas_and_markdown_stays_text():
    assert "<b>" not in mathml(r"\text{<b>} a < b")
    assert not re.search("<img|<a |<script", rendered(MARKUP + " ![a](b) <http://a.invalid>"))


def test_a_long_formula_can_break_after_its_outermost_operators():
    pieces = mathml(r"-a + \left(b - c\right) = -e").split("<wbr>")
    assert [re.sub("<.*?>", "", piece) for piece in pieces] == ["−a+", "(b−c)=", "−e"]


def test_a_new_atlas_replaces_only_an_old_one(tmp_path, own_laws):
    site = tmp_path / "site"
    write_atlas(site, own_laws)
    assert {path.name for path in tmp_path.iterdir()} == {"site", "mine.toml"}
    assert len(list(site.glob("pages/law-*"))) == 2
    (site / "pages" / "notes.html").write_text("mine")
    own_laws.write_text('[only]\nclaim = "x == x"\nholds = ["MAP"]')
    assert CliRunner().invoke(main, ["atlas", str(site), str(own_laws)]).exit_code == 0
    assert [path.name for path in site.glob("pages/law-*")] == ["law-only.html"]
    assert (site / "pages" / "notes.html").read_text() == "mine"

    (site / "index.html").write_text("my home page")
    result = CliRunner().invoke(main, ["atlas", str(site), str(own_laws)])
    assert (result.exit_code, (site / "index.html").read_text()) == (2, "my home page")


def test_a_cell_opens_its_counterexample_and_another_its_proof(page, index):
    page.goto(index.as_uri())
    cell = page.get_by_label("bind commutes in VTB: refuted", exact=True)
    assert cell.inner_text() == "✗"
    cell.click()
    assert page.locator("article:visible h2").all_inner_texts() == ["VTB: refuted"]
    page.get_by_label("HRR: proved", exact=True).click()
    assert page.locator("article:visible h2").all_inner_texts() == ["HRR: proved"]
    assert page.locator("article:visible math").first.bounding_box()["width"] > 20


def test_search_finds_words_pieces_of_claims_and_cells(page, index):
    page.goto(index.as_uri())

    def found(text):
        page.get_by_label("Search").fill(text)
        return page.locator("tbody tr:not([hidden])").evaluate_all(
            "rows => rows.map(row => row.dataset.text)"
        )

    assert all("unitary" in row.lower() for row in found("UNITARY") or [""])
    assert any("bind commutes" in row for row in found("x*y == y * x"))
    refuted = [c for c in cases(read_laws()) if (c.model.name, c.expected) == ("BSC", "refuted")]
    assert len(found("bsc refuted")) == len(refuted)
    assert found("no such law as this") == []
    assert page.locator("output").inner_text() == "Nothing matches"
    assert page.locator("section:visible").count() == 0


def test_the_keyboard_alone_reaches_a_proof_and_comes_back(page, index):
    page.goto(index.as_uri())
    page.keyboard.press("/")
    page.keyboard.type("equivariance")
    for key in ("Enter", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.wait_for_url("**/law-single_argument_equivariance.html#HRR")
    page.go_back()
    page.wait_for_selector("tbody tr[hidden]", state="attached")
    assert page.get_by_label("Search").input_value() == "equivariance"


def test_nothing_spills_over_on_a_phone(page, index):
    page.set_viewport_size({"width": 360, "height": 740})
    longest = sorted(index.parent.glob("pages/*"), key=lambda path: path.stat().st_size)[-3:]
    for path in (*longest, index.parent / "pages" / "formula-12.html", index):
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    box = page.get_by_label("bind commutes in TVTB: refuted", exact=True).bounding_box()
    assert min(box["width"], box["height"]) >= 36


def test_a_law_files_text_stays_text_and_a_surprise_is_marked(page, tmp_path, own_laws):
    page.goto(write_atlas(tmp_path / "site", own_laws).as_uri())
    assert page.locator("h2").first.inner_text().strip() == MARKUP
    page.get_by_text("✗!").click()
    assert MARKUP in page.locator("header").inner_text()
    assert "expected proved" in page.locator("article:visible").inner_text()
    assert page.locator("img, script").count() == 0
