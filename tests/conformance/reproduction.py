"""Runs the script of a finding."""

import contextlib
import io
import re
import warnings


def reproduces(finding):
    """Whether the script, without hdcalgebra, fails as the finding says."""
    assert not re.search(r"(import|from) hdcalgebra", finding.script)
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        try:
            exec(finding.script, {})
        except (Exception, SystemExit) as error:
            if str(finding.expected) == "no exception":
                return f"{type(error).__name__}: {error}" == finding.actual
            return isinstance(error, AssertionError)
    return False
