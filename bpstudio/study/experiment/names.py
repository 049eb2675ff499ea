"""What an experiment's units and links are called."""

from functools import lru_cache

from bpstudio.core.network import Network
from bpstudio.core.topology import BIAS
from bpstudio.data.encoding import Input, input_labels
from bpstudio.data.outputs import Outputs
from bpstudio.study.experiment.experiment import Experiment, Plan


def unit_names(network: Network, inputs: tuple[Input, ...], coding: Outputs) -> dict[int, str]:
    """Inputs and outputs by their columns and classes; hidden units as h1, h2, …"""
    ids = network.topology.unit_ids.tolist()
    hidden = [f"h{number + 1}" for number in range(sum(network.topology.hidden))]
    names = (*input_labels(inputs), *hidden, *coding.labels)
    return {BIAS: "bias", **dict(zip(ids, names, strict=True))}


def names_of(experiment: Experiment) -> dict[int, str]:
    return _names(experiment.plan)


@lru_cache(maxsize=1)
def _names(plan: Plan) -> dict[int, str]:
    return unit_names(plan.structure, plan.encoded.inputs, plan.encoded.outputs)


def link_name(experiment: Experiment, slot: int) -> str:
    names, topology = names_of(experiment), experiment.plan.structure.topology
    return f"{names[int(topology.sources[slot])]} → {names[int(topology.targets[slot])]}"
