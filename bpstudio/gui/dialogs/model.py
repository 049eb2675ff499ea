"""A saved model, which has no data to be trained on."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from bpstudio.gui.dialogs.importing.importer import TABLE_FILES, Importer
from bpstudio.gui.dialogs.importing.predicting import predict_on_file
from bpstudio.gui.editor.canvas import NetworkCanvas
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.text import plain_label
from bpstudio.study.experiment.names import unit_names
from bpstudio.study.model.model import Model
from bpstudio.study.workspace.workspace import LoadedModel
from bpstudio.wording import counted


class ModelDialog(Dialog):
    """Describes a model file, and offers what can be done without its data."""

    export_requested = Signal()

    def __init__(
        self, parent: QWidget, path: Path, model: Model, document: Document, importer: Importer
    ) -> None:
        super().__init__(parent, path.name, (720, 520))
        names = unit_names(model.network, model.inputs, model.outputs)
        canvas = NetworkCanvas(model.network, names)
        source = model.provenance.table or "an unnamed table"
        about = plain_label(
            f"{counted(model.network.size, 'weight')}, trained on {source}. "
            + f"{model.promise} Point at a link for its weight.".strip()
        )

        def predict() -> None:
            predict_on_file(parent, document, lambda: model, path)

        def train() -> None:
            if data := messages.ask_to_open(self, "Train on Data", TABLE_FILES):
                importer.train_further(model, data, lambda: isValid(self) and self.close())

        def explore() -> None:
            guest = LoadedModel(path.name, model)
            document.edit(f"Explore {path.name}", lambda state: replace(state, guest=guest))
            document.tab_wanted.emit("explore")
            self.close()

        self.add_button("model_explore", "Explore", explore)
        self.add_button("model_predict", "Predict on File…", predict)
        self.add_button("model_train", "Train on Data…", train)
        self.add_button("model_export", "Export…", self.export_requested.emit)
        self.lay_out(about, (canvas, 1))
