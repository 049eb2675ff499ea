"""The Data tab's plots of the table's columns."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from bpstudio.arrays import Ints
from bpstudio.data.dataset import Dataset
from bpstudio.data.split import PARTS
from bpstudio.data.table import Column
from bpstudio.data.times import date_text
from bpstudio.errors import StudioError
from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.row_plot import RowPlot
from bpstudio.gui.plots.vectors import paint_vectors
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import Choice, row
from bpstudio.gui.widgets.text import described, plain_label
from bpstudio.study.pictures.columns import FAINT, SHADES, Panel, Plotter, Scale, plottable
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted, figure, shortened

_KINDS = {
    "inputs": "Target against each input",
    "scatter": "One column against another",
    "time": "Along time or row order",
    "histogram": "Histogram",
}
_LISTS = {  # each one's kind of plot, label and help
    "plotted_target": ("inputs", "Target", "The target on the vertical axes."),
    "plotted_up": ("scatter", "y", "The column on the vertical axis."),
    "plotted_across": ("scatter", "x", "The column on the horizontal axis."),
    "plotted_colour": ("scatter", "Colour", "The column that colours the points."),
    "traced": ("time", "Show", "The column on the vertical axis."),
    "traced_along": ("time", "Along", "What puts the rows in order."),
    "counted": ("histogram", "Column", "The column whose values are counted."),
}
_HELP = (
    "The table's columns. Click a point or drag over points to select their rows, with Shift to "
    "add more. In a large plot, scroll to zoom, and double-click to go back."
)
_MOST_POINTS, _MOST_SMALL_POINTS = 12_000, 2_500
_Maker = Callable[[Plotter], Panel]
_Made = tuple[list[Panel], Plotter] | str  # or why there are none


class PlotsView(View):
    """Shows one of four kinds of plot, as one large panel or a page of small ones."""

    def __init__(self, document: Document) -> None:
        body = QWidget()
        super().__init__(document, "plots", "Plots", _HELP, body, 2)
        self._grid = QGridLayout(body)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(0)
        self.plot = self._new_plot(small=False)
        self.plot.moved.connect(self.invalidate_soon)  # a closer view has room for more points
        self._bar = ColourBar(self.plot)
        self._small: list[RowPlot] = []
        self.shown: list[RowPlot] = []
        self._dataset: Dataset | None = None
        self._subject: object = None
        # Neither a run's frames, a new size nor a new selection need the panels to be made again.
        self._made: tuple[tuple[object, bytes], _Made] = ((None, b""), "")
        self._drawn: object = None
        self.kind = self.add_choice("kind_of_plot", "Kind of plot", "What is plotted.", _KINDS)
        self.page = self.add_list("page_of_plots", "Page", "Which of the columns are plotted.")
        self.page.setMinimumContentsLength(8)
        self.lists: dict[str, Choice] = {}
        self._labels: dict[str, QWidget] = {}
        (holder := QWidget()).setLayout(line := row())
        for name, (_, label, help) in _LISTS.items():
            self.lists[name] = box = described(Choice(), name, label, help)
            box.setMinimumContentsLength(3)
            box.edited.connect(self.invalidate)
            self._labels[name] = plain_label(label, wrap=False)
            line.addWidget(self._labels[name])
            line.addWidget(box, 1)
        self.add_row(holder)
        self._show_lists()
        document.rows_selected.connect(self.invalidate)

    def _new_plot(self, small: bool) -> RowPlot:
        plot = RowPlot(small)
        plot.setParent(self.body)
        plot.hide()
        plot.picked.connect(self._select)
        plot.opened.connect(partial(self._open, plot))
        plot.box.sigResized.connect(self._lay_out_again)  # the room decides which labels fit
        return plot

    def _select(self, rows: Ints, adding: bool) -> None:
        self.document.select_rows(np.append(rows, self.document.selected_rows) if adding else rows)

    def _open(self, plot: RowPlot) -> None:
        assert plot.panel
        names = [column.name for column in plot.panel.columns]
        if self.kind.value == "time":
            self.lists["traced"].show_value(names[0])
        else:
            self.lists["plotted_across"].show_value(names[0])
            self.lists["plotted_up"].show_value(names[1])
            self.kind.show_value("scatter")
        self.invalidate()

    def _offer(self, dataset: Dataset, columns: dict[str, Column]) -> None:
        """Fill the lists. For another table or target, each goes back to its likeliest entry."""
        names: dict[Any, str] = {name: shortened(name, 40) for name in columns}
        times = {name: names[name] for name in names if columns[name].type != "category"}
        target, plan = dataset.targets[0], dataset.plan
        dates = (name for name, column in columns.items() if column.holds_dates)
        time = plan.by if plan.kind == "time" else next(dates, None)
        offers = {
            "plotted_target": ({c.name: names[c.name] for c in dataset.targets}, target.name),
            "plotted_up": (names, target.name),
            "plotted_across": (names, dataset.inputs[0].name),
            "plotted_colour": ({None: "none", **names}, target.name if target.levels else None),
            "traced": ({None: "every column", **names}, None),
            "traced_along": ({None: "row order", **times}, time if time in times else None),
            "counted": (names, target.name),
        }
        old, self._dataset = self._dataset, dataset
        same = old and (old.table.name, old.targets[0].name) == (dataset.table.name, target.name)
        for name, (options, likeliest) in offers.items():
            box = self.lists[name]
            gone = box.value not in options
            box.set_options(options)
            if gone or not same:
                box.show_value(likeliest if likeliest in options else next(iter(options)))

    def _show_lists(self) -> None:
        for name, box in self.lists.items():
            wanted = _LISTS[name][0] == self.kind.value
            wanted &= name != "plotted_target" or box.count() > 1
            box.setVisible(wanted)
            self._labels[name].setVisible(wanted)

    def _wanted(
        self, dataset: Dataset, columns: dict[str, Column]
    ) -> tuple[list[_Maker], Column | None]:
        """Return what makes each panel that the lists ask for, and the column that colours them."""
        chosen = {name: columns[box.value] for name, box in self.lists.items() if box.value}
        if self.kind.value == "inputs":
            up = chosen["plotted_target"]
            makers = [partial(Plotter.scatter, across=c, up=up) for c in dataset.inputs]
            return [*makers], up if up.levels else None
        if self.kind.value == "scatter":
            across, up = chosen["plotted_across"], chosen["plotted_up"]
            return [partial(Plotter.scatter, across=across, up=up)], chosen.get("plotted_colour")
        if self.kind.value == "time":
            time = chosen.get("traced_along")
            others = [column for column in columns.values() if column is not time]
            traced = [chosen["traced"]] if "traced" in chosen else others
            return [partial(Plotter.trace, column=c, time=time) for c in traced], None
        return [partial(Plotter.histogram, column=chosen["counted"])], None

    def _paged(self, makers: list[_Maker]) -> tuple[list[_Maker], int]:
        """Return the open page's panels, as many as there is room for, and how many abreast."""
        line, count = self.fontMetrics().height(), len(makers)
        abreast = int(np.clip(self.width() // (8 * line), 1, 3))
        if self.kind.value == "time":
            abreast = 1
        most = abreast * int(np.clip(self.height() // (8 * line), 1, 4))
        starts = range(0, count, most)
        self.page.set_options({s: f"{s + 1}–{min(s + most, count)} of {count}" for s in starts})
        self.page.setVisible(count > most)
        if count <= most:
            abreast = min(abreast, max(round(count**0.5), -(-count * abreast // most)))
        return makers[self.page.value :][:most], abreast

    def draw(self, state: Workspace) -> None:
        dataset, selected = state.experiment.dataset, self.document.selected_rows
        columns = plottable(dataset)
        if dataset is not self._dataset:
            self._offer(dataset, columns)
        subject = (self.kind.value, dataset.table.name, *(b.value for b in self.lists.values()))
        if subject != self._subject:
            self._subject = subject
            self.plot.release()
        held = self.plot.held_ranges
        self._show_lists()
        makers, coloured = self._wanted(dataset, columns)
        small = len(makers) > 1
        makers, abreast = self._paged(makers)
        most = _MOST_SMALL_POINTS if small else _MOST_POINTS
        view = (held[:2], held[2:]) if held and not small else None
        asked = ((dataset, subject, self.page.value, len(makers), view), selected.tobytes())
        made = self._made[1] if asked[0] == self._made[0][0] else ""

        def work() -> _Made:
            try:
                if isinstance(made, str):
                    plotter = Plotter(dataset, most, Scale.of(coloured) if coloured else None, view)
                    panels = [make(plotter) for make in makers]
                else:
                    panels, plotter = made
                return [panel.marking(selected, most) for panel in panels], plotter
            except StudioError as error:
                return str(error)

        def show(result: _Made) -> None:
            self._made, self._drawn = (asked, result), asked
            if isinstance(result, str):
                self.show_empty(result)
            else:
                self._place(len(makers) if small else 0, abreast)
                self._show(*result, abreast)

        if asked != self._made[0]:
            self.compute(work, show)
        elif asked != self._drawn:
            show(self._made[1])

    def _place(self, small: int, abreast: int) -> None:
        """Lay out this many small plots, or with none, the large one."""
        self._small += [self._new_plot(small=True) for _ in range(small - len(self._small))]
        self.shown = self._small[:small] or [self.plot]
        for plot in (self.plot, *self._small):
            self._grid.removeWidget(plot)
            plot.setVisible(plot in self.shown)
        for index, plot in enumerate(self.shown):
            self._grid.addWidget(plot, *divmod(index, abreast))
        for index in range(self._grid.columnCount()):  # the first also holds the y axis
            self._grid.setColumnStretch(index, (index < abreast) * (2 if index else 3))
        for index in range(self._grid.rowCount()):
            self._grid.setRowStretch(index, int(index * abreast < len(self.shown)))
        self._grid.activate()

    def _show(self, panels: list[Panel], plotter: Plotter, abreast: int) -> None:
        shades, colour = self._shades(plotter.colour), plotter.colour
        for index, (plot, panel) in enumerate(zip(self.shown, panels, strict=True)):
            plot.show_panel(panel, shades, index % abreast == 0, plot.small and abreast == 1)
        groups = sorted({group for panel in panels for group in panel.dots})
        if colour and not colour.levels:
            ends = [date_text(end, True) if colour.dated else figure(end) for end in colour.ends]
            self._bar.show(_ramp(), dict(enumerate(ends)), colour.title)
        else:
            self._bar.hide()
        if not (colour.levels if colour else self.kind.value == "time"):
            groups = [group for group in groups if group >= SHADES]
        notes = [] if self.plot.for_print else ["Drag over points to select their rows."]
        if count := len(self.document.selected_rows):
            notes = [f"Selected: {counted(count, 'row')}."]
        if self.shown[0].small:
            notes += [] if self.plot.for_print else ["Click a plot to enlarge it."]
        elif gaps := int(np.isnan(panels[0].x.places + panels[0].y.places).sum()):
            notes.append(f"Not drawn: {counted(gaps, 'row')} with a missing cell.")
        if any(panel.is_thinned and not panel.bars for panel in panels):
            notes.append("Crowded points are thinned, and every lone one is drawn.")
        self.say(" ".join(notes), dict(shades[group] for group in groups))

    def _shades(self, colour: Scale | None) -> dict[int, tuple[str, str]]:
        """Name and colour each group of rows."""
        colours, shades = theme.current(), [("rows", theme.current().positive)]
        if self.kind.value == "time":
            shades = [(part, colours.part(part)) for part in PARTS]
        elif colour and colour.levels:
            names = colour.levels
            names = names if len(names) <= SHADES else (*names[: SHADES - 1], "the others")
            shades = [(shortened(name), colours.series(i)) for i, name in enumerate(names)]
        elif colour:
            starts = np.linspace(*colour.ends, SHADES, endpoint=False)
            shades = [
                (f"{colour.title} from {start:g}", "#" + rgb.tobytes().hex())
                for start, rgb in zip(starts, _ramp(), strict=True)
            ]
        rest = {SHADES: ("missing", colours.ink), FAINT: ("left out", colours.quiet)}
        return dict(enumerate(shades)) | rest

    def _lay_out_again(self) -> None:
        self._drawn = None
        self.invalidate_soon()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out_again()

    def restyle(self) -> None:
        self._drawn = None
        for plot in (self.plot, *self._small):
            plot.restyle()

    def name_lines(self, naming: bool) -> None:
        self.plot.for_print, self._drawn = naming, None

    def paint_body(self, painter: QPainter) -> None:
        for plot in self.shown:
            paint_vectors(plot, painter, self.body)

    def numbers(self) -> Columns:
        """Tabulate the drawn points. For small plots, these are the cells of the drawn rows."""
        panels = [plot.panel for plot in self.shown if plot.small and plot.panel]
        if not panels:
            return self.plot.numbers()
        rows = np.unique(np.concatenate([r for panel in panels for r in panel.dots.values()]))
        columns = {column.title: column for panel in panels for column in panel.columns}
        return {title: [column.text(row) for row in rows] for title, column in columns.items()}


def _ramp() -> theme.Pixels:
    """Return the shades from low to high, all of which show against the paper."""
    colours = theme.current()
    ramp = theme.ramp(colours.positive, colours.others[0], colours.others[2], colours.negative)
    return ramp.take(np.linspace(0, 255, SHADES).astype(int), axis=0)
