"""Generated JAX kernels: one module for each built-in model. Importing them loads no SymPy."""

from types import ModuleType

from hdcalgebra.errors import InputError
from hdcalgebra.kernels import bsc, bsc_packed, fhrr, hrr, map, map_c, map_packed, tvtb, vtb
from hdcalgebra.kernels.bsc_packed import pack, unpack
from hdcalgebra.kernels.distributions import DirichletHV, GaussianHV

__all__ = [
    "DirichletHV",
    "GaussianHV",
    "bsc",
    "bsc_packed",
    "fhrr",
    "for_model",
    "hrr",
    "map",
    "map_c",
    "map_packed",
    "pack",
    "tvtb",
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
