"""The registry of activation functions, in the order that menus show them."""

from bpstudio.core.activations.base import Activation
from bpstudio.core.activations.linear import Linear
from bpstudio.core.activations.relu import Relu
from bpstudio.core.activations.sigmoid import Sigmoid
from bpstudio.core.activations.softmax import Softmax
from bpstudio.core.activations.softplus import Softplus
from bpstudio.core.activations.tanh import Tanh

_ALL: tuple[Activation, ...] = (Tanh(), Sigmoid(), Relu(), Softplus(), Linear(), Softmax())
ACTIVATIONS = {activation.name: activation for activation in _ALL}
DEFAULT_HIDDEN = Tanh.name

__all__ = ["ACTIVATIONS", "DEFAULT_HIDDEN", "Activation"]
