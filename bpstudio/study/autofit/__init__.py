"""Choosing size, activation and regularisation by cross-validation."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from bpstudio.core.history import History
from bpstudio.core.run import FLAT_EPOCHS, begin
from bpstudio.data.dataset import Dataset
from bpstudio.data.splitting import TINY_TABLE
from bpstudio.errors import StudioError
from bpstudio.study.autofit.folds import fold_numbers, without_validation
from bpstudio.study.autofit.members import Member, merge_ensemble
from bpstudio.study.autofit.outcome import FitSettings, Fitted, Standing
from bpstudio.study.autofit.pool import Workers
from bpstudio.study.autofit.search import Scored, Search
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.origin import Origin
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.experiment.training import one_blas_thread, train_to_end
from bpstudio.wording import counted

_NEARLY = 1.05  # times the best score
_UNITS_A_PREPARATION = 40  # finishing this many hidden units takes about as long as preparing


def auto_fit(
    dataset: Dataset,
    settings: FitSettings,
    report: Callable[[Standing], object],
    stopped: Callable[[], bool],
) -> Fitted:
    """Once `stopped` says so, it ends soon with the best so far. It can be cancelled too."""
    began = time.monotonic()
    deadline = began + (settings.budget or math.inf)

    def over() -> bool:
        # Assembling and scoring the winner are passes over every row, as preparing them was.
        units = sum(search.final_units(best) for best in search.ranked[:1])
        finishing = preparing * (1 + units / _UNITS_A_PREPARATION)
        return stopped() or time.monotonic() + finishing > deadline

    merged = without_validation(dataset)
    folds = fold_numbers(merged, np.random.default_rng(settings.seed))
    with one_blas_thread(), closing(Workers()) as workers:
        setup = Experiment.of(merged, Architecture(hidden=(1,))).setup
        search = Search(setup, folds, settings.seed, workers, report, over)
        preparing = time.monotonic() - began
        search.run()
        if not search.ranked:
            raise StudioError(f"Every trial failed: {search.scored[0].trial.failure}.")
        best, small = search.ranked[0], _smallest(search.ranked)
        members = search.refit(best)
        notes = [*leak_notes(merged), *_notes(dataset, search, best, members)]
        fitted = _experiment(setup.encoded, best, members or best.members, settings.seed)
        smallest = None
        if small:
            alone = search.refit(small) or small.members[:1]
            smallest = _experiment(setup.encoded, small, alone, settings.seed)
            notes.append(f"The smallest network that is nearly as good: {small.trial.title}.")
    standing = search.standing(1.0, "Finished" if members else "Stopped")
    report(standing)
    return Fitted(fitted, smallest, standing, tuple(notes))


def _smallest(ranked: list[Scored]) -> Scored | None:
    """Among single networks within a standard error of the best, or within 5% of it."""
    best = ranked[0].trial
    bar = max(best.score + best.spread, best.score * _NEARLY)
    near = [s for s in ranked if s.trial.score <= bar and s.trial.weights < best.weights]
    return min((s for s in near if not s.committee), key=lambda s: s.trial.weights, default=None)


def _experiment(encoded: Encoded, chosen: Scored, members: list[Member], seed: int) -> Experiment:
    dataset, candidate, joined = encoded.dataset, chosen.candidate, merge_ensemble(members)
    architecture = Architecture.of(
        hidden=(candidate.units * len(members),), activation=candidate.activation
    )
    settings = TrainingSettings(decay=candidate.alpha / len(dataset.split.train), seed=seed)
    start = Experiment.of(dataset, architecture, settings, earlier=encoded)
    if not candidate.units:
        # As an ordinary regression, with a baseline level for each category.
        return _credited(train_to_end(start), chosen)
    weights = np.concatenate([layer.ravel() for layer in joined.layers])
    setup = replace(start.setup, structure=start.network.with_weights(weights))
    earlier = replace(start.run, epoch=joined.epochs, history=History())
    run = begin(setup.objective, weights, start.run.seed, setup.validation, earlier)
    if not all(member.settled for member in members):
        setup = replace(setup, requested=settings.changed(epochs=joined.epochs))
        run = replace(run, stop="max-epochs", resumed_at=0)
    else:
        run = replace(run, stop="converged", flat_epochs=FLAT_EPOCHS)
    return _credited(Experiment(setup, run), chosen)


def _credited(experiment: Experiment, chosen: Scored) -> Experiment:
    rows = f"{counted(len(experiment.encoded.train), 'row')} of {experiment.dataset.table.name}"
    origin = Origin(noise=chosen.noise, out_of_fold=bool(chosen.noise))
    return replace(experiment, origin=origin).after_step(
        f"Auto Fit chose by cross-validation, and trained on {rows}: {chosen.trial.title}."
    )


def _logs_target(dataset: Dataset) -> bool:
    return dataset.target_shift(dataset.targets[0]) is not None


def _notes(dataset: Dataset, search: Search, best: Scored, refitted: list[Member]) -> Iterator[str]:
    rows, members = len(search.rows), len(refitted or best.members)
    sample = f"a sample of {search.sampled:,} of " if search.sampled < rows else ""
    yield (
        f"The best of {counted(len(search.scored), 'trial')}, scored on "
        f"{counted(len(search.folds), 'held-out fold')} of {sample}the {rows:,} training rows: "
        f"{best.trial.title}."
    )
    if rows > len(dataset.split.train):
        yield "The validation rows became training rows. The test rows took no part."
    if not refitted:
        yield "The search was cut short, so this is the best so far."
    if members > 1 and best.candidate.units:
        yield (
            f"The model is a committee: {members} networks of {best.candidate.units} hidden units, "
            "trained apart and placed side by side. Training it further makes it one large network."
        )
    if search.measure == "RMSE" and (len(dataset.targets) > 1 or _logs_target(dataset)):
        yield "The trials' RMSE is on the scale that the network learns, not in the table's units."
    if rows < TINY_TABLE:
        yield "With so few rows, chance has a large part in which trial wins."
    if search.rows.inputs.shape[1] >= rows:
        yield "There are at least as many inputs as rows, so the fit leans on weight decay."
