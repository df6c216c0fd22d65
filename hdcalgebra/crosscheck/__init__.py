"""Decides laws, and checks each verdict on generated JAX code."""

from hdcalgebra.crosscheck.evidence import Evidence
from hdcalgebra.crosscheck.report import Cell, CheckReport
from hdcalgebra.crosscheck.run import check, check_cases

__all__ = ["Cell", "CheckReport", "Evidence", "check", "check_cases"]
