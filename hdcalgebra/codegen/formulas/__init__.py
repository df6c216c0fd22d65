"""Lowering SymPy formulas to readable JAX, and the kernels of derived quantities."""

from hdcalgebra.codegen.formulas.lowering import IMPORTS, definitions, lower, source_of
from hdcalgebra.codegen.formulas.nodes import Code, Routine, Scalar, Total, Where, named, plain
from hdcalgebra.codegen.formulas.quantities import compile_quantity

__all__ = [
    "IMPORTS",
    "Code",
    "Routine",
    "Scalar",
    "Total",
    "Where",
    "compile_quantity",
    "definitions",
    "lower",
    "named",
    "plain",
    "source_of",
]
