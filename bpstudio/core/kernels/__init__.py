"""Compiled twins of the loops that visit one row at a time. They run without the GIL.

Importing this package imports numba, which is slow, so reach it through `core.acceleration`.
"""

from bpstudio.core.kernels.numbering import covers
from bpstudio.core.kernels.passes import adam, descend, stochastic_delta_rule, value

__all__ = ["adam", "covers", "descend", "stochastic_delta_rule", "value"]
