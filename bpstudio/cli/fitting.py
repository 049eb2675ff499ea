"""The commands that train a network: the one described, or the best that a search finds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from bpstudio.cli import printing
from bpstudio.cli.flags import (
    PATH,
    data_argument,
    flags,
    force_flag,
    json_flag,
    model_out_flag,
    optimizer_flag,
)
from bpstudio.cli.outputs import (
    check_files,
    check_outputs,
    model_to_change,
    save_outputs,
    sets_out_flag,
)
from bpstudio.errors import StudioError
from bpstudio.files.writing import Planned
from bpstudio.study.autofit.reporting import FIT_OPTIONS
from bpstudio.study.equations.search import EquationSettings
from bpstudio.study.evaluation.report import Report
from bpstudio.study.experiment.options import TRAIN_OPTIONS
from bpstudio.study.learning import Learned, fitted, trained


@click.command()
@data_argument
@model_out_flag
@sets_out_flag
@force_flag
@click.option(
    "--from",
    "model",
    type=PATH,
    metavar="MODEL",
    help="Go on from this model. No row that it trained on validates or tests.",
)
@optimizer_flag
@flags(*TRAIN_OPTIONS)
@json_flag
def train(
    data: Path, out: Path | None, sets_out: Path | None, model: Path | None, **options: Any
) -> None:
    """Train the network you describe."""
    check_outputs(out, sets_out, data, options["test_file"])
    earlier = model_to_change(model, out, sets_out) if model else None
    with tqdm(unit=" epochs", leave=False, disable=None) as bar:
        learned = trained(data, options, earlier, lambda _: bar.update())
    save_outputs(learned.experiment, out, sets_out)
    _show(learned, printing.training_text)


@click.command()
@data_argument
@click.option("--out", type=PATH, metavar="MODEL", help="Save the best model, or export it.")
@click.option(
    "--out-smallest",
    type=PATH,
    metavar="MODEL",
    help="Save the smallest network that is nearly as good; failing that, the best.",
)
@sets_out_flag
@force_flag
@flags(*FIT_OPTIONS, EquationSettings)
@json_flag
def fit(
    data: Path, out: Path | None, out_smallest: Path | None, sets_out: Path | None, **options: Any
) -> None:
    """Choose a network by cross-validation, and train it."""
    check_outputs(None, sets_out)
    named = [Planned(path) for path in (out, out_smallest, sets_out) if path]
    check_files(named, data, options["test_file"])
    with printing.percent_bar() as show_done:
        learned = fitted(data, options, show_done)
    smallest = {out_smallest: learned.smallest or learned.experiment} if out_smallest else {}
    save_outputs(learned.experiment, out, sets_out, smallest)
    if out_smallest and not learned.smallest:
        printing.show_notes([f"No smaller network came close, so {out_smallest} is the best."])
    _show(learned, _equation_text if "equation" in learned.report else _trials_text)


def _show(learned: Learned, text: Callable[[Report], list[str]]) -> None:
    """Print the report, and then fail if the goal was not met."""
    printing.show(learned.report, text)
    if learned.unmet:
        raise StudioError(learned.unmet)


def _trials_text(report: Report) -> list[str]:
    header = ["trial", "weights", f"held-out {report['measure']}", "standard error", "share"]
    rows = (
        [
            t["title"],
            t["weights"],
            *([t["failure"], None] if t["failure"] else [t["score"], t["spread"]]),
            f"{t['share']:.0%}" if t["share"] else None,
        ]
        for t in report["trials"]
    )
    return [*printing.aligned(header, rows), "", *printing.training_text(report)]


def _equation_text(report: Report) -> list[str]:
    chosen, network = report["terms"], report["network"]
    sizes = ([s["terms"], s["rmse"], "chosen" * (s["terms"] == chosen)] for s in report["sizes"])
    return [
        f"{report['target']} = {report['equation']}",
        "",
        report["headline"],
        *([f"A default network: {network['headline']}"] if network else []),
        "",
        *printing.records(report["coefficients"], "name", "value", "std_error"),
        "",
        *printing.aligned(["terms", "cross-validated RMSE", ""], sizes),
    ]
