"""Choosing d: the chance that a query decodes rightly, from derived signal and noise."""

from hdcalgebra.capacity.planning import Capacity, Threshold, dimension_for, recall
from hdcalgebra.capacity.simulation import Simulation

__all__ = ["Capacity", "Simulation", "Threshold", "dimension_for", "recall"]
