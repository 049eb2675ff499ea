"""Making a network that fits a dataset."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from bpstudio.core import editing
from bpstudio.core.activations import ACTIVATIONS, DEFAULT_HIDDEN
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.topology import BIAS, Layer
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import CategoryInput, input_labels
from bpstudio.data.splitting import TINY_TABLE
from bpstudio.errors import StudioError
from bpstudio.settings import Settings, setting

if TYPE_CHECKING:
    ActivationName = str
    LossName = str
else:  # so that forms and flags offer what is registered
    ActivationName = Literal[*(name for name, f in ACTIVATIONS.items() if f.elementwise)]
    LossName = Literal[*LOSSES]

_DEFAULT_LOSSES = {"classification": "cross-entropy", "regression": "squared"}
_OTHER_TARGETS = {"classification": "numbers", "regression": "classes"}


class Architecture(Settings):
    """The layers, activations and loss that a user asks for."""

    hidden: tuple[Annotated[int, Field(ge=0)], ...] | None = setting(
        None, "Hidden units", "Units in each hidden layer, as in 8,4. 0 is no hidden layer."
    )
    activation: ActivationName = setting(
        DEFAULT_HIDDEN, "Activation", "The hidden units' function."
    )
    output_activation: ActivationName | None = setting(
        None,
        "Output activation",
        "The outputs' function under squared error. Unless given: linear for numbers, and for "
        "classes tanh (targets ±1) if that is the activation, else sigmoid (targets 0 and 1).",
    )
    loss: LossName | None = setting(
        None,
        "Error",
        "Unless given: cross-entropy for classes, squared error for numbers. "
        "Huber is for numbers with wild values among them.",
    )
    hidden_bias: bool = setting(True, "Hidden biases", "Give each hidden unit a bias.")
    output_bias: bool = setting(True, "Output bias", "Give each output a bias.")

    def loss_for(self, dataset: Dataset) -> str:
        task, wanted = dataset.task, self.output_activation
        suited = {name: loss.outputs_for(task, 1) for name, loss in LOSSES.items()}
        if self.loss and not suited[self.loss]:
            others = " or ".join(LOSSES[name].title for name in LOSSES if suited[name])
            raise StudioError(
                f"{LOSSES[self.loss].title.capitalize()} is for {_OTHER_TARGETS[task]}, and this "
                f"task is {task}. Use {others}, or change the task."
            )
        takers = [name for name in LOSSES if not wanted or ACTIVATIONS[wanted] in suited[name]]
        if self.loss and self.loss not in takers:
            raise StudioError(f"A {wanted} output needs {LOSSES[takers[0]].title}.")
        usual = _DEFAULT_LOSSES[task]
        return self.loss or (usual if usual in takers else takers[0])

    def output_for(self, dataset: Dataset) -> str:
        allowed = LOSSES[self.loss_for(dataset)].outputs_for(dataset.task, output_count(dataset))
        # Classes take the hidden units' function, if its two ends can stand for no and yes.
        alike = dataset.task == "classification" and ACTIVATIONS[self.activation].bounded
        wanted = self.output_activation or (self.activation if alike else None)
        return next((f for f in allowed if f.name == wanted), allowed[0]).name

    def network_for(self, dataset: Dataset) -> Network:
        """Make the network for a dataset, with every weight 0."""
        hidden = suggested_hidden(dataset) if self.hidden is None else self.hidden
        sizes = [len(input_labels(dataset.encoders)), *filter(None, hidden), output_count(dataset)]
        network = Network.layered(sizes, self.activation, self.output_for(dataset))
        for index in range(1, len(sizes)):
            if not (self.output_bias if index == len(sizes) - 1 else self.hidden_bias):
                network = editing.with_biases(network, index, False)
        return without_redundant_levels(network, dataset)


def output_count(dataset: Dataset) -> int:
    if dataset.task == "regression":
        return len(dataset.targets)
    classes = len(dataset.targets[0].levels)
    return 1 if classes == 2 else classes


def suggested_hidden(dataset: Dataset) -> tuple[int, ...]:
    if dataset.training_cases < TINY_TABLE:
        return (4,)
    least = 12 if dataset.task == "regression" else 8
    return (int(np.clip(3 * output_count(dataset), least, 64)),)


def without_redundant_levels(network: Network, dataset: Dataset) -> Network:
    """Unlink each category's first level if there is no hidden layer. The bias stands for it."""
    if network.topology.hidden:
        return network
    starts = np.cumsum([0, *(len(encoder.labels) for encoder in dataset.encoders)])[:-1]
    pairs = zip(starts, dataset.encoders, strict=True)
    firsts = [network.layers[0].units[i] for i, c in pairs if isinstance(c, CategoryInput)]
    if not editing.has_biases(network, 1):
        firsts = firsts[1:]  # the first category stands in for the bias
    return network.with_links(network.mask & ~np.isin(network.topology.sources, firsts))


def with_new_ends(network: Network, inputs: int, outputs: int, output: str) -> Network:
    """Put the same hidden layers between other inputs and outputs."""
    last = len(network.layers) - 1
    old_inputs, old_outputs = network.layers[0].units, network.layers[last].units
    ids = network.topology.new_ids(inputs + outputs)
    new_inputs, new_outputs = ids[:inputs], ids[inputs:]
    fed = set(editing.consumers(network, 0))
    feeding = set(editing.feeders(network, last))
    if not feeding.isdisjoint(old_inputs):
        feeding = feeding.difference(old_inputs).union(new_inputs)
    ends = replace(network.layers[last], units=new_outputs, activation=output)
    network = network.rebuilt([Layer(new_inputs), *network.layers[1:last], ends])
    topology = network.topology
    links = topology.between(new_inputs, tuple(fed.difference(old_outputs, [BIAS])))
    return network.with_links(network.mask | links | topology.between(tuple(feeding), new_outputs))
