"""Models: each is written once, in SymPy, and every engine reads that definition."""

from hdcalgebra.models.builtin import BUILT_IN
from hdcalgebra.models.definition import Model
from hdcalgebra.models.draws import Draw, Levels, Normal, Phases, Signs, Uniform
from hdcalgebra.models.registry import get_model, shipped_model
from hdcalgebra.models.rules import Affine, Entry, Product, Rule, d, m

__all__ = [
    "BUILT_IN",
    "Affine",
    "Draw",
    "Entry",
    "Levels",
    "Model",
    "Normal",
    "Phases",
    "Product",
    "Rule",
    "Signs",
    "Uniform",
    "d",
    "get_model",
    "m",
    "shipped_model",
]
