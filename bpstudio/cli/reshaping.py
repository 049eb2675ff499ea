"""The prune and grow commands."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from bpstudio.cli import printing
from bpstudio.cli.flags import (
    Command,
    data_argument,
    flags,
    force_flag,
    json_flag,
    model_argument,
    model_out_flag,
    optimizer_flag,
)
from bpstudio.cli.outputs import check_outputs, model_to_change, save_outputs, sets_out_flag
from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.reading import ReadOptions
from bpstudio.errors import StudioError
from bpstudio.settings import Settings
from bpstudio.study.evaluation.report import Report
from bpstudio.study.experiment.advice import why_stopped
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.options import experiment_from, pick, table_from
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.model.reopening import experiment_from_model
from bpstudio.study.reshaping.growing import GROWERS
from bpstudio.study.reshaping.method import Method
from bpstudio.study.reshaping.pruning import PRUNERS
from bpstudio.study.reshaping.report import reshaping_report
from bpstudio.study.reshaping.session import Session
from bpstudio.wording import counted, listed

Methods = Mapping[str, type[Method]]

_TRAINING: list[type[Settings]] = [ReadOptions, DataSettings, Architecture, TrainingSettings]
_TRAINING += OPTIMIZERS.values()


def _method_flag(methods: Methods, default: str) -> Callable[[Command], Command]:
    choice = click.Choice(list(methods), case_sensitive=False)
    help = " ".join(f"{name}: {method.summary}" for name, method in methods.items())
    return click.option("--method", type=choice, default=default, show_default=True, help=help)


@click.command()
@model_argument
@data_argument
@_method_flag(PRUNERS, "obd")
@model_out_flag
@sets_out_flag
@force_flag
@click.option(
    "--train-first/--no-train-first",
    default=True,
    help="Train to a minimum before the first step, if the network is not at one.",
)
@flags(*PRUNERS.values(), ReadOptions)
@json_flag
def prune(
    model: Path,
    data: Path,
    method: str,
    out: Path | None,
    sets_out: Path | None,
    train_first: bool,
    **options: Any,
) -> None:
    """Remove the weights that a model can do without."""
    check_outputs(out, sets_out, data)
    pruner, options = _method_from(PRUNERS, method, options, ReadOptions)
    loaded = model_to_change(model, out, sets_out)
    experiment = experiment_from_model(loaded, table_from(data, options, loaded.known))
    with one_blas_thread():
        notes = [f"The model had {counted(experiment.network.size, 'weight')}."]
        if objection := pruner.needs_training_reason(experiment):
            done = "It was trained further first." if train_first else "It was pruned as it stood."
            notes.append(f"{objection} {done}")
        session = Session.start(pruner, experiment, train_first=train_first)
        _finish(session, notes, out, sets_out)


@click.command()
@data_argument
@_method_flag(GROWERS, "cascade")
@model_out_flag
@sets_out_flag
@force_flag
@optimizer_flag
@flags(*GROWERS.values(), *_TRAINING, but=("restarts",))
@json_flag
def grow(data: Path, method: str, out: Path | None, sets_out: Path | None, **options: Any) -> None:
    """Add hidden units until the network is big enough."""
    check_outputs(out, sets_out, data, options["test_file"])
    grower, options = _method_from(GROWERS, method, options, *_TRAINING)
    experiment = experiment_from(data, options)
    with one_blas_thread():
        session = Session.start(grower, experiment, carry_on="hidden" in options)
        _finish(session, [], out, sets_out)


def _method_from(
    methods: Methods, name: str, options: Mapping[str, Any], *others: type[Settings]
) -> tuple[Method, dict[str, Any]]:
    """Return the method with its settings, and the options that are left for other settings."""
    kind = methods[name]
    given = {key for key, value in options.items() if value not in (None, ())}
    left = given.difference(kind.model_fields)
    if foreign := left.difference(["optimizer"], *(other.model_fields for other in others)):
        names = listed([key.replace("_", "-") for key in sorted(foreign)])
        raise StudioError(f"{kind.title} has no setting {names}. Leave it out.")
    return pick(kind, options), {key: options[key] for key in left}


def _finish(session: Session, notes: list[str], out: Path | None, sets_out: Path | None) -> None:
    with tqdm(unit=" epochs", leave=False, disable=None) as bar:
        while not session.ending:
            session = session.advance()
            bar.set_postfix(weights=session.work.experiment.setup.structure.size, refresh=False)
            bar.update(session.epochs - bar.n)
    experiment = session.work.experiment
    if experiment.run.stop == "diverged":
        raise StudioError(why_stopped(experiment))
    save_outputs(experiment, out, sets_out)
    printing.show(reshaping_report(session, notes), _text)


def _text(report: Report) -> list[str]:
    measure = printing.main_measure(report)
    parts = [part for part in ("train", "validation") if report[part]]
    header = ["change", "weights", "units", *(f"{part} {measure}" for part in parts), ""]
    rows = [
        [
            *(step[key] for key in ("change", "weights", "hidden_units")),
            *(step[part][measure] for part in parts),
            "selected" if step["selected"] else "",
        ]
        for step in report["steps"]
    ]
    steps = [*printing.aligned(header, rows), ""] if rows else []
    return [*steps, *printing.training_text(report)]
