"""Settings of what is selected in the diagram."""

from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from bpstudio.arrays import Floats
from bpstudio.core import editing
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.errors import StudioError
from bpstudio.gui.editor import edits
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import Choice, Form, column, never_clip, row
from bpstudio.gui.widgets.number_box import NumberBox
from bpstudio.gui.widgets.text import heading, plain_label, push_button
from bpstudio.settings import Settings, setting
from bpstudio.study.experiment import network_edits
from bpstudio.study.experiment.names import names_of
from bpstudio.study.experiment.size_advice import size_advice
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted, shortened


class _Typed(Settings):
    """Checks what is typed here."""

    units: int = setting(1, "Units", "How many units this layer has. 0 removes it.", ge=0)
    weight: float = setting(0.0, "Weight", "The value of each selected link.", ge=-1e6, le=1e6)
    rate: float = setting(
        1.0, "Rate ×", "A multiple of the learning rate, for the links into these units.", ge=0
    )


class SelectionPanel(DocumentWidget):
    """The dock that edits the selected weights, units or layer."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._title = heading("")
        self._hint = plain_label(quiet=True)
        self._form = form = Form()
        self.units, self.rate = NumberBox(True, 0, step=1), NumberBox(minimum=0)
        self.activation, self.biases = Choice(), QCheckBox()
        delete = partial(edits.delete_selection, document)
        restore = partial(edits.restore, document)
        self.delete = push_button("", "Delete", "Remove what is selected", delete)
        self.restore = push_button("", "Restore", "Bring the missing links back", restore)
        self.weight, self.frozen = NumberBox(step=0.1), QCheckBox()
        self.advice = plain_label(quiet=True)
        units, weight, rate = _Typed.declarations()
        form.add("weight", weight.title, weight.help, self.weight)
        form.add("units", units.title, units.help, self.units)
        form.add(
            "activation",
            "Activation",
            "What each unit of this layer does to its weighted sum; "
            "for the outputs, also how the error is measured.",
            self.activation,
        )
        never_clip(form, self.activation)
        form.add("biases", "Biases", "Give each unit of this layer a weight on a 1.", self.biases)
        form.add("unit_rate", rate.title, rate.help, self.rate)
        form.add("frozen", "Frozen", "Keep training from changing these weights.", self.frozen)
        buttons = row(self.delete, self.restore)
        column(self, self._title, self._hint, form, buttons, self.advice).addStretch()
        self.weight.edited.connect(partial(self._typed, "weight"))
        self.frozen.clicked.connect(lambda: edits.freeze_or_thaw(document))
        self.units.edited.connect(partial(self._typed, "units"))
        self.rate.edited.connect(partial(self._typed, "rate"))
        self.activation.edited.connect(self._set_activation)
        self.biases.clicked.connect(self._set_biases)
        document.selection_changed.connect(self.invalidate)

    @property
    def _layer(self) -> int:
        """The selected layer, or else the last hidden layer, or failing that the outputs."""
        layer = self.document.selection.layer(self.document.experiment.network)
        return (edits.chosen_hidden_layer(self.document) or 1) if layer is None else layer

    @property
    def _units(self) -> tuple[int, ...]:
        return self.document.selection.units or self._layer_units

    @property
    def _layer_units(self) -> tuple[int, ...]:
        return self.document.experiment.network.layers[self._layer].units

    def start_typing(self) -> None:
        """Focus the weight or rate field. Enter returns the focus to where it was."""
        self.draw(self.document.state)
        field = self.weight if self.weight.isVisible() else self.rate
        before = self.window().focusWidget()
        if field.isVisible() and before:
            field.setFocus()
            field.selectAll()
            field.lineEdit().returnPressed.connect(
                before.setFocus, Qt.ConnectionType.SingleShotConnection
            )

    def draw(self, state: Workspace) -> None:
        selection, network = self.document.selection, state.experiment.network
        only_links = bool(selection.links and not selection.units)
        where = edits.selected_weights(self.document) if selection else np.zeros_like(network.mask)
        mask = where & network.mask
        for field in (self.activation, self.biases, self.rate):
            self._form.rows.setRowVisible(field, not only_links)
        self._form.rows.setRowVisible(self.weight, only_links)
        self._form.rows.setRowVisible(self.frozen, bool(mask.any()))
        self.frozen.setChecked(bool(network.frozen[mask].all()))
        self.restore.setVisible(bool((where & ~mask).any()))
        self.advice.setVisible(not selection)
        self.advice.setText(" ".join(size_advice(state.experiment)))
        if only_links:
            self._draw_links(state, state.shown_network.weights[mask])
        else:
            self._draw_units(state)

    def _draw_links(self, state: Workspace, weights: Floats) -> None:
        links, names = self.document.selection.links, names_of(state.experiment)
        ends = " → ".join(shortened(names[unit], 12) for unit in links[0])
        self._title.setText(ends if len(links) == 1 else counted(len(links), "link"))
        self._hint.setText(f"For {state.shown_units}." if len(weights) else "Not in the network.")
        self._hint.show()
        self._form.setVisible(bool(len(weights)))
        self._form.rows.setRowVisible(self.units, False)
        self.delete.setVisible(bool(len(weights)))
        values = np.unique(weights)
        self.weight.show_value(float(values[0]) if len(values) == 1 else "mixed")

    def _draw_units(self, state: Workspace) -> None:
        experiment, layer, units = state.experiment, self._layer, self._units
        network, selected = experiment.network, bool(self.document.selection.units)
        hidden = 0 < layer < len(network.layers) - 1
        title = f"Hidden layer {layer}" if hidden else "Outputs" if layer else "Inputs"
        if set(units) != set(self._layer_units):
            name = names_of(experiment)[units[0]]
            title = shortened(name) if len(units) == 1 else counted(len(units), "unit")
        self._title.setText(title)
        self._hint.setText("Inputs follow the data. Choose them in the Data panel.")
        self._hint.setVisible(not layer)
        self._form.setVisible(bool(layer))
        self._form.rows.setRowVisible(self.units, hidden)
        self.delete.setVisible(hidden and selected)
        self.units.show_value(len(self._layer_units))
        if hidden:
            options = {(n, None): a.title for n, a in ACTIVATIONS.items() if a.elementwise}
            self.activation.set_options(options)
        else:
            pairs = network_edits.output_choices(experiment)
            self.activation.set_options(
                {pair: f"{ACTIVATIONS[pair[0]].title}, {pair[1]}" for pair in pairs}
            )
        loss = None if hidden else experiment.setup.loss
        self.activation.show_value((network.layers[layer].activation, loss))
        self.biases.setChecked(editing.has_biases(network, layer))
        rates = {network.unit_rates.get(unit, 1.0) for unit in units}
        self.rate.show_value(rates.pop() if len(rates) == 1 else "mixed")

    def _typed(self, name: str, value: Any) -> None:
        try:
            typed = _Typed.of(**({} if value is None else {name: value}))
        except StudioError as error:
            self.document.refuse(str(error))
            return
        if name == "units":
            edits.resize(self.document, "Resize Layer", self._layer, typed.units)
        elif name == "weight":
            edits.set_weight(self.document, typed.weight)
        else:
            units = self._units
            self.document.edit_experiment(
                "Set Rate", lambda e: e.with_unit_rates(units, typed.rate), carry_on=True
            )

    def _set_activation(self, pair: tuple[Any, Any]) -> None:
        layer = self._layer
        self.document.edit_experiment(
            "Set Activation", lambda e: network_edits.with_activation(e, layer, *pair)
        )

    def _set_biases(self, present: bool) -> None:
        layer = self._layer
        self.document.edit_experiment(
            "Set Biases", lambda e: network_edits.with_biases(e, layer, present)
        )
