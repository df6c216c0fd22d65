"""Writes the atlas as files."""

import base64
import os
from collections import Counter
from collections.abc import Callable, Iterable
from importlib.resources import files
from pathlib import Path

import jinja2

from hdcalgebra.atlas.entries import formula_topic, law_topics
from hdcalgebra.atlas.typesetting import mathml, rendered
from hdcalgebra.crosscheck import check_cases
from hdcalgebra.errors import InputError
from hdcalgebra.files import write_atomically
from hdcalgebra.lawbook import cases, read_laws
from hdcalgebra.lawbook.pairing import Models
from hdcalgebra.lawbook.reader import PathLike
from hdcalgebra.models import BUILT_IN

MARK = "Written by hdcalgebra atlas"  # near the top of each file, so that it may be replaced


def write_atlas(
    folder: PathLike,
    paths: PathLike | Iterable[PathLike] = (),
    models: Models = (),
    progress: Callable[[str, int, int], object] | None = None,
) -> Path:
    """Decide the laws, write the site, and return the path of its index.html.

    It replaces or removes only files that an earlier atlas wrote.
    """
    root, found = Path(folder), cases(read_laws(paths), models)
    _refuse_foreign([root / "index.html"])
    cells = check_cases(found, symbolic=True, progress=progress).cells
    in_use = list(dict.fromkeys(cell.model for cell in cells))
    laws = law_topics(cells)
    formulas = formula_topic(in_use if models else [m for m in BUILT_IN if m in in_use] or in_use)

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals["mark"] = MARK
    templates.filters |= {"mathml": mathml, "rendered": rendered}
    pages: dict[str, tuple[str, dict[str, object]]] = {
        f"pages/{entry.page}": ("entry.html", {"entry": entry, "topic": topic})
        for topic in (*laws, formulas)
        for entry in topic.entries
    }
    font = base64.b64encode((files(__package__) / "templates" / "math.woff").read_bytes()).decode()
    most_models = max(len(topic.models) for topic in (*laws, formulas))
    pages["atlas.css"] = "atlas.css", {"font": font, "most_models": most_models}
    pages["atlas.js"] = "atlas.js", {}
    tally = Counter(cell.verdict.status for cell in cells)
    pages["index.html"] = "index.html", {"laws": laws, "formulas": formulas, "tally": tally}

    targets = {root / name for name in pages}
    _refuse_foreign(targets)
    for name, (template, context) in pages.items():
        write_atomically(root / name, templates.get_template(template).render(context))
    for stale in filter(_is_ours, set(root.glob("pages/*.html")) - targets):
        stale.unlink()
    return root / "index.html"


def _is_ours(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return MARK.encode() in file.read(100)
    except OSError:
        return False


def _refuse_foreign(targets: Iterable[Path]) -> None:
    for path in sorted(targets):
        if os.path.lexists(path) and not _is_ours(path):
            raise InputError(
                f"{path} exists, and an atlas did not write it. Choose another folder."
            )
