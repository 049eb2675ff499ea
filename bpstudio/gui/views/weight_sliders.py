"""A slider for each weight of a small network, and the error that they give."""

import math
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QLabel, QSlider, QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.forms import scrolling
from bpstudio.gui.widgets.text import described, heading, plain_label
from bpstudio.study.experiment.names import link_name
from bpstudio.study.experiment.raw_weights import training_units
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure, shortened

_HELP = "Drag a slider, or use the arrow keys, to set a weight by hand."
_MOST = 20  # weights
_NOTCHES = 100  # in a weight of 1
_REACH, _FURTHEST = 5, 1e6  # the ends of the sliders are a multiple of the first


class WeightSliders(View):
    """Sets the open network's weights by hand, and follows them as they train."""

    interval = 0.0

    def __init__(self, document: Document) -> None:
        self._grid = QGridLayout(body := QWidget())
        super().__init__(document, "sliders", "Sliders", _HELP, scrolling(body), caption_lines=0)
        self.sliders: list[QSlider] = []
        self._links: list[int] = []
        self._rows: list[tuple[QLabel, QSlider, QLabel]] = []  # with a name and a value
        self._grid.setVerticalSpacing(10)
        self._grid.setColumnStretch(1, 1)
        self._grid.setRowStretch(_MOST + 1, 1)
        self.error = described(heading(), "sliders_error")
        self._grid.addWidget(self.error, _MOST, 0, 1, 3)

    def draw(self, state: Workspace) -> None:
        from bpstudio.study.workspace.measures import measured

        experiment = state.experiment
        network = experiment.network
        self._links = np.flatnonzero(network.mask).tolist()
        if len(self._links) > _MOST:
            return self.show_empty(f"Sliders are for a network of up to {_MOST} weights.")
        names = [link_name(experiment, link) for link in self._links]
        if len(network.weights) == len(names) == 2:
            names = ["weight", "bias"]
        weights = np.nan_to_num(network.weights[self._links]).clip(-_FURTHEST, _FURTHEST)
        reach = _REACH * _NOTCHES * math.ceil(np.abs(weights).max(initial=1) / _REACH)
        while len(self.sliders) < len(names):
            self._add_row()
        for row, slider in enumerate(self.sliders):
            for widget in self._rows[row]:
                widget.setVisible(row < len(names))
            if row < len(names):
                label, _, value = self._rows[row]
                label.setText(shortened(names[row], 24))
                value.setText(f"{weights[row]:.2f}".replace("-", "−"))
                value.setMinimumWidth(value.fontMetrics().horizontalAdvance("−00.00"))
                slider.setAccessibleName(names[row])
                if not self.document.gesture.active:  # or it would move under the hand
                    with QSignalBlocker(slider):
                        slider.setRange(-reach, reach)
                        slider.setValue(round(weights[row] * _NOTCHES))
        scaled = experiment.dataset.settings.scale_inputs
        self.say(f"For {training_units(experiment)}." * scaled)
        self.caption.setVisible(scaled)
        self.compute(
            lambda: measured(["error"], state)["error"],
            lambda error: self.error.setText(f"Error: {figure(error)}"),
        )

    def _add_row(self) -> None:
        row = len(self.sliders)
        slider = QSlider(Qt.Orientation.Horizontal)
        described(slider, f"slide_weight_{row + 1}", help=_HELP)
        slider.setSingleStep(_NOTCHES // 20)
        slider.setPageStep(_NOTCHES // 2)
        slider.valueChanged.connect(partial(self._slide, row))
        slider.sliderReleased.connect(self.document.gesture.release)
        self.sliders.append(slider)
        self._rows.append((plain_label(wrap=False), slider, plain_label(wrap=False)))
        for column, widget in enumerate(self._rows[row]):
            self._grid.addWidget(widget, row, column)

    def _slide(self, row: int, notches: int) -> None:
        link = self._links[row]

        def change(state: Workspace) -> Workspace:
            network = state.experiment.network
            weights = np.where(
                np.arange(len(network.weights)) == link, notches / _NOTCHES, network.weights
            )
            return state.with_experiment(
                state.experiment.with_network(network.with_weights(weights))
            )

        self.document.gesture.move("Slide Weight", change)
        if not self.sliders[row].isSliderDown():
            self.document.gesture.release()
