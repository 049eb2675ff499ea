"""The kernels themselves, and all that needs numba. They check nothing: `passes` calls them.

In the bundle, one module that was compiled beforehand stands in for this package.
"""

from bpstudio.core.kernels.loops.descent import in_batches, online
from bpstudio.core.kernels.loops.error import output_pre_activations
from bpstudio.core.kernels.loops.moments import adam
from bpstudio.core.kernels.loops.shallow import shallow_online
from bpstudio.core.kernels.loops.stochastic_delta import stochastic_delta_rule

__all__ = [
    "adam",
    "in_batches",
    "online",
    "output_pre_activations",
    "shallow_online",
    "stochastic_delta_rule",
]
