"""Optimal Brain Damage for whole hidden units."""

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.network import Network
from bpstudio.core.structure.saliency import mean_activations, quadratic_rises
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import names_of
from bpstudio.study.reshaping.method import Option
from bpstudio.study.reshaping.pruning.pruner import Cut, Pruner, Survey


class UnitDamage(Pruner):
    """Ranks hidden units by the saliency of their links."""

    name, title = "obd-units", "Optimal Brain Damage, by units"
    summary = (
        "Removes a whole hidden unit at a step, and leaves its mean output in the next biases."
    )
    why = "by the error's curvature, its mean output stands in for it best."

    def survey(self, experiment: Experiment, last_cut: int | None) -> Survey:
        network = experiment.network
        objective, weights = experiment.setup.objective, experiment.run.weights
        topology, means = network.topology, mean_activations(objective, weights)
        held = set(topology.sources[network.frozen].tolist())
        hidden = range(topology.inputs, topology.starts[-2])
        places = [place for place in hidden if topology.unit_ids[place] not in held]
        units = topology.unit_ids[places].tolist()
        moves = [_move(network, u, means[place]) for u, place in zip(units, places, strict=True)]
        rises = quadratic_rises(objective, weights, moves).tolist()
        names = names_of(experiment)
        values = np.zeros(topology.n_weights)
        for ends in (topology.targets, topology.sources):
            for unit, rise in zip(units, rises, strict=True):
                values[network.mask & (ends == unit)] = rise

        def cut(index: int) -> Cut:
            unit, rise, (weight_indices, change) = units[index], rises[index], moves[index]
            moved, leaving = network.weights.copy(), topology.sources == unit
            moved[weight_indices] += change
            links = np.flatnonzero(network.mask & (leaving | (topology.targets == unit)))
            option = Option(f"Remove {names[unit]}", rise, tuple(links.tolist()), (unit,), rise)
            return Cut(option, network.with_weights(moved).with_links(network.mask & ~leaving))

        return Survey(map(cut, np.argsort(rises, kind="stable").tolist()), values)


def _move(network: Network, unit: int, mean: float) -> tuple[Ints, Floats]:
    """Return the move that zeroes a unit's outgoing weights and adds w × mean to biases."""
    topology, free = network.topology, network.free
    leaving = free[topology.sources[free] == unit]
    biases = free[topology.is_bias[free]]
    _, link, bias = np.intersect1d(
        topology.targets[leaving], topology.targets[biases], return_indices=True
    )
    w = network.weights[leaving]
    return np.concatenate([leaving, biases[bias]]), np.concatenate([-w, mean * w[link]])
