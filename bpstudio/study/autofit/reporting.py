"""A search from the flat options of the command line and the API, and its report."""

from collections.abc import Callable
from dataclasses import replace

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.reading import ReadOptions
from bpstudio.errors import StudioError
from bpstudio.study.autofit.outcome import FitSettings, Fitted, Standing
from bpstudio.study.autofit.search import auto_fit
from bpstudio.study.evaluation.report import Report, training_report
from bpstudio.study.evaluation.thresholds import check_goal, trying_goal, with_threshold_for
from bpstudio.study.experiment.options import (
    Options,
    dataset_from,
    pick,
    refuse_unknown,
)
from bpstudio.study.experiment.settings import DecisionSettings, ThresholdGoal

FIT_OPTIONS = (ReadOptions, DataSettings, FitSettings, DecisionSettings, ThresholdGoal)


def fit_from(
    data: object, options: Options, report: Callable[[Standing], object] = lambda _: None
) -> Fitted:
    refuse_unknown(options, *FIT_OPTIONS)
    settings = pick(FitSettings, options)
    decision, goal = pick(DecisionSettings, options), pick(ThresholdGoal, options)
    dataset = dataset_from(data, options)
    decision.named_among(dataset.targets[0].levels)  # a slip is reported before the long search
    check_goal(goal, dataset)
    fitted = auto_fit(dataset, settings, report, lambda: False, pictured=False)
    best, unmet = trying_goal(fitted.best.deciding(decision), goal)
    if smallest := fitted.smallest:
        try:
            smallest = with_threshold_for(smallest.deciding(decision), goal)
        except StudioError:  # its held-out answers are fewer, and it imitates the best
            smallest = smallest.with_decision(best.setup.decision)
    return replace(fitted, best=best, smallest=smallest, unmet=unmet)


def fit_report(fitted: Fitted) -> Report:
    report, trials = training_report(fitted.best), fitted.standing.trials
    if fitted.best.network.topology.hidden:
        report["optimizer"] = "auto-fit"  # several; the setup's is for training further
    return report | {
        "measure": fitted.standing.measure,
        "trials": [{k: v for k, v in vars(t).items() if k != "kind"} for t in trials],
        "smallest": fitted.smallest and training_report(fitted.smallest),
        "notes": list(dict.fromkeys([*report["notes"], *fitted.notes])),
    }
