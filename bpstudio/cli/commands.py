"""The commands: parse, call the study, print."""

import sys
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from bpstudio.cli import printing
from bpstudio.cli.comparing import compare
from bpstudio.cli.exploring import explain, optimize
from bpstudio.cli.fitting import fit
from bpstudio.cli.flags import (
    PATH,
    data_argument,
    flags,
    json_flag,
    model_argument,
    model_out_flag,
    optimizer_flag,
)
from bpstudio.cli.outputs import (
    check_files,
    check_outputs,
    force_flag,
    save_outputs,
    sets_out_flag,
    write_files,
)
from bpstudio.cli.planning import plan
from bpstudio.cli.racing import race
from bpstudio.cli.reshaping import grow, prune
from bpstudio.cli.teaching import homework, mark, record
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.reading import ReadOptions
from bpstudio.data.schema import Schema
from bpstudio.errors import StudioError
from bpstudio.files import exports
from bpstudio.files.exports.base import ExportSettings
from bpstudio.files.model_file import read_model
from bpstudio.files.report import evaluation_page
from bpstudio.files.samples import planned_samples, sample_files
from bpstudio.files.table_file import (
    TABLE_KINDS,
    check_table_name,
    planned_table,
    renaming_notes,
    write_table,
)
from bpstudio.files.training_files import training_data_of
from bpstudio.files.writing import Planned, write
from bpstudio.study.evaluation.report import table_report, training_report
from bpstudio.study.evaluation.thresholds import check_goal, trying_goal
from bpstudio.study.experiment.options import (
    TRAIN_OPTIONS,
    experiment_from,
    pick,
    source_from,
    table_from,
)
from bpstudio.study.experiment.settings import ThresholdGoal
from bpstudio.study.experiment.training import one_blas_thread, train_to_end, why_stopped
from bpstudio.study.model.evaluating import evaluation, scored_predictions
from bpstudio.study.model.reopening import experiment_going_on


@click.command()
@data_argument
@flags(ReadOptions, DataSettings)
@json_flag
def inspect(data: Path, as_json: bool, **options: Any) -> None:
    """Show how the file is read."""
    schema = Schema.of(*source_from(data, options))
    printing.show(table_report(schema), as_json, printing.table_text)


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
    data: Path,
    out: Path | None,
    sets_out: Path | None,
    model: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Train the network you describe."""
    check_outputs(out, sets_out, data, options["test_file"])
    if model:
        check_outputs(None, sets_out, model)
        check_outputs(out, sets_out, training_data_of(loaded := read_model(model)))
        experiment = experiment_going_on(loaded, data, options)
    else:
        experiment = experiment_from(data, options)
    check_goal(goal := pick(ThresholdGoal, options), experiment.dataset)
    with tqdm(unit=" epochs", leave=False, disable=None) as bar:
        experiment = train_to_end(experiment, lambda _: bar.update())
    if experiment.run.stop == "diverged":
        raise StudioError(why_stopped(experiment))
    experiment, unmet = trying_goal(experiment, goal)
    save_outputs(experiment, out, sets_out)
    printing.show(training_report(experiment), as_json, printing.training_text)
    if unmet:
        raise StudioError(unmet)


@click.command()
@model_argument
@data_argument
@click.option("--out", type=PATH, help=f"Write here, as {', '.join(TABLE_KINDS)}.")
@click.option(
    "--details", is_flag=True, help="Add the 95% interval, and whether a row is unfamiliar."
)
@force_flag
@flags(ReadOptions)
def predict(model: Path, data: Path, out: Path | None, details: bool, **options: Any) -> None:
    """Add the model's answers to each row of a file."""
    loaded = read_model(model)
    check_outputs(None, out, data, model, training_data_of(loaded))
    table = table_from(data, options, loaded.known)
    if out:
        check_table_name(out, table.rows)
    with one_blas_thread():
        predictions = scored_predictions(loaded, table)
    columns = predictions.columns | (predictions.details if details else {})
    printing.show_notes([*renaming_notes(table, columns), *predictions.notes])
    if out is None:
        write_table(sys.stdout.buffer, table, columns)
    else:
        write_files([planned_table(out, table, columns)])


_QUESTION = [flag for flag in optimize.params if flag.name not in ("model", "data", "as_json")]


@click.command(params=list(_QUESTION))
@model_argument
@data_argument
@click.option("--report", "page", type=PATH, metavar="HTML", help="Write a report for a reviewer.")
@force_flag
@flags(ReadOptions)
@json_flag
def evaluate(model: Path, data: Path, page: Path | None, as_json: bool, **options: Any) -> None:
    """Score a model on rows that have the target, and that it has not learned from."""
    loaded = read_model(model)
    check_outputs(page, None, model, data, training_data_of(loaded))
    asked = {str(flag.name): value for flag in _QUESTION if (value := options.pop(str(flag.name)))}
    if asked and not page:
        raise StudioError("An aim and its rules are for the report. Give --report too.")
    with one_blas_thread():
        report = evaluation(loaded, table := table_from(data, options, loaded.known))
        if page:
            write_files([Planned(page, evaluation_page(loaded, model, table, data, asked))])
    printing.show(report, as_json, printing.evaluation_text)


@click.command()
@model_argument
@click.option("--out", type=PATH, required=True, help=f"One of {', '.join(exports.BY_EXTENSION)}.")
@click.option(
    "--format",
    type=click.Choice(list(exports.FORMATS), case_sensitive=False),
    help="Unless given, the extension decides.",
)
@force_flag
@flags(ExportSettings)
def export(model: Path, out: Path, format: str | None, **options: Any) -> None:
    """Write a model for use elsewhere, and check it against the studio."""
    settings, loaded = pick(ExportSettings, options), read_model(model)
    check_outputs(out, None, model, training_data_of(loaded))
    made, files = exports.planned(loaded, out, format, settings)
    write_files(files)
    printing.show_notes(made.check())


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@force_flag
def samples(folder: Path) -> None:
    """Copy the sample files that the manual uses into FOLDER, or into the current folder."""
    check_files(plan := planned_samples(folder))
    write(plan)
    click.echo("\n".join(str(folder / name) for name in sample_files()))


COMMANDS = (
    samples,
    inspect,
    train,
    fit,
    race,
    prune,
    grow,
    compare,
    predict,
    evaluate,
    explain,
    optimize,
    plan,
    export,
    record,
    homework,
    mark,
)
