"""Generated JAX kernels: one module for each built-in model. Importing them loads no SymPy."""

from types import ModuleType

from hdcalgebra.errors import InputError
from hdcalgebra.kernels import bsc, bsc_packed, fhrr, hrr, map_c, map_packed, tvtb, vtb
from hdcalgebra.kernels import map as map  # not in __all__, where it would hide the built-in
from hdcalgebra.kernels.bsc_packed import pack, unpack
from hdcalgebra.kernels.dirichlet import kl_dirichlet
from hdcalgebra.kernels.distributions import DirichletHV, GaussianHV
from hdcalgebra.kernels.gaussian import (
    bind_gaussian,
    bundle_gaussian,
    cleanup_gaussian,
    inverse_gaussian,
    kl_gaussian,
    permute_gaussian,
    similarity_gaussian,
    unbind_gaussian,
)

__all__ = [
    "DirichletHV",
    "GaussianHV",
    "bind_gaussian",
    "bsc",
    "bsc_packed",
    "bundle_gaussian",
    "cleanup_gaussian",
    "fhrr",
    "for_model",
    "hrr",
    "inverse_gaussian",
    "kl_dirichlet",
    "kl_gaussian",
    "map_c",
    "map_packed",
    "pack",
    "permute_gaussian",
    "similarity_gaussian",
    "tvtb",
    "unbind_gaussian",
    "unpack",
    "vtb",
]


def for_model(model: object, *, packed: bool = False) -> ModuleType:
    """The kernels of a built-in model, by its name in any letter case."""
    module = globals().get(str(model).lower().replace("-", "_") + "_packed" * packed)
    if not (isinstance(module, ModuleType) and hasattr(module, "encode_record")):
        raise InputError(
            f"No {'packed ' * packed}kernels ship for {str(model)[:80]!r}. "
            "hdcalgebra.kernels_for(model) generates them for a model that is not built in."
        )
    return module
