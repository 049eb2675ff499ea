"""Choosing the threshold between two classes, never on the test rows."""

from dataclasses import replace

import numpy as np

from bpstudio.arrays import Floats, Mask
from bpstudio.data.outputs import ClassOutputs
from bpstudio.errors import StudioError
from bpstudio.study.evaluation import measures
from bpstudio.study.evaluation.scores import answers
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.origin import THRESHOLD_STEP
from bpstudio.study.experiment.settings import ThresholdGoal
from bpstudio.wording import counted, figure


def with_threshold_for(experiment: Experiment, goal: ThresholdGoal) -> Experiment:
    """Unchanged if there is no goal. The choice is put on record with how the model was made."""
    if all(value is None for _, value in goal):
        return experiment
    chance, positive, source = _held_out(experiment)
    precision, recall, least = measures.precision_recall(chance, positive)
    if goal.min_recall:
        index = int(np.argmax(recall >= goal.min_recall - 1e-12))
    elif goal.min_precision:
        if not (enough := precision >= goal.min_precision - 1e-12).any():
            raise StudioError(
                f"No threshold gives a precision of {goal.min_precision:.0%} on the {source}. "
                f"The most is {precision.max():.0%}."
            )
        index = int(np.argmax(recall * enough))
    else:
        alarms = np.cumsum(np.bincount(np.unique(-chance, return_inverse=True)[1], ~positive))
        index = int(np.argmin(alarms + (goal.miss_cost or 1) * (1 - recall) * positive.sum()))
    # Half way to the next row, so that the rows which were counted are above it.
    threshold = float(least[index] + np.append(least, 0)[index + 1]) / 2
    sentence = (
        f"{THRESHOLD_STEP} {figure(threshold, 3)} was chosen on {source}, "
        f"{int(positive.sum()):,} of them positive, where recall is {recall[index]:.0%} and "
        f"precision {precision[index]:.0%}."
    )
    chosen = experiment.with_threshold(threshold).closed()
    steps = (*chosen.origin.without_threshold().steps, sentence)
    kept = _fold_answers(experiment)
    return replace(chosen, origin=replace(chosen.origin, steps=steps, fold_answers=kept))


def _fold_answers(experiment: Experiment) -> Floats | None:
    """Auto Fit's, unless the network has trained since."""
    origin = experiment.origin
    return origin.fold_answers if experiment.run.epoch == origin.epoch else None


def _held_out(experiment: Experiment) -> tuple[Floats, Mask, str]:
    """Each row's probability, whether it is positive, and what rows those are."""
    coding = experiment.encoded.outputs
    if not (isinstance(coding, ClassOutputs) and len(coding.classes) == 2):
        raise StudioError("A threshold needs a target with two classes. Leave it out.")
    if (folds := _fold_answers(experiment)) is not None:
        (chance, actual), kind = folds.T, "out-of-fold row"
    else:
        chance, actual = (each[:, 1] for each in answers(experiment, experiment.encoded.validation))
        kind = "validation row"
    if not (actual == 1).any():
        raise StudioError(
            f'A threshold is chosen on validation rows, and none of them is "{coding.classes[1]}". '
            "Raise the validation share and train again, or use Auto Fit."
        )
    return chance, actual == 1, counted(len(chance), kind)
