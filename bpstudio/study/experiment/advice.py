"""Why a run ended, and what the user should know or try."""

import numpy as np

from bpstudio.core.acceleration import fallback_note
from bpstudio.core.measured import measured_sum
from bpstudio.core.run import FLAT_EPOCHS
from bpstudio.core.saturation import is_stuck
from bpstudio.core.separation import separation
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.training_setup import TrainingSetup
from bpstudio.wording import counted, listed

_BARELY_BETTER = 0.95  # of the error of a constant answer


def no_gain_note(experiment: Experiment) -> str:
    """Warn if the output is stuck, or early stopping kept little more than a constant."""
    setup, run = experiment.setup, experiment.run
    if run.epoch and is_stuck(setup.objective, run.weights):
        cure = ", or cross-entropy" if experiment.dataset.task == "classification" else ""
        return (
            f"The output is saturated on wrong rows, so it cannot learn. "
            f"Try scaled inputs or smaller weights{cure}."
        )
    if not (run.restored and run.best and setup.validation):
        return ""
    if run.stop == "max-epochs" and run.kept_epoch > 0:
        return ""  # cut short, and perhaps still learning
    if run.best.validation < _BARELY_BETTER * _error_of_constant(setup):
        return ""
    return (
        "On the validation rows this network is hardly better than one constant answer. The inputs "
        "may say little about the target, or the pattern may be too hard for this network: try "
        "more hidden units, with a patience of 0 to train through a plateau. For a puzzle whose "
        "rows must all be fitted, set the validation and test shares to 0."
    )


def _error_of_constant(setup: TrainingSetup) -> float:
    """Return the validation error of always answering with the mean training target."""
    train, held_out = setup.encoded.train, setup.encoded.validation
    shares, targets = train.sample_weight[:, None], held_out.targets
    mean = measured_sum(shares * train.targets, train.targets) / measured_sum(shares, train.targets)
    if (loss := setup.objective.loss).likelihood != "categorical":
        losses = loss.of_rows(mean[:, None], mean[:, None], targets.T)
    else:
        if len(mean) == 1:
            mean, targets = np.r_[mean, 1 - mean], np.c_[targets, 1 - targets]
        losses = -targets @ np.log(np.maximum(mean, 1e-12))
    return float(np.mean(losses * held_out.sample_weight))


def training_notes(experiment: Experiment) -> list[str]:
    """List what the user should know about the fit, besides why it stopped."""
    notes, setup = [], experiment.setup
    if names := setup.collinear:
        notes.append(
            f"{listed(names)} carry the same information (they are collinear), so the rows cannot "
            "tell their weights apart. Ignore one of these columns."
            if len(names) > 1
            else f"{listed(names)} is constant, so its weight cannot be told from the bias."
        )
        if setup.is_irls and not setup.objective.decay:
            notes[-1] += " Newton takes the minimum-norm step, which shares the effect out."
    if not setup.objective.loss.likelihood:
        notes.append(
            f"The {setup.objective.loss.title} has no likelihood, so there are no standard errors, "
            "and intervals count the noise alone."
        )
    if note := fallback_note():
        notes.append(note)
    # With every convergence test off, separation does not end the run, but is no less true.
    ran_out = experiment.run.stop in ("max-epochs", "early-stopping") and experiment.run.epoch
    if ran_out and (note := _separation_note(experiment)):
        notes.append(note)
    return notes


def _separation_note(experiment: Experiment) -> str:
    kind = separation(experiment.setup.objective, experiment.run.point)
    if kind is None and experiment.run.stop != "separation":
        return ""
    found = {
        "perfect": "Perfect separation: flat boundaries split the training rows' classes exactly.",
        "quasi": "Quasi-separation: the inputs tell some training rows' class without fail.",
        None: "Stopped by separation of the classes.",  # the settings have changed since
    }
    return (
        f"{found[kind]} Without weight decay, larger weights always lower the error, so these are "
        "not the best and have no standard errors. Add weight decay, such as 0.01."
    )


def why_stopped(experiment: Experiment) -> str:
    run, settings = experiment.run, experiment.setup.settings
    if run.stop is None:
        return ""
    if run.epoch == experiment.origin.epoch and experiment.origin.search:
        return experiment.origin.search
    if run.stop == "diverged":
        data = experiment.dataset.settings
        unscaled = not (data.scale_inputs and data.scale_target)
        return (
            f"Training diverged: the error blew up after epoch {run.epoch:,}. Start again with a "
            f"lower learning rate or less momentum{', or with scaling on' if unscaled else ''}."
        )
    if run.restored and not experiment.setup.validation:
        return (
            "Kept the starting weights: Auto Fit has learned from the validation rows, so none can "
            "show that more training helps. Add new rows, or train regardless with a "
            "patience of 0."
        )
    reasons = {
        "max-epochs": f"Stopped: reached the limit of {counted(settings.epochs, 'epoch')}"
        + (f", counted from epoch {run.resumed_at:,}." if run.resumed_at else "."),
        "early-stopping": "Stopped: validation error has not improved for "
        f"{counted(settings.patience or 0, 'epoch')}.",
        "converged": "Converged: the error has stopped changing."
        if run.flat_epochs >= FLAT_EPOCHS
        else "Converged: the gradient has all but vanished.",
        "stalled": "Stopped: this method finds no step that lowers the error, though the "
        "gradient is still above the tolerance.",
        "saddle": "Stopped at a saddle, not a minimum: the gradient has vanished, but the error "
        "still falls in some direction. Start elsewhere, with damping on.",
        "maximum": "Stopped at a maximum, not a minimum: the gradient has vanished, but the error "
        "falls in every direction. Start elsewhere, with damping on.",
    }
    sentences = [_separation_note(experiment) if run.stop == "separation" else reasons[run.stop]]
    if experiment.kept_its_start:
        sentences.append(
            f"Kept the starting weights, of epoch {run.kept_epoch:,}: none did better."
        )
    elif run.kept_epoch != run.epoch:
        sentences.append(f"Kept the weights of epoch {run.kept_epoch:,}.")
    if note := no_gain_note(experiment):
        sentences.append(note)
    if len(experiment.restart_scores) > 1:
        sentences.append(
            f"Start {run.restart + 1} was the best of {len(experiment.restart_scores)}."
        )
    return " ".join(sentences)
