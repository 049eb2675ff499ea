"""Compiled twins of the loops that visit one row at a time. They run without the GIL.

Importing this package imports numba, which is slow, so reach it through `core.acceleration`.
"""

from bpstudio.core.kernels.descent import descend
from bpstudio.core.kernels.dispatch import covers
from bpstudio.core.kernels.error import value
from bpstudio.core.kernels.moments import adam
from bpstudio.core.kernels.stochastic_delta import stochastic_delta_rule

__all__ = ["adam", "covers", "descend", "stochastic_delta_rule", "value"]
