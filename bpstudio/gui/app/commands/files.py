"""The File menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from bpstudio.files import EXTENSION
from bpstudio.gui.app.commands.projects import ProjectCommands
from bpstudio.gui.dialogs.importing.importer import TABLE_FILES, Importer
from bpstudio.gui.dialogs.reporting import REPORT_HELP, ask_and_save_report
from bpstudio.gui.dialogs.untrained import may_use_network
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.saving import save_files
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.actions import add_action
from bpstudio.gui.widgets.preferences import preferences
from bpstudio.gui.widgets.text import menu_text
from bpstudio.study.experiment.status import status_of

if TYPE_CHECKING:
    from bpstudio.study.model.model import Model

_DATA_FILES = f"{TABLE_FILES};;Models (*.json)"
_MOST_RECENT = 8


class FileCommands(QObject):
    """The actions that bring tables and models in, and send results out."""

    lesson_chosen = Signal(Path)

    def __init__(self, window: QMainWindow, document: Document, menu: QMenu) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self.importer = Importer(window, document)
        self.importer.opened.connect(self._remember)
        self.open_data = add_action(
            menu,
            "open_data",
            "&Open Data…",
            "Open a table with one row for each case",
            self._ask_and_open,
            QKeySequence.StandardKey.Open,
            "folder-open-outline",
        )
        help = "Plan a series of experiments, before there is any data"
        self.new_campaign = add_action(menu, "new_campaign", "&New Campaign…", help, self._campaign)
        self.recent = menu.addMenu("Open &Recent")
        self._list_recent()
        menu.addSeparator()
        self.projects = ProjectCommands(window, document, menu)
        self.projects.used.connect(self._remember)
        menu.addSeparator()
        self.export = add_action(
            menu,
            "export",
            "&Export…",
            "Take the model to a spreadsheet, a microcontroller or another program",
            self._export,
            "Ctrl+E",
            "export",
        )
        weights = add_action(
            menu,
            "export_weights",
            "Export &Weights…",
            "Save the network at once, in the format that the name's extension says",
            self._export_weights,
        )
        report = partial(ask_and_save_report, window, document)
        reporting = add_action(menu, "save_report", "Save Repor&t…", REPORT_HELP, report)
        self.record = add_action(
            menu,
            "record",
            "Re&cord…",
            "An animation, a replay for the web, or a figure for a slide",
            document.pause,
            "Ctrl+Shift+R",
        )
        self.of_model = (self.export, weights, reporting, self.record)
        self.plots = menu.addMenu("Save &Plot")
        self.plots.aboutToShow.connect(self._list_plots)
        menu.addSeparator()
        add_action(menu, "quit", "&Quit", "Close the studio", window.close, "Ctrl+Q")

    def open(self, path: Path) -> None:
        """Open a table, a model, a project or a lesson, according to its extension."""
        from bpstudio.files.model_file import read_model

        title = f"Open {path.name}"
        if path.suffix.lower() == EXTENSION:
            self.projects.open(path)
        elif path.suffix.lower() == ".json":
            self._document.tasks.add(
                title, partial(read_model, path), partial(self._show_model, path)
            )
        elif path.suffix.lower() == ".toml":
            self.lesson_chosen.emit(path)
        else:
            self.importer.open_file(path)

    def _campaign(self) -> None:
        from bpstudio.study.workspace.campaigning import new_campaign

        self._document.open("a New Campaign", lambda _: new_campaign(), own=True)

    def _ask_and_open(self) -> None:
        if path := messages.ask_to_open(self._window, "Open Data", _DATA_FILES):
            self.open(path)

    def _show_model(self, path: Path, model: Model) -> None:
        from bpstudio.gui.dialogs.model import ModelDialog

        self._remember(path)
        dialog = ModelDialog(self._window, path, model, self._document, self.importer)
        dialog.export_requested.connect(lambda: self._show_export(model, path.stem))
        dialog.show()

    @property
    def _stem(self) -> str:
        return f"{Path(self._document.experiment.dataset.table.name).stem}-model"

    def _export(self) -> None:
        from bpstudio.study.model.model import Model

        document = self._document
        if not may_use_network(self._window, document, "Export it"):
            return

        def show(model: Model) -> None:
            self._show_export(model, self._stem, status_of(document.experiment).reason)

        document.tasks.add("Export", lambda: Model.of(document.experiment), show)

    def _show_export(self, model: Model, stem: str, caution: str = "") -> None:
        from bpstudio.gui.dialogs.export import ExportDialog

        ExportDialog(self._window, self._document, model, stem, caution).show()

    def _export_weights(self) -> None:
        from bpstudio.files import exports
        from bpstudio.study.model.model import Model

        if not may_use_network(self._window, self._document, "Export it"):
            return
        kinds = {
            suffix: exports.FORMATS[name].title for suffix, name in exports.BY_EXTENSION.items()
        }
        if not (path := messages.ask_to_save(self._window, "Export Weights", self._stem, kinds)):
            return

        document = self._document
        save_files(document, path, lambda: exports.planned(Model.of(document.experiment), path)[1])

    def _remember(self, path: Path) -> None:
        name = str(path.absolute())
        names = [name, *(other for other in _recent() if other != name)]
        preferences().setValue("recent", names[:_MOST_RECENT])
        self._list_recent()

    def _list_plots(self) -> None:
        self.plots.clear()
        for view in self._window.findChildren(View):
            if view.isVisible():
                name, text = f"save_{view.objectName()}", f"{menu_text(view.title)}…"
                action = add_action(
                    self.plots, name, text, "Save as PNG, SVG, PDF or CSV", view.save
                )
                action.setEnabled(view.save_button.isEnabled())

    def _list_recent(self) -> None:
        for action in self.recent.actions():
            self.recent.removeAction(action)
            action.deleteLater()  # not at once: this may be running inside its own signal
        for path in map(Path, _recent()):
            add_action(self.recent, "", menu_text(path.name), str(path), partial(self.open, path))
        self.recent.setEnabled(not self.recent.isEmpty())


def _recent() -> list[str]:
    names = preferences().value("recent", [], list)
    return [str(name) for name in names] if isinstance(names, list) else []
