"""One function for each picture of a fit. Each returns its caption and its key of colours."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtGui import QColor

from bpstudio.arrays import Floats
from bpstudio.data.dataset import Dataset
from bpstudio.data.split import PARTS
from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.data_points import class_heights, class_key, draw_groups, sample_note
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.plots.shading import LEAST_LEAD, boundaries, enlarged
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.widgets import theme
from bpstudio.study.pictures.fit import Agreement, Confusion, Curve, Field
from bpstudio.ticks import round_ticks
from bpstudio.wording import counted, figure

Caption = tuple[str, dict[str, str]]
_MOST_NAMED = 8  # hidden units


def curve(
    plot: Plot, dataset: Dataset, picture: Curve, target: int, truth: Floats | None
) -> Caption:
    colours, x, column = theme.current(), dataset.inputs[0], dataset.targets[target]
    across = (picture.xs[0], picture.xs[-1])
    if dataset.task == "classification":
        classes = len(column.levels)
        palette = [colours.series(index) for index in range(classes)]
        for index in range(classes == 2, classes):
            name = f"p({column.levels[index]})"
            plot.line(name, picture.xs, picture.answers[:, index], palette[index], 2, name=name)
        draw_groups(plot, dataset, x.numbers, class_heights(column), column.codes, palette)
        up = f"p({column.levels[1]})" if classes == 2 else "probability"
        plot.name_axes(x.title, up, (x.date, False))
        plot.frame(across, (-0.08 if classes == 2 else -0.25, 1.08))
        return sample_note(dataset), class_key(dataset)
    parts = [part for part, rows in zip(PARTS, dataset.split, strict=True) if len(rows)]
    key = {part: colours.part(part) for part in parts} | {"network": colours.ink}
    xs, notes = picture.xs, [sample_note(dataset)]
    if shares := picture.shares:
        level = [picture.answers.mean()] * 2
        plot.line("level", across, level, colours.quiet, dashed=True, layer=0)
        notes.append("Each unit's height above the dashed level adds up to the network's.")
    few = len(shares) <= _MOST_NAMED
    plot.naming = few and bool(shares) and plot.box.width() > 350
    for index, (name, share) in enumerate(shares.items()):
        colour, shown = colours.series(index), name * few
        plot.line(("unit", name), xs, share, colour, 1.8 if few else 1, layer=1, name=shown)
    if picture.samples is not None:
        plot.lines(
            "posterior", xs, picture.samples[..., target], theme.faded(colours.positive, 0.7)
        )
        key["from the posterior"] = colours.positive
    if picture.band:
        low, high = (end[:, target] for end in picture.band)
        _draw_band(plot, xs, low, high)
        key["95% interval"] = colours.quiet
    if truth is not None and not shares:
        plot.line("true", truth[0], truth[1], colours.negative, 1.5, dashed=True, name="true curve")
        key["true curve"] = colours.negative
    sets, palette = dataset.split.sets(dataset.table.rows), list(map(colours.part, PARTS))
    draw_groups(plot, dataset, x.numbers, column.numbers, sets, palette)
    plot.line("fit", xs, picture.answers[:, target], colours.ink, 2, layer=4, name="network")
    plot.name_axes(x.title, column.title, (x.date, False))
    plot.frame(across, extent(column.numbers[dataset.used], margin=0.25))
    return " ".join(notes), key


def _draw_band(plot: Plot, xs: Floats, low: Floats, high: Floats) -> None:
    colour = theme.current().quiet
    plot.line("95% low", xs, low, colour, dashed=True, layer=1)
    plot.line("95% high", xs, high, colour, dashed=True, layer=1)
    plot.band("band", xs, low, high, theme.faded(colour, 0.15), layer=-1)


def class_field(plot: Plot, dataset: Dataset, picture: Field) -> Caption:
    colours, column = theme.current(), dataset.targets[0]
    palette = [colours.series(index) for index in range(len(column.levels))]
    answers = np.nan_to_num(picture.answers)
    probabilities = picture.decision.levelled(answers)
    paper = theme.rgb(colours.paper)
    uniform = 1 / len(palette)
    confidence = (probabilities.max(axis=2, keepdims=True) - uniform) / (1 - uniform)
    hues = np.array([theme.rgb(colour) for colour in palette])[probabilities.argmax(axis=2)]
    pixels = paper + 0.42 * np.maximum(confidence, 0) * (hues - paper)
    _draw_field(plot, dataset, picture, enlarged(pixels, 2 * len(pixels)).astype(np.uint8))
    two = len(palette) == 2
    probability = answers[..., 1] if two else probabilities.max(axis=2)
    quantity = f"p({column.levels[1] if two else 'likeliest class'})"
    plot.record_grid("field", picture.xs, picture.ys, probability, quantity)
    x, y = boundaries(picture.xs, picture.ys, probabilities).T
    plot.line("boundary", x, y, colours.ink, 1.4)
    across, up = dataset.inputs
    draw_groups(plot, dataset, across.numbers, up.numbers, column.codes, palette)
    level = "The classes are equally likely everywhere. " * bool(confidence.max() < LEAST_LEAD)
    return level + sample_note(dataset), class_key(dataset)


def number_field(
    plot: Plot, dataset: Dataset, picture: Field, target: int, bar: ColourBar
) -> Caption:
    colours, column = theme.current(), dataset.targets[target]
    low, high = extent(column.numbers[dataset.used], margin=0)
    low, high = (low, high) if high > low else (low - 1, high + 1)  # an exercise may have one row
    middle, half = (low + high) / 2, (high - low) / 2
    grid = enlarged(np.nan_to_num(picture.answers[..., target]), 2 * len(picture.xs))
    _draw_field(plot, dataset, picture, colours.signed((grid - middle) / half))
    plot.record_grid("field", picture.xs, picture.ys, picture.answers[..., target], column.name)
    shades = colours.signed(np.linspace(-1, 1, 11))
    groups = np.nan_to_num(5 + 5 * (column.numbers - middle) / half).round().astype(np.int64)
    across, up = dataset.inputs
    palette = [QColor(*shade).name() for shade in shades.tolist()]
    xs = np.where(column.missing, np.nan, across.numbers)  # such a row has no colour to show
    draw_groups(plot, dataset, xs, up.numbers, groups, palette, edge=colours.quiet)
    ticks = {(at - low) / (high - low): figure(at, 6) for at in round_ticks(low, high, 6)}
    bar.show(colours.signed(np.linspace(-1, 1, 64)), ticks, column.name)
    return f"Points show the data. {sample_note(dataset)}", {}


def _draw_field(plot: Plot, dataset: Dataset, picture: Field, pixels: theme.Pixels) -> None:
    across, up = (picture.xs[0], picture.xs[-1]), (picture.ys[0], picture.ys[-1])
    plot.picture("field", pixels, across, up)
    x, y = dataset.inputs
    plot.name_axes(x.title, y.title, (x.date, y.date))
    plot.frame(across, up)


def agreement(plot: Plot, dataset: Dataset, picture: Agreement, target: int) -> Caption:
    colours, column = theme.current(), dataset.targets[target]
    for part, (predicted, actual) in picture.pairs.items():
        colour = theme.faded(colours.part(part), 0.45 if part == "train" else 0.85)
        plot.dots(part, actual[:, target], predicted[:, target], colour, 5)
    span = extent(column.numbers[dataset.used], margin=0.1)
    plot.line("equal", span, span, colours.quiet, dashed=True, layer=4)
    plot.record(("line", "equal"), "", None)
    plot.name_axes(f"actual {column.title}", "predicted")
    plot.frame(span, span)
    return sample_note(dataset), {part: colours.part(part) for part in picture.pairs}


def confusion(plot: Plot, dataset: Dataset, picture: Confusion, part: str) -> Caption:
    colours, counts, classes = theme.current(), picture.counts, dataset.targets[0].levels
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    right = np.where(np.eye(len(counts), dtype=bool), 1, -1)
    span = (-0.5, len(counts) - 0.5)
    plot.picture("counts", colours.signed(0.6 * right * np.sqrt(shares)), span, span)
    room = min(plot.box.width() / len(str(counts.max())) * 1.6, plot.box.height()) / len(counts)
    if room >= plot.fontMetrics().ascent():
        plot.notes("counts", [(j, i, str(counts[i, j])) for i, j in np.argwhere(counts).tolist()])
    plot.name_axes("predicted", "actual")
    plot.frame(span, span)

    def describe(x: float, y: float) -> str:
        actual, predicted = np.clip([round(y), round(x)], 0, len(counts) - 1).tolist()
        rows = counted(counts[actual, predicted], "row")
        return f"{rows} of {classes[actual]}, predicted as {classes[predicted]}"

    plot.describe = describe
    return f"{np.trace(counts):,} of {counted(counts.sum(), f'{part} row')} right", {}


def confusion_numbers(classes: Sequence[str], picture: Confusion) -> Columns:
    counts = zip(classes, picture.counts.T.tolist(), strict=True)
    return {"actual": classes, **{f"predicted {name}": column for name, column in counts}}
