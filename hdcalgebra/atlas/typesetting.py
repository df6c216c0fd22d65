"""Markdown and LaTeX as HTML and MathML, which a browser shows with no script or download."""

import html
from functools import lru_cache
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

MOST_TYPESET = 4_000  # characters of LaTeX; a longer formula is shown as text


@lru_cache(maxsize=4096)
def mathml(latex: str, block: bool = False) -> Markup:
    """A formula as MathML."""
    if len(latex) > MOST_TYPESET or latex.count("{") > MOST_TYPESET // 20:
        return Markup("<code>{}</code>").format(latex)
    source = latex.replace("{aligned}", "{split}")
    root = convert_to_element(source, display="block" if block else "inline")
    # The converter's own serialiser would unescape text, and so let a name become markup.
    for element in root.iter():
        element.text = element.text and html.unescape(element.text)
    del root.attrib["xmlns"]
    return Markup(ElementTree.tostring(root, encoding="unicode", method="html"))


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
