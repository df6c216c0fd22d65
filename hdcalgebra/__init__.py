"""Prove, derive and compile the algebra of hyperdimensional computing.

Names load on first use, so proving needs no JAX and importing a kernel needs no SymPy.
"""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "errors": "Error InputError NoMeaning DefinitionError TooLarge Unsupported Undefined",
    "models": "Model Normal Uniform Signs Phases Levels get_model",
    "language.terms": "Term Claim parse",
    "language.functions": (
        "vectors scalars integers d one zero bind bundle inverse unbind permute path sequence "
        "sign normalize reciprocal dot norm cos hamming sqrt gcd E Var Cov limit KL "
        "sum_over bind_over bundle_over"
    ),
    "prover": "prove verify Verdict Rejected",
    "crosscheck": "check CheckReport",
    "lawbook.relations": "relations Relation",
    "moments": "derive Derivation",
    "codegen": "compile Kernel kernels_for",
    "capacity": "recall dimension_for Capacity",
    "conformance.implementation": "Implementation Conventions Documented MomentFunction",
    "conformance.auditing": "audit identify",
    "conformance.equivariance": "symmetries is_equivariant is_invariant",
    "conformance.testing": "audit_tests",
}
_HOME = {name: module for module, names in _PUBLIC.items() for name in names.split()}

__all__ = list(_HOME)
__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
