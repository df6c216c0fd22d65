"""Runs the script of a finding."""

import contextlib
import io
import re
import warnings


def _error(script):
    assert not re.search(r"(import|from) hdcalgebra", script)
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        try:
            exec(script, {})
        except (Exception, SystemExit) as error:
            return error
    return None


def reproduces(finding):
    """Whether the script, without hdcalgebra, fails as the finding says."""
    error = _error(finding.script)
    if str(finding.expected) == "no exception":
        return f"{type(error).__name__}: {error}" == finding.actual
    return isinstance(error, AssertionError)


def ends_in_error(script):
    """Whether the script fails its assertion or, if its heading says so, raises."""
    error = _error(script)
    raises = script.splitlines()[0].endswith("raises an exception.")
    return bool(error) if raises else isinstance(error, AssertionError)
