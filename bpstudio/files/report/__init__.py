"""A report for a reviewer, as one HTML file that needs nothing else."""

import hashlib
import io
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpstudio.data.computed import reached
from bpstudio.data.encoders.encoding import column_inputs
from bpstudio.data.reading import file_digest, read_text
from bpstudio.data.sharing import used_table
from bpstudio.data.table import Table
from bpstudio.errors import StudioError
from bpstudio.files.html_text import html_table, page, paragraphs, tagged
from bpstudio.files.model_file import model_bytes
from bpstudio.files.report import description, scores
from bpstudio.files.report.summary import STYLE, summary
from bpstudio.files.table_file import write_table
from bpstudio.files.writing import Plan, Planned, stamp
from bpstudio.study.evaluation.assessment import Assessment
from bpstudio.study.evaluation.caveats import caveats
from bpstudio.study.evaluation.headline import headline
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.evaluation.promise_cost import promise_cost
from bpstudio.study.evaluation.verdict import verdict
from bpstudio.study.experiment.advice import training_notes, why_stopped
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.explore.importance import Importances
from bpstudio.study.explore.measured import Measured
from bpstudio.study.explore.question import Question, with_named_formulas
from bpstudio.study.model.evaluating import evaluation
from bpstudio.study.model.model import Model
from bpstudio.study.model.reopening import experiment_from_model
from bpstudio.study.model.seen_rows import recorded_dataset
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import as_flags, counted, file_name

_WHERE_TO_RUN = "Run it in the folder that holds these two files."


def evaluation_page(
    model: Model, model_file: Path, table: Table, data_file: Path, asked: Mapping[str, Any]
) -> bytes:
    """Return the report of `evaluate --report`. `asked` has any options of `optimize`."""
    options = dict(asked)
    named = with_named_formulas(model, options.pop("column", ()))
    question = Question.of_options(named, **options) if asked else None
    experiment = None
    with suppress(StudioError):  # a few rows are enough to score, but not to split
        experiment = experiment_from_model(model, table)
    same = experiment is not None and recorded_dataset(model, table) is not None
    report, found = evaluation(model, table), Importances.of(experiment) if experiment else None
    quality = _quality(model, experiment) if experiment and same else scores.in_words(model, report)
    measured = Measured.of_table(model, table) if question else None
    parts = [
        summary(named, quality, found, question, measured),
        *_data(model, table, file_name(data_file), experiment if same else None),
        *description.making(model),
    ]
    parts += scores.headline(report)
    if experiment:
        parts += (
            scores.by_set(Assessment.of(experiment))
            if same
            else scores.on_new_rows(model, table, experiment.dataset)
        )
    parts += description.behaviour(model, found)
    return _page(table, [*parts, *_command(str(model_file), str(data_file), table)])


def unchanged_file(table: Table) -> Path | None:
    """Return the file that still holds just these rows. Without one, a report copies them."""
    path, written = table.file or (None, 0)
    return path if path and (stamp(path) or [None])[0] == written else None


def planned_report(state: Workspace, path: Path) -> Plan:
    """Plan a report, and beside it the files that its command needs."""

    def is_ours(file: Path) -> bool:
        return path.is_file() and file_digest(file).encode() in path.read_bytes()

    experiment = state.experiment
    model, table = Model.of(experiment), experiment.dataset.schema.source
    saved = model_bytes(model)
    beside = [Planned(path.with_suffix(".model.json"), saved, False, is_ours)]
    if not (data_file := unchanged_file(table)):
        data_file = path.with_suffix(".data.csv")
        write_table(file := io.BytesIO(), used_table([experiment.dataset]), {})
        beside.append(Planned(data_file, copy := file.getvalue(), False, is_ours))
        table = read_text(file_name(data_file), copy.decode(), known=model.known)
        table = replace(table, digests=(hashlib.sha256(copy).hexdigest(),))
    notes = [
        "" if experiment.origin.search else promise_cost(experiment),  # a search's is in its steps
        *training_notes(experiment),
        why_stopped(experiment) if experiment.run.epoch > experiment.origin.epoch else "",
    ]
    aimed = state.question.has_aim and not state.guest  # a guest model's question is not this one's
    found, question = Importances.of(experiment), state.question if aimed else None
    measured = Measured.of_dataset(model, experiment.dataset) if question else None
    parts = [
        summary(model, _quality(model, experiment), found, question, measured),
        *_data(model, table, file_name(data_file), experiment),
        *description.data_changes(experiment.dataset),
        *description.making(model),
        paragraphs(notes),
    ]
    parts += scores.headline(evaluation(model, table))
    parts += [*scores.by_set(Assessment.of(experiment)), *scores.noise_and_coefficients(experiment)]
    parts += [*description.behaviour(model, found), *scores.kept(state.kept)]
    parts += _command(beside[0].path.name, data_file.name, table)
    digest = f"The model file's SHA-256 is {hashlib.sha256(saved).hexdigest()}."
    content = _page(experiment.dataset.table, [*parts, paragraphs([_WHERE_TO_RUN, digest])])
    return [Planned(path, content), *beside]


def _quality(model: Model, experiment: Experiment) -> list[str]:
    """Give the recorded headline, after its plain form if these rows give the same score."""
    recorded = model.provenance.headline
    plain = verdict(experiment) if headline(experiment).sentence == recorded else recorded
    return [plain, recorded, model.promise]


def _page(table: Table, parts: Iterable[str]) -> bytes:
    return page(f"Report on {table.name}{', as mended' * table.differs_from_file}", parts, STYLE)


def _data(model: Model, table: Table, name: str, own: Experiment | None) -> Iterator[str]:
    """Describe the data. `own` is given if the model was trained on this very table."""
    inputs = [encoder.name for encoder in column_inputs(model.inputs)]
    read = reached(model.formulas, (*inputs, *model.targets))
    used = {column.name for name in read if (column := table.find(name))}
    used |= {formula.name for formula in model.formulas}
    rows = [
        ("File", f"{name}, with {counted(table.rows, 'row')}"),
        ("SHA-256", ", ".join(table.digests)),
        ("Task", model.outputs.task),
        ("Target", ", ".join(model.targets)),
        ("Inputs", ", ".join(inputs)),
        (
            "Columns left out",
            ", ".join(c.name for c in table.columns if c.name not in used) or "none",
        ),
    ]
    rows += [("Formula column", formula.text) for formula in model.formulas]
    rows += [("Filter", rule) for rule in model.provenance.data.where]
    notes = table.notes
    if own:
        dataset, parts = own.dataset, own.encoded.parts.items()
        rows.append(("Rows", ", ".join(f"{len(each):,} {part}" for part, each in parts)))
        rows.append(("Rows left out", f"{dataset.table.rows - len(dataset.used):,}"))
        notes = (*leak_notes(dataset), *caveats(own), *dataset.notes, *dataset.schema.guesses)
    # A note on an ignored column may quote its cells.
    columns = (*table.columns, *(own.dataset.table.columns if own else ()))
    private = {note for c in columns if c.name not in used for note in c.notes}
    yield tagged("h2", "Data") + html_table(rows) + paragraphs(n for n in notes if n not in private)


def _command(model_file: str, data_file: str, table: Table) -> Iterator[str]:
    files = (f"./{name}" if name.startswith("-") else name for name in (model_file, data_file))
    flags = map("=".join, as_flags(dict(table.given or ())))
    yield (
        tagged("h2", "The command that gives these scores")
        + f"<pre>{tagged('code', shlex.join(['bpstudio', 'evaluate', *files, *flags]))}</pre>"
    )
