"""The Data menu."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from bpstudio.data.reading import read_table
from bpstudio.data.reading.known import KnownColumns
from bpstudio.gui.dialogs.importing.importer import TABLE_FILES, Importer
from bpstudio.gui.dialogs.importing.source import Source
from bpstudio.gui.dialogs.untrained import may_use_network
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.saving import save_files
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.actions import add_action
from bpstudio.study.experiment.warm_start import with_rows_added
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted


def fill_data_menu(menu: QMenu, window: QWidget, document: Document, importer: Importer) -> None:
    def paste() -> None:
        text = QApplication.clipboard().text()
        if "\n" in text.replace("\r", "\n").strip():
            importer.open(Source.of_text("Pasted table", text))
        else:
            document.refuse("The clipboard holds no table. Copy several rows of cells first.")

    def save() -> None:
        from bpstudio.files.table_file import TABLE_KINDS, planned_table

        table = document.experiment.dataset.schema.source
        stem = Path(table.name).stem + "-mended" * bool(table.changes)
        if path := messages.ask_to_save(window, "Save Table", stem, TABLE_KINDS):
            save_files(document, path, lambda: [planned_table(path, table, {})])

    def predict() -> None:
        from bpstudio.gui.dialogs.importing.predicting import predict_on_file
        from bpstudio.study.model.model import Model

        if may_use_network(window, document, "Predict"):
            predict_on_file(window, document, lambda: Model.of(document.experiment))

    def add_rows() -> None:
        if not (path := messages.ask_to_open(window, "Add Rows", TABLE_FILES)):
            return
        before = document.experiment.dataset.table.rows

        def change(state: Workspace) -> Workspace:

            known = KnownColumns.of(state.experiment.dataset.schema.source)
            added = with_rows_added(state.experiment, read_table(path, known=known))
            return replace(state.with_experiment(added), example=None)

        def announce() -> None:
            document.sources.append(path)
            rows = counted(document.experiment.dataset.table.rows - before, "row")
            document.announced.emit(f"Added {rows}. The old rows keep their sets.")

        document.edit("Add Rows", change, then=announce)

    def paint() -> None:
        from bpstudio.gui.dialogs.importing.paint_dialog import PaintDialog

        PaintDialog(window, document).open()

    help = "See and correct how the file is read"
    add_action(menu, "import_options", "&Import Options…", help, importer.review)
    help = "Append the rows of another file, and keep the weights"
    add_action(menu, "add_rows", "A&dd Rows…", help, add_rows)
    help = "Open cells that were copied from a spreadsheet"
    add_action(menu, "paste_table", "Paste &Table", help, paste, QKeySequence.StandardKey.Paste)
    add_action(menu, "paint_data", "P&aint Data…", "Draw points to train on", paint)
    menu.addSeparator()
    add_action(menu, "save_data", "&Save Table As…", "Save the table as it is now", save)
    help = "Add the network's answers to each row of a file"
    add_action(menu, "predict_on_file", "&Predict on File…", help, predict)
