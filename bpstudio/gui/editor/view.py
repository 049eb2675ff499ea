"""The network editor."""

import time
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QMenu

from bpstudio.gui.editor import edits
from bpstudio.gui.editor.editing_canvas import EditingCanvas
from bpstudio.gui.editor.geometry import Viewport
from bpstudio.gui.editor.marks import Marks
from bpstudio.gui.editor.painting import MOST_LINES
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.views.view import View, tool_button
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.text import CTRL
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name, names_of
from bpstudio.study.experiment.network_edits import cut_off_warning
from bpstudio.study.experiment.raw_weights import training_units, units_name
from bpstudio.study.pictures.unit_insight import UnitInsight
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted

MENU_NAME = "network_menu"
_INSIGHT_INTERVAL = 0.2
_HELP = (
    "Each line is a weight: its colour gives the sign and its thickness the size. The stub under a "
    "unit is its bias. Click to select, or drag from a unit or a layer's heading to a later one to "
    f"connect them. Drag a link up or down, or press {CTRL}↑ or {CTRL}↓, to change its weight. "
    "Scroll to zoom. The arrow keys move between units and links; right-click for "
    "the rest."
)


class NetworkView(View):
    """Joins the editable diagram to the document."""

    interval = 0.0
    follows_raw_switch = True  # not where the view explains what training does with the weights

    def __init__(self, document: Document) -> None:
        canvas = EditingCanvas(document.experiment.network, names_of(document.experiment))
        self.canvas, self._examiner = canvas, Worker(document)
        super().__init__(document, "network", "Network", _HELP, canvas)
        self._examined: Experiment | None = None
        self._examine_after = 0.0
        self._summary: tuple[object, str] = (None, "")
        self.fit = tool_button("fit-to-screen-outline", "Show the whole network", canvas.fit)
        self.add_control(self.fit)
        self.fit.hide()
        remove, add = partial(edits.remove_layer, document), partial(edits.add_layer, document)
        self.remove_layer = self.add_button(
            "layer_fewer", "− Layer", "Remove a hidden layer", remove
        )
        self.add_layer = self.add_button("layer_more", "+ Layer", "Add a hidden layer", add)
        canvas.selected.connect(document.select)
        canvas.resize_requested.connect(partial(edits.change_units, document))
        canvas.link_requested.connect(partial(edits.connect, document))
        canvas.weights_pulled.connect(partial(edits.pull_weights, document))
        canvas.weights_released.connect(document.gesture.release)
        canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        canvas.customContextMenuRequested.connect(self._pop_up_menu)
        for signal in (document.selection_changed, canvas.connection_changed, canvas.laid_out):
            signal.connect(self.invalidate)
        document.partial_weights_changed.connect(self.invalidate)

    def marks(self, state: Workspace) -> Marks | None:
        """Return what to draw over the diagram. A subclass overrides this."""
        return None

    @property
    def settled(self) -> bool:
        return super().settled and not self._examiner.busy

    def numbers(self) -> Columns:
        experiment = self.document.experiment
        weight_indices = np.flatnonzero(self.canvas.network.mask)
        links = [link_name(experiment, weight_index) for weight_index in weight_indices.tolist()]
        return {"link": links, "weight": self.canvas.network.weights[weight_indices].tolist()}

    def paint_body(self, painter: QPainter) -> None:
        still = copy(self.canvas.diagram)
        still.editable = False  # in a picture, its buttons would do nothing
        replace(self.canvas.scene, geometry=still).paint(painter)

    def draw(self, state: Workspace) -> None:
        experiment, canvas = state.experiment, self.canvas
        if canvas.network.topology.inputs != experiment.network.topology.inputs:
            canvas.viewport = Viewport()
        canvas.selection = self.document.selection.within(experiment.network)
        canvas.marks = self.marks(state) or Marks()
        raw, network = state.raw_weights and self.follows_raw_switch, experiment.network
        if raw:
            network = replace(network, weights=state.shown_network.weights * network.mask)
        else:
            network = self.document.partial_network or network
        canvas.units_name = units_name(True) if raw else training_units(experiment)
        canvas.show_network(network, names_of(experiment))
        self._examine(experiment)
        self.remove_layer.setEnabled(bool(experiment.network.topology.hidden))
        self.fit.setVisible(canvas.viewport.zoom > 1)
        if connection := canvas.connection:
            how = "Let go on" if connection.pointer else "Press C again on"
            self.say(connection.objection or f"{how} a later unit or layer. Esc gives up.")
        else:
            colours = theme.current()
            signs = {"positive": colours.positive, "negative": colours.negative}
            sentence = canvas.marks.caption or self._sentence(experiment)
            self.say(f"{sentence} · for {canvas.units_name}", canvas.marks.key() or signs)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if menu := self._menu():  # its plain keys work only while the diagram has the focus
            own = Qt.ShortcutContext.WidgetShortcut
            self.canvas.addActions([a for a in menu.actions() if a.shortcutContext() == own])

    def _sentence(self, experiment: Experiment) -> str:
        diagram, network = self.canvas.diagram, experiment.network
        if self._summary[0] is not diagram:
            parts = [counted(network.size, "weight")]
            if diagram.staircase:
                parts.append("a square joins its row to its column")
            elif len(diagram.weight_indices) > MOST_LINES:
                parts.append("the weakest are not drawn")
            elif diagram.bundles:
                parts.append("a heat map has a cell for each")
            elif network.topology.is_bias[diagram.weight_indices].any():
                parts.append("a stub is a bias")
            if network.frozen.any():
                lines = "dashed or greyed" if diagram.bundles else "dashed"
                parts.append(f"{'hollow' if diagram.staircase else lines} is frozen")
            self._summary = (diagram, cut_off_warning(experiment) or "; ".join(parts))
        return self._summary[1]

    def _examine(self, experiment: Experiment) -> None:
        """Compute the units' pictures and diagnoses on a worker, and in a run only at intervals."""
        last = self._examined
        resting = self._examiner.busy or time.monotonic() < self._examine_after
        if experiment is last or (self.document.live and resting):
            return
        if last and last.dataset is not experiment.dataset:
            self.canvas.insight = UnitInsight()
        self._examined = experiment

        def show(insight: UnitInsight) -> None:
            self._examine_after = time.monotonic() + max(_INSIGHT_INTERVAL, 20 * job.seconds)
            self.canvas.insight = insight
            if not self.document.running:
                self.canvas.update()

        job = self._examiner.submit(partial(UnitInsight.of, experiment), show)

    def _menu(self) -> QMenu | None:
        return self.window().findChild(QMenu, MENU_NAME)

    def _pop_up_menu(self, point: QPoint) -> None:
        if menu := self._menu():
            menu.popup(self.canvas.mapToGlobal(point))
