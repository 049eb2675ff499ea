"""Scoring a network on a table that is too small for test rows, by training it again on folds."""

from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.folds import deal_folds
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.held_out import HeldOutAnswers, stamp_of
from bpstudio.study.experiment.training import train_to_end

# Each fold is a whole training run, so a long run gets fewer folds and a limit.
_FOLDS, _FEWER_FOLDS, _LONG_RUN, _MOST_EPOCHS = 10, 5, 500, 5000
_MOST_STARTS, _MOST_WEIGHTS = 3, 5000
_FEW_TO_VALIDATE, _FEW_TO_TRAIN = 18, 100
_ROUGH_TOLERANCE = 1e-4  # a score needs far fewer digits than weights do


class FoldOutputs(NamedTuple):
    """Each training row's fold, and the outputs of the network that did not train on it."""

    folds: Ints
    outputs: Floats


_found: WeakKeyDictionary[Experiment, FoldOutputs | None] = WeakKeyDictionary()


def held_out_answers(experiment: Experiment, quick: bool = False) -> HeldOutAnswers | None:
    """Return what stands in for test rows where there are none. If `quick`, nothing is trained."""
    dataset, network, held = experiment.dataset, experiment.network, experiment.origin.held_out
    if len(dataset.split.test) or dataset.is_truth_table:
        return None
    if (recorded := held.forecast or held.answers) and recorded.speak_for(network, dataset):
        return recorded
    if not (dataset.is_small and (found := fold_outputs(experiment, quick))):
        return None
    rows = dataset.split.train
    with np.errstate(all="ignore"):
        answers = experiment.encoded.outputs.decode(found.outputs)
    return HeldOutAnswers(rows, found.folds, answers, stamp_of(network, dataset, rows))


def fold_outputs(experiment: Experiment, quick: bool = False) -> FoldOutputs | None:
    """Cross-validate a small table's network, with the same shape and the same settings."""
    origin = experiment.origin
    # A search's settings are not what made its weights.
    by_a_search = origin.held_out.out_of_fold and any(s.kind == "search" for s in origin.steps)
    held = origin.held_out.answers  # from folds that chose the inputs anew, which these would not
    recorded = held and held.speak_for(experiment.network, experiment.dataset)
    if by_a_search or recorded or not (experiment.trained and _needs_folds(experiment)):
        return None
    if experiment not in _found and not quick:
        _found[experiment] = _cross_validated(experiment)
    return _found.get(experiment)


def _needs_folds(experiment: Experiment) -> bool:
    """Tell whether neither the validation rows nor Laplace's method can size the intervals."""
    setup, validation = experiment.setup, len(experiment.encoded.validation)
    few = 0 < validation < _FEW_TO_VALIDATE and len(experiment.encoded.train) < _FEW_TO_TRAIN
    curved = bool(setup.structure.topology.hidden) and not setup.estimates_decay
    return experiment.dataset.is_small or (few and curved)


def _cross_validated(experiment: Experiment) -> FoldOutputs | None:
    setup, run, rows = experiment.setup, experiment.run, experiment.encoded.train
    starts = min(setup.settings.restarts, _MOST_STARTS)
    is_short = experiment.dataset.is_small and run.epoch * starts <= _LONG_RUN
    count = _FOLDS if is_short else _FEWER_FOLDS
    folds = deal_folds(experiment.dataset, count, np.random.default_rng(setup.requested.seed))
    if not folds.max() or run.stop == "diverged" or experiment.network.size > _MOST_WEIGHTS:
        return None
    cut_short = run.stop in (None, "max-epochs") and not experiment.origin.learned
    epochs = min(run.epoch if cut_short else max(2 * run.epoch, 100), _MOST_EPOCHS)
    found = np.empty(rows.targets.shape)
    for fold in range(int(folds.max()) + 1):
        held = folds == fold
        without = _trained_without(experiment, held, max(epochs, 1), starts)
        found[held] = without.predictor.network_outputs(rows.inputs[held])
    return FoldOutputs(folds, found) if np.isfinite(found).all() else None


def _trained_without(experiment: Experiment, held: Mask, epochs: int, starts: int) -> Experiment:
    setup, kept = experiment.setup, np.flatnonzero(~held)
    tolerance = setup.settings.tolerance and max(setup.settings.tolerance, _ROUGH_TOLERANCE)
    settings = setup.settings.changed(epochs=epochs, restarts=starts, tolerance=tolerance)
    if not setup.estimates_decay:  # the same prior weighs more against fewer rows
        settings = settings.changed(decay=setup.decay * len(held) / len(kept))
    structure = setup.structure
    if experiment.origin.learned:  # frozen weights, such as a cascade's, have met the held rows
        structure = replace(structure, frozen=np.zeros_like(structure.frozen))
    setup = replace(
        setup,
        structure=structure,
        encoded=replace(setup.encoded, train=setup.encoded.train[kept]),
        requested=settings,
        chosen_optimizer=setup.optimizer,
        estimated_decay=None,
    )
    return train_to_end(Experiment(setup, setup.fresh_run(0)))
