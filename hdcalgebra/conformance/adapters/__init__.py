"""Thin adapters for real libraries. They name functions and conventions, and hold no checks."""

import re
from importlib import import_module, metadata

from hdcalgebra.conformance.implementation import Implementation, MomentFunction
from hdcalgebra.errors import InputError, suggestion

# The name of each library, which is also that of its extra, and of its distribution.
LIBRARIES = {
    "torchhd": "torch-hd",
    "bayes-hdc": "bayes-hdc",
    "vsax": "vsax",
    "holovec": "holovec",
    "nengo-spa": "nengo-spa",
    "hdlib": "hdlib",
}


def library_name(text: str) -> str:
    """A library's name, however it was spelled."""
    for name in LIBRARIES:
        if re.sub(r"[\W_]", "", text).lower() == name.replace("-", ""):
            return name
    raise InputError(
        f"Unknown library {text[:80]!r}.{suggestion(text, LIBRARIES)} There are adapters for "
        f"{', '.join(LIBRARIES)}; name your own implementation as package.module:object."
    )


def library(text: str) -> list[Implementation | MomentFunction]:
    """Everything that a library offers to audit."""
    name = library_name(text)
    try:
        adapter = import_module(f"{__name__}.{name.replace('-', '_')}")
    except ImportError as error:
        raise InputError(
            f"Cannot import {name}: {error}. Install it with: pip install {LIBRARIES[name]} "
            f"(the extra hdcalgebra[{name}] does the same)."
        ) from None
    return list(adapter.offered())


def library_of(subject: str) -> str:
    """The library whose adapter gave something this name, if one did."""
    first, _, rest = subject.partition(" ")
    return first if rest and first in LIBRARIES else ""


def version(name: str) -> str:
    return metadata.version(LIBRARIES[name])
