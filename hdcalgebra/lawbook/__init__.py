"""Law files: claims, with the models in which each is expected to hold or fail."""

from hdcalgebra.lawbook.law import Law
from hdcalgebra.lawbook.pairing import Case, cases
from hdcalgebra.lawbook.reader import FORMAT_VERSION, read_laws

__all__ = ["FORMAT_VERSION", "Case", "Law", "cases", "read_laws"]
