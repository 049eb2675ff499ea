"""The report's account of a model: how it was made, how it behaves, and where to trust it."""

from collections.abc import Iterator

import numpy as np

from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import CategoryInput, NumberInput
from bpstudio.files.html_text import html_table, paragraphs, tagged
from bpstudio.files.svg_charts import svg_figure, svg_network
from bpstudio.study.experiment.names import unit_names
from bpstudio.study.explore.importance import Importances
from bpstudio.study.explore.profiles import by_importance, profiles
from bpstudio.study.model.model import Model
from bpstudio.study.pictures.score_charts import Chart, span_of
from bpstudio.study.prediction.rows import row_of
from bpstudio.wording import counted, figure, joined, row_ranges

_MOST_PROFILES, _MOST_LISTED = 12, 30


def data_changes(dataset: Dataset) -> Iterator[str]:
    """List all that was done to the data, for a reviewer."""
    table, settings = dataset.schema.source, dataset.settings
    done = [*table.changes, *(f"Added the formula column {text}." for text in settings.column)]
    done += [f"Kept only the rows where {rule}." for rule in settings.where]
    if settings.leave_out:
        rows = np.unique(settings.leave_out) - 1
        done.append(f"Left out {row_ranges(rows, len(rows))}.")
    if table.differs_from_file:
        done.insert(0, f"These rows are no longer those of {table.name}, which was not altered.")
    if done:
        yield tagged("h2", "What was done to the data") + tagged("p", *done)


def making(model: Model) -> Iterator[str]:
    network, made = model.network, model.provenance
    layers = [f"{len(each.units):,} {each.activation}" for each in network.layers[1:]]
    trained = f"Trained for {counted(made.epochs, 'epoch')}." if made.epochs else "Not trained yet."
    rows = [
        ("Layers", " → ".join([counted(network.topology.inputs, "input"), *layers])),
        ("Weights", f"{network.size:,}"),
        ("Loss", model.loss),
        ("Trained on", made.table or "an unnamed table"),
        ("How it was made", " ".join(step.text for step in made.steps) or trained),
    ]
    # The settings for training had no part in weights that a search or a pruning left.
    kinds = [step.kind for step in made.steps if step.kind != "threshold"]
    by_train = made.epochs and kinds[-1:] in ([], ["training"])
    training = (made.optimizer, made.settings) if by_train and made.optimizer else ()
    for settings in (*training, made.data):
        for each in settings.declarations():
            if (value := getattr(settings, each.name)) not in (None, (), ""):
                rows.append((each.title, _setting(value)))
    yield tagged("h2", "Network and settings")
    yield svg_network(network, unit_names(network, model.inputs, model.outputs)) + html_table(rows)


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(_setting, value))
    return figure(value, 6) if isinstance(value, float) else str(value)


def behaviour(model: Model, found: Importances | None) -> Iterator[str]:
    yield from _profiles(model)
    if found:
        error = "RMSE" if model.bars else "loss"
        rows = "training row" if found.part == "train" else "held-out row"
        yield tagged("h2", "Importance") + paragraphs(
            [
                f"The rise in {error}, from {figure(found.unshuffled)}, when one column is "
                f"shuffled among {counted(found.rows, rows)}."
            ]
        )
        rises = [
            (c.name, figure(c.rise), figure(c.spread, 2)) for c in found.columns[:_MOST_LISTED]
        ]
        yield html_table(rises, ("Input", "Rise", "SD over shuffles"))
    ranges = [
        (
            c.name,
            f"{c.text(c.minimum, 6)} to {c.text(c.maximum, 6)}"
            if isinstance(c, NumberInput)
            else joined(c.levels, most=_MOST_LISTED),
        )
        for c in model.input_encoders
    ]
    ranges += [
        (name, f"{figure(low, 6)} to {figure(high, 6)}")
        for name, (low, high) in zip(model.targets, model.target_ranges, strict=False)
    ]
    yield tagged("h2", "Where it can be trusted") + html_table(ranges, ("Column", "In training"))
    yield paragraphs(
        [
            "Outside these ranges its answer is a guess. So it is for a combination that is unlike "
            "the training rows, which bpstudio predict --details marks as unfamiliar."
        ]
    )


def _profiles(model: Model) -> Iterator[str]:
    names, codes = model.answer_names, model.input_encoders
    two = model.bars is None and len(names) == 2
    shown = [model.decision.positive] if two else list(range(min(len(names), 6)))
    groups = [[index] for index in shown] if model.bars else [shown]
    found = profiles(
        model, row_of(model, {}), by_importance(model)[: max(_MOST_PROFILES // len(groups), 2)]
    )
    yield tagged("h2", "Profiles") + paragraphs(
        ["Each input varies while the others keep their typical values."]
    )
    for group in groups:
        up = span_of(
            *(ends[:, i] for p in found for ends in (p.found.lower, p.found.upper) for i in group)
        )
        for column, steps, each in found:
            encoder = codes[column]
            levels = (
                [encoder.levels[int(s)] for s in steps]
                if isinstance(encoder, CategoryInput)
                else []
            )
            steps = np.arange(float(len(steps))) if levels else steps
            series = {names[i]: (steps, each.answers[:, i]) for i in group}
            if model.bars:
                ends = np.concatenate([each.lower[:, group[0]], each.upper[::-1, group[0]]])
                series["95% interval"] = np.concatenate([steps, steps[::-1]]), ends
            unfamiliar, across = each.unfamiliar.mean(), span_of(steps)
            note = f"Unfamiliar over {unfamiliar:.0%} of this range." if unfamiliar else ""
            axes = encoder.name, names[group[0]] if model.bars else "probability"
            lines, dots = ({}, series) if levels else (series, {})
            chart = Chart(axes, (across, up), (across, (np.nan, np.nan)), note, lines, dots)
            yield svg_figure(encoder.name, chart, levels, bool(encoder.date))
