"""Markdown and LaTeX as HTML and MathML, which a browser shows with no script or download."""

import html
from collections.abc import Iterator
from functools import lru_cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

MOST_TYPESET = 4_000  # characters of LaTeX; a longer formula is shown as text
_TALL = {"mfrac", "mtable", "munder", "munderover"}
_BREAKS = {"=", "+", "−"}


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool = False) -> Markup:
    """A formula as MathML."""
    if len(latex) > MOST_TYPESET or latex.count("{") > MOST_TYPESET // 20:
        return Markup("<code>{}</code>").format(latex)
    source = latex.replace("{aligned}", "{split}")
    source = source.replace(r"\sum_", r"\sum\limits_") if block else source
    (row,) = convert_to_element(source, display="block" if block else "inline")
    for element in row.iter():
        # The converter's own serialiser would unescape text, and so let a name become markup.
        element.text = element.text and html.unescape(element.text)
        # A bracket that may stretch is as wide as its largest size.
        fences = element.findall("mo[@fence]")
        if fences and not any(part.tag in _TALL for part in element.iter()):
            for fence in fences:
                fence.set("stretchy", "false")
    return Markup("<wbr>".join(_pieces(row, block)))


def _pieces(row: ElementTree.Element, block: bool) -> Iterator[str]:
    """A formula cut after its outermost operators, since MathML breaks no lines itself."""
    pieces = [ElementTree.Element("math")]
    for place, element in enumerate(row):
        pieces[-1].append(element)
        if place and row[place - 1].tag != "mo" and element.text in _BREAKS:
            element.set("form", "infix")
            pieces.append(ElementTree.Element("math"))
    for piece in pieces:
        piece.set("displaystyle", str(block).lower())
        yield ElementTree.tostring(piece, encoding="unicode", method="html")


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .disable(["link", "image", "autolink", "reference"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        double_inline=True,
        renderer=lambda latex, options: mathml(latex, options["display_mode"]),
    )
)


def rendered(markdown: str) -> Markup:
    """Markdown as HTML. Raw HTML, links and images stay text."""
    return Markup(_MARKDOWN.render(markdown))
