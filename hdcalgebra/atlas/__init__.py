"""The atlas: a static site of laws by models, with their proofs and the derived formulas."""

from hdcalgebra.atlas.site import write_atlas

__all__ = ["write_atlas"]
