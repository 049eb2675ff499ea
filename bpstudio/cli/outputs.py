"""How commands write their files, and what those that train can save."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path

import click

from bpstudio.cli import printing
from bpstudio.cli.flags import PATH, is_on
from bpstudio.data.joining import without_test_rows
from bpstudio.errors import StudioError
from bpstudio.files import exports
from bpstudio.files.model_file import read_model
from bpstudio.files.table_file import check_table_name, planned_table, renaming_notes
from bpstudio.files.training_files import training_data_of
from bpstudio.files.writing import Plan, Planned, Source, insist, write
from bpstudio.study.evaluation.cross_validation import held_out_answers
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.model.model import Model
from bpstudio.wording import joined

sets_out_flag = click.option(
    "--sets-out", type=PATH, metavar="CSV", help="Save the rows, each with the set that it was in."
)


def check_files(plan: Plan, *sources: Source) -> None:
    """Refuse to replace what ought to be kept, unless the command has --force."""
    insist(plan, *sources, force=is_on("force"), flag="--force")


def write_files(plan: Plan, *sources: Source) -> None:
    check_files(plan, *sources)
    if written := write(plan):
        printing.show_notes([f"Wrote {joined(list(map(str, written)))}."])


def check_outputs(out: Path | None, table_out: Path | None, *sources: Source) -> None:
    """Check the names of a command's files before it does its work."""
    if table_out:
        check_table_name(table_out)
    check_files([Planned(path) for path in (out, table_out) if path], *sources)


def model_to_change(path: Path, out: Path | None, sets_out: Path | None) -> Model:
    """Read a model that `out` may replace. Neither output may replace its training data."""
    check_outputs(None, sets_out, path)
    check_outputs(out, sets_out, training_data_of(model := read_model(path)))
    return model


def save_outputs(
    experiment: Experiment,
    out: Path | None,
    sets_out: Path | None,
    others: Mapping[Path, Experiment] | None = None,
) -> None:
    """Save the model, the sets and any other models. A name of no known kind gets a model file.

    A model whose export is refused is saved as a model file beside it, so that no work is lost.
    """
    plan: list[Planned] = []
    refusals: list[str] = []
    for path, each in {**({out: experiment} if out else {}), **(others or {})}.items():
        format = exports.BY_EXTENSION.get(path.suffix.lower(), "model")
        model = Model.of(each)
        try:
            plan += exports.planned(model, path, format)[1]
        except StudioError as error:
            taken = {out, *(others or {}), *(file.path for file in plan)}
            names = (path.with_name(f"{path.stem}{f'-{n}' * (n > 1)}.json") for n in count(1))
            spare = next(name for name in names if not name.exists() and name not in taken)
            plan += exports.planned(model, spare)[1]
            refusals.append(
                f"{path} was not written. {error} The model is saved as {spare}, "
                "which bpstudio export can take."
            )
    if sets_out:
        dataset = experiment.dataset
        table, _ = without_test_rows(dataset.schema.source, dataset.settings)
        sets = dataset.set_names
        if (held := held_out_answers(experiment, quick=True)) and held.is_forecast:
            sets[held.rows] = "test"  # they gave the test score, before they trained
        plan.append(planned_table(sets_out, table, added := {"set": sets[: table.rows]}))
        printing.show_notes(renaming_notes(table, added))
    write_files(plan)
    if refusals:
        raise StudioError(" ".join(refusals))
