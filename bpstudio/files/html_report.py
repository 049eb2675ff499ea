"""A report on the open run, as one HTML file that needs nothing else."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from bpstudio.files.atomic import replacing
from bpstudio.files.svg_chart import svg_figure
from bpstudio.study.evaluation.assessment import HEADINGS, Assessment
from bpstudio.study.evaluation.caveats import caveats
from bpstudio.study.evaluation.coefficients import coefficients
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.evaluation.scores import scores
from bpstudio.study.evaluation.uncertainty import noise_summary
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.training import training_notes, why_stopped
from bpstudio.study.pictures import score_charts
from bpstudio.study.pictures.fit import confusion
from bpstudio.study.workspace import kept_runs
from bpstudio.study.workspace.workspace import KeptRun, Workspace
from bpstudio.wording import counted, figure

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 900px; margin: 2em auto; padding: 0 1em;
  color: #1c2127; background: #fff }
table { border-collapse: collapse; margin: 0.8em 0; display: block; overflow-x: auto }
th, td { text-align: left; padding: 2px 18px 2px 0; border-bottom: 1px solid #ccd2d8 }
figure { display: inline-block; vertical-align: top; width: 420px; margin: 0 20px 1em 0 }
figcaption { color: #5c6670; font-size: 13px }
"""


def save_report(state: Workspace, path: Path) -> None:
    experiment = state.experiment
    title = escape(f"Report on {experiment.dataset.table.name}")
    page = [
        f'<!DOCTYPE html><html lang="en"><head><meta charset="utf-8"><title>{title}</title>',
        f"<style>{_STYLE}</style></head><body><h1>{title}</h1>",
        *_data(experiment),
        *_network(experiment),
        *_scores(Assessment.of(experiment)),
        *_noise_and_coefficients(experiment),
        *_kept(state.kept),
        "</body></html>",
    ]
    with replacing(path) as file:
        file.write("\n".join(page).encode(errors="replace"))


def _data(experiment: Experiment) -> Iterator[str]:
    dataset, parts = experiment.dataset, experiment.encoded.parts.items()
    yield "<h2>Data</h2>"
    yield _table(
        [
            ("Task", dataset.task),
            ("Target", ", ".join(column.name for column in dataset.targets)),
            ("Inputs", ", ".join(column.name for column in dataset.inputs)),
            ("Rows", ", ".join(f"{len(rows):,} {part}" for part, rows in parts)),
        ]
    )
    notes = [*leak_notes(dataset), *caveats(experiment), *dataset.notes, *dataset.schema.guesses]
    yield _notes(notes)


def _network(experiment: Experiment) -> Iterator[str]:
    setup = experiment.setup
    rows = [
        ("Layers", kept_runs.layers(experiment)),
        ("Weights", f"{experiment.network.size:,}"),
        ("Loss", setup.loss),
        *(("How it was made", step) for step in experiment.made_by or ["Not trained yet."]),
    ]
    # The Train tab's settings had no part in weights that a search or a pruning left.
    by_train = experiment.run.epoch > experiment.origin.epoch
    training = (setup.optimizer, setup.settings) if by_train else ()
    for settings in (*training, experiment.dataset.settings):
        for each in settings.declarations():
            if (value := getattr(settings, each.name)) not in (None, (), ""):
                rows.append((each.title, _setting(value)))
    yield "<h2>Network and settings</h2>" + _table(rows)
    yield _notes([*training_notes(experiment), why_stopped(experiment) if by_train else ""])


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(_setting, value))
    return figure(value, 6) if isinstance(value, float) else str(value)


def _scores(found: Assessment) -> Iterator[str]:
    if not (classes := found.classes):
        for index, target in enumerate(found.experiment.dataset.targets):
            yield f"<h2>Scores for {escape(target.name)}</h2>" + _table(
                found.table(index), HEADINGS
            )
            yield svg_figure("Predicted against actual", score_charts.agreement(found, index))
            yield svg_figure("Residuals", score_charts.residuals(found, index))
        return
    yield "<h2>Scores</h2>" + _table(found.table(), HEADINGS)
    if len(classes) == 2:
        threshold = found.experiment.setup.threshold
        yield _notes([f"The network answers {classes[1]} above a probability of {threshold:g}."])
    part = list(found.predicted)[-1]
    counts = zip(classes, confusion(found.experiment, part).counts.tolist(), strict=True)
    yield f"<h3>Confusion matrix, {counted(len(found.actual[part]), f'{part} row')}</h3>"
    yield _table([(name, *row) for name, row in counts], ("Actual ↓ Predicted →", *classes))
    for index in range(len(classes) == 2, len(classes)):
        yield svg_figure(f"ROC: {classes[index]}", score_charts.roc(found, index))
        yield svg_figure(f"Calibration: {classes[index]}", score_charts.calibration(found, index))


def _noise_and_coefficients(experiment: Experiment) -> Iterator[str]:
    if noise := noise_summary(experiment):
        yield "<h2>Noise</h2>" + _table(noise)
    rows = [
        (
            each.name,
            figure(each.value, 6),
            "–" if each.std_error is None else figure(each.std_error, 6),
        )
        for each in coefficients(experiment)
    ]
    if rows:
        yield "<h2>Coefficients</h2>" + _table(rows, ("Input", "Coefficient", "Std. error"))


def _kept(runs: Sequence[KeptRun]) -> Iterator[str]:
    rows = []
    for run in runs:
        each = run.experiment
        figures = (f"{s.measure} {s.figure}" if s else "–" for s in scores(each).values())
        rows.append((run.name, each.dataset.table.name, kept_runs.description(each), *figures))
    if rows:
        yield "<h2>Kept runs</h2>" + _table(rows, ("Run", "Data", "Network", *HEADINGS[2:]))


def _table(rows: Iterable[Sequence[object]], headings: Sequence[str] = ()) -> str:
    lines = [_tagged("th", headings), *(_tagged("td", row) for row in rows)]
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines if line) + "</table>"


def _notes(notes: Iterable[str]) -> str:
    return _tagged("p", filter(None, notes))


def _tagged(tag: str, texts: Iterable[object]) -> str:
    return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for text in texts)
