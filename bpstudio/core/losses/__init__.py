"""The registry of losses, in the order that menus show them."""

from bpstudio.core.losses.base import Loss
from bpstudio.core.losses.cross_entropy import CrossEntropy
from bpstudio.core.losses.huber import Huber
from bpstudio.core.losses.squared import SquaredError

_ALL: tuple[Loss, ...] = (SquaredError(), Huber(), CrossEntropy())
LOSSES = {loss.name: loss for loss in _ALL}

__all__ = ["LOSSES", "Loss"]
