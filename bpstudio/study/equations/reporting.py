"""An equation from the flat options of the command line and the API, and its report."""

from dataclasses import replace

import numpy as np

from bpstudio.data.dataset import Dataset
from bpstudio.data.split import Split
from bpstudio.errors import StudioError
from bpstudio.study.equations.regression import experiment_of
from bpstudio.study.equations.search import EquationSettings, find_equations
from bpstudio.study.equations.writing import equation_text
from bpstudio.study.evaluation.headline import Headline, headline
from bpstudio.study.evaluation.report import Report, training_report
from bpstudio.study.evaluation.thresholds import check_goal
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.options import Options, pick, source_from
from bpstudio.study.experiment.settings import DecisionSettings, ThresholdGoal, TrainingSettings
from bpstudio.study.experiment.training import train_to_end

ERRORS_NOTE = "The standard errors take the terms as given, though the same rows chose them."
_MOST_ROWS = 10_000  # for the network that an equation is compared with


def network_headline(dataset: Dataset) -> Headline:
    """Train the default network, and score it on the rows that score an equation."""
    dataset = dataset.changed(validation_trains=False, test_trains=False)
    rng = np.random.default_rng(seed := dataset.settings.seed)
    train, validation, _ = (np.sort(rng.permutation(rows)[:_MOST_ROWS]) for rows in dataset.split)
    dataset = replace(dataset, split=Split(train, validation, dataset.split.test))
    start = Experiment.of(dataset, settings=TrainingSettings(seed=seed))
    return headline(train_to_end(start))


def equation_from(data: object, terms: int, options: Options) -> tuple[Experiment, Report]:
    """Find the best equation, and report on it."""
    most = EquationSettings.of(equation=terms).equation or terms
    if options.get("max_weights") is not None:
        raise StudioError("An equation's size is its number of terms. Leave max-weights out.")
    dataset = Dataset.of(*source_from(data, options))
    check_goal(pick(ThresholdGoal, options), dataset)
    found = find_equations(dataset, most)
    experiment = experiment_of(found, found.best).deciding(pick(DecisionSettings, options))
    report, network = training_report(experiment), network_headline(dataset)
    return experiment, report | {
        "target": dataset.targets[0].name,
        "equation": equation_text(experiment),
        "terms": len(found.best.terms),
        "sizes": [{"terms": len(each.terms), "rmse": each.rmse} for each in found.by_size],
        "network": network.score and network.score.as_json() | {"headline": network.claim},
        "notes": [*report["notes"], ERRORS_NOTE],
    }
