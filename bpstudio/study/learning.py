"""Training and fitting from flat options, as both the commands and the Python API do them."""

from collections.abc import Callable
from typing import NamedTuple

from bpstudio.errors import StudioError
from bpstudio.progress import watched
from bpstudio.study.autofit.reporting import FIT_OPTIONS, fit_from, fit_report
from bpstudio.study.equations.reporting import equation_from
from bpstudio.study.evaluation.report import Report, training_report
from bpstudio.study.evaluation.thresholds import check_goal, trying_goal
from bpstudio.study.experiment.advice import why_stopped
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.options import Options, experiment_from, pick, refuse_unknown
from bpstudio.study.experiment.settings import ThresholdGoal
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.model.model import Model
from bpstudio.study.model.reopening import experiment_going_on


class Learned(NamedTuple):
    """A trained network with its report."""

    experiment: Experiment
    report: Report
    unmet: str = ""  # why its threshold does not meet the goal
    smallest: Experiment | None = None  # the smallest that a search found to be nearly as good


def trained(
    data: object,
    options: Options,
    earlier: Model | None,
    each_epoch: Callable[[Experiment], object] | None = None,
) -> Learned:
    """Train the network that the options describe, or go on from an earlier model."""
    experiment = (
        experiment_going_on(earlier, data, options) if earlier else experiment_from(data, options)
    )
    check_goal(goal := pick(ThresholdGoal, options), experiment.dataset)
    experiment = train_to_end(experiment, each_epoch)
    if experiment.run.stop == "diverged":
        raise StudioError(why_stopped(experiment))
    experiment, unmet = trying_goal(experiment, goal)
    return Learned(experiment, training_report(experiment), unmet)


def fitted(
    data: object, options: Options, show_done: Callable[[float], object] = lambda _: None
) -> Learned:
    """Search for the best network, or for the best equation if the options ask for one."""
    options = dict(options)
    if (terms := options.pop("equation", None)) is None:
        found = fit_from(data, options, lambda now: show_done(now.done))
        return Learned(found.best, fit_report(found), found.unmet, found.smallest)
    refuse_unknown(options, *FIT_OPTIONS)
    with watched(lambda done: done and show_done(done)):
        experiment, report = equation_from(data, terms, options)
    return Learned(experiment, report, smallest=experiment)
