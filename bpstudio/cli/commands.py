"""The commands: parse, call the study, print."""

import sys
from pathlib import Path
from typing import Any

import click

from bpstudio.cli import printing
from bpstudio.cli.comparing import compare
from bpstudio.cli.exploring import explain, optimize
from bpstudio.cli.fitting import fit, train
from bpstudio.cli.flags import PATH, data_argument, flags, force_flag, json_flag, model_argument
from bpstudio.cli.homework import homework, mark
from bpstudio.cli.outputs import check_files, check_outputs, write_files
from bpstudio.cli.planning import plan
from bpstudio.cli.racing import race
from bpstudio.cli.recording import record
from bpstudio.cli.reshaping import grow, prune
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
from bpstudio.study.evaluation.report import table_report
from bpstudio.study.experiment.options import pick, source_from, table_from
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.model.evaluating import evaluation, scored_predictions


@click.command()
@data_argument
@flags(ReadOptions, DataSettings)
@json_flag
def inspect(data: Path, **options: Any) -> None:
    """Show how the file is read."""
    schema = Schema.of(*source_from(data, options))
    printing.show(table_report(schema), printing.table_text)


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


_QUESTION = [flag for flag in optimize.params if flag.name not in ("model", "data", "json")]


@click.command(params=list(_QUESTION))
@model_argument
@data_argument
@click.option("--report", "page", type=PATH, metavar="HTML", help="Write a report for a reviewer.")
@force_flag
@flags(ReadOptions)
@json_flag
def evaluate(model: Path, data: Path, page: Path | None, **options: Any) -> None:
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
    printing.show(report, printing.evaluation_text)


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
