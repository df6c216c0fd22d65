"""Tests that need an optional extra skip without it, unless CI demands that they run."""

import os

import pytest


def require(found: object, what: str) -> None:
    if not found:
        demanded = os.environ.get("HDCALGEBRA_REQUIRE_EXTRAS") == "1"
        (pytest.fail if demanded else pytest.skip)(f"{what} is not installed")
