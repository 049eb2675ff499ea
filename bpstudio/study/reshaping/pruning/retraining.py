"""Training towards a minimum between removals, whatever optimiser the user has chosen."""

from dataclasses import replace

from bpstudio.core.optimizers import Optimizer
from bpstudio.core.optimizers.adam import Adam
from bpstudio.core.optimizers.lbfgs import Lbfgs
from bpstudio.core.optimizers.levenberg_marquardt import LevenbergMarquardt
from bpstudio.core.run import Stopping, advance, begin
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.settings import suits_levenberg_marquardt

AT_MINIMUM = 1e-5  # the largest gradient component that counts as none
_WHOLE_SET_WORK = 5e7  # rows × weights
MANY_ROWS = 10_000  # past which saliency is judged on a sample, and steps are larger and briefer


def retrainer(experiment: Experiment) -> tuple[Optimizer, int]:
    """Choose the optimiser for this size, and the epochs that it needs after a removal."""
    structure, rows = experiment.setup.structure, len(experiment.encoded.train)
    many = rows > MANY_ROWS
    if suits_levenberg_marquardt(structure, rows):
        return LevenbergMarquardt(), 5 if many else 20
    if rows * len(structure.free) <= _WHOLE_SET_WORK:
        return Lbfgs(), 20 if many else 40
    return Adam(), 3


def retrained(experiment: Experiment, epochs: int, keep_best: bool) -> tuple[Experiment, bool]:
    """Train for one epoch of at most `epochs`, and tell whether it was the last.

    With `keep_best`, and early stopping on, it ends where the validation error was lowest.
    """
    setup = experiment.setup
    stopping = Stopping(epochs=epochs, patience=0, tolerance=AT_MINIMUM / 10)
    run = advance(
        experiment.run, setup.objective, retrainer(experiment)[0], stopping, setup.validation
    )
    if run.stop and run.best and keep_best and setup.settings.patience:
        run = begin(setup.objective, run.best.weights, run.seed, setup.validation, run, run.restart)
        return replace(experiment, run=run), True
    # These limits are not the user's, so the run is left ready to go on under their own.
    return replace(experiment, run=run.resumed()), run.stop is not None
