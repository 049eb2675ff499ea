"""From what a search found to an ordinary experiment, and the words that explain it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.inference.evidence import output_variances
from bpstudio.core.inference.noise import NoiseShape, calibrated_deviation
from bpstudio.core.inference.output_posterior import MOST_OUTPUTS, output_factor
from bpstudio.core.network import Network
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import column_inputs, input_labels
from bpstudio.data.splitting import TINY_TABLE
from bpstudio.study.autofit.blending import Blend
from bpstudio.study.autofit.outcome import Trial, TrialKind
from bpstudio.study.autofit.sample import Sample
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.held_out import HeldOut, HeldOutAnswers, stamp_of
from bpstudio.study.experiment.origin import Origin, Step
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.experiment.warm_start import resumed_at
from bpstudio.wording import counted, figure

_NAMED_SHARES = 3


def finished(
    blend: Blend,
    network: Network | None,
    kind: TrialKind,
    title: str,
    losses: Floats,
    logits: Floats,
    epochs: int,
    seed: int,
) -> tuple[Trial, Experiment]:
    """Make a trial and an experiment of a network that reads every feature.

    With no network, train an ordinary regression. `losses` rank the result among the others, and
    `logits` are its held-out logits.
    """
    sample = blend.sample
    setup, dataset = sample.setup, sample.setup.encoded.dataset
    if network is None:
        decay = next(iter(blend.shares)).best.alpha / len(dataset.split.train)
        setup = replace(setup, requested=TrainingSettings(decay=decay, seed=seed))
        experiment = train_to_end(Experiment(setup, setup.fresh_run(0)))
    else:
        network, inputs = sample.in_own_units(network)
        if inputs != setup.encoded.inputs:
            dataset = replace(dataset, encoders=inputs)
        encoded = Encoded.of(dataset, network, setup.loss, setup.encoded, setup.encoded.outputs)
        settings = TrainingSettings(seed=seed, epochs=epochs)
        setup = replace(setup, encoded=encoded, structure=network, requested=settings)
        experiment = resumed_at(setup, epochs, Origin())
        run = replace(experiment.run, stop="max-epochs", resumed_at=0)
        experiment = replace(experiment, run=run)
    worse = math.sqrt(losses.mean() / (blend.losses.mean() or 1)) or 1.0
    rows = f"{counted(len(sample.rows), 'row')} of {dataset.table.name}"
    step = Step("search", f"Auto Fit chose by cross-validation, and trained on {rows}: {title}.")
    held = replace(_noise(blend, worse), answers=_held_out_answers(sample, logits, experiment))
    if network is not None and 0 < len(held.noise) <= MOST_OUTPUTS:
        held = _with_output_doubt(held, experiment)
    origin = Origin((step,), experiment.run.epoch, learned=True, shaped=True, held_out=held)
    trial = replace(sample.trial(title, experiment.network.size, losses), kind=kind)
    return trial, replace(experiment, origin=origin)


def _with_output_doubt(held: HeldOut, made: Experiment) -> HeldOut:
    """Take out of the noise what the doubt about the output weights adds for a usual row."""
    inputs, noise = made.encoded.train.inputs, np.array(held.noise)
    if not (np.isfinite(noise) & (noise > 0)).all():
        return held
    factor = output_factor(made.network, inputs, noise)
    usual = output_variances(made.network, factor, inputs[:: len(inputs) // 200 + 1]).mean(axis=0)
    alone = noise / np.sqrt(1 + usual / np.square(noise))
    return replace(held, noise=tuple(alone.tolist()), output_doubt=True)


def _held_out_answers(sample: Sample, logits: Floats, made: Experiment) -> HeldOutAnswers | None:
    order = np.argsort(sample.table_rows)
    order = order[~np.isnan(logits[order]).any(axis=1)]
    rows, folds = sample.table_rows[order], np.unique(sample.folds[order], return_inverse=True)[1]
    if not folds.any():
        return None
    answers = sample.answers(logits[order])
    return HeldOutAnswers(rows, folds, answers, stamp_of(made.network, made.dataset, rows))


def _noise(blend: Blend, worse: float) -> HeldOut:
    """Measure the noise on the blend's folds. `worse` is how many times more this network errs."""
    sample, logits = blend.sample, blend.fair_logits
    if sample.classes:
        return HeldOut()
    width = len(input_labels(column_inputs(sample.inputs)))
    answers = logits * sample.scale + sample.center
    residuals = (logits - sample.rows.targets) * sample.scale
    shapes = tuple(
        NoiseShape.fit(sample.rows.inputs[:, :width], answer, residual)
        for answer, residual in zip(answers.T, residuals.T, strict=True)
    )
    noise = (
        worse
        * calibrated_deviation(residual / shape.factors(sample.rows.inputs, answer), sample.cases)
        for shape, answer, residual in zip(shapes, answers.T, residuals.T, strict=True)
    )
    return HeldOut(tuple(noise), shapes, out_of_fold=True)


def search_notes(
    dataset: Dataset, blend: Blend, trials: Sequence[Trial], whole: Trial, best: Trial, reason: str
) -> Iterator[str]:
    """Say what won and why. `dataset` is the one that was given, and `whole` the full blend's."""
    sample, rows = blend.sample, len(blend.sample.setup.encoded.train)
    some = f"a sample of {len(sample.rows):,} of " if len(sample.rows) < rows else ""
    tried = sum(trial.kind == "candidate" for trial in trials)
    yield (
        f"Tried {counted(tried, 'kind')} of network, each scored on "
        f"{counted(int(sample.folds.max()) + 1, 'held-out fold')} of {some}the {rows:,} training "
        "rows."
    )
    if best is not whole:
        yield (
            f"The result is {reason}: {best.title}, with {counted(best.weights, 'weight')} and "
            f"{sample.measure} {figure(best.score)}. The full blend has {whole.weights:,} and "
            f"{figure(whole.score)}."
        )
    if blend.is_regression and tried > 1:
        yield "No hidden layer did better than none, so the simplest model was kept."
    elif len(blend.shares) > 1:
        parts = [(each.candidate, share) for each, share in blend.shares.items()][:_NAMED_SHARES]
        named = "; ".join(f"{sample.title_of(each)} ({share:.0%})" for each, share in parts)
        if best is whole:
            yield f"The result is the full blend, with {sample.measure} {figure(whole.score)}."
        yield f"The full blend's main parts are: {named}. The first suits {parts[0][0].suits}."
    if rows > len(dataset.split.train):
        yield "The validation rows became training rows. The test rows took no part in the choice."
    targets = dataset.targets
    if not sample.classes and (len(targets) > 1 or dataset.target_shift(targets[0]) is not None):
        yield "The trials' RMSE is on the scale that the network learns, not in the table's units."
    if rows < TINY_TABLE:
        yield "With so few rows, chance has a large part in which trial wins."
    if sample.setup.structure.topology.inputs >= rows:
        yield "There are at least as many inputs as rows, so the fit leans on weight decay."
