"""From terms and formulas to JAX source."""

from hdcalgebra.codegen.compiler import compile, compile_node
from hdcalgebra.codegen.kernel import Kernel
from hdcalgebra.codegen.library import kernels_for

__all__ = ["Kernel", "compile", "compile_node", "kernels_for"]
