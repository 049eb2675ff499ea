"""How rows are dealt to the sets, and the button for a separate test file."""

from pathlib import Path

from bpstudio.data.choices import split_columns
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.reading import read_table
from bpstudio.data.reading.known import KnownColumns
from bpstudio.gui.dialogs.importing.importer import TABLE_FILES
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.forms import Choice, Form
from bpstudio.gui.widgets.text import text_button
from bpstudio.study.experiment.warm_start import with_test_file
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import shortened


def _help(setting: str) -> str:
    return DataSettings.model_fields[setting].description or ""


class SplitControls(Form):
    """Chooses which rows train, validate and test."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.choice = Choice()
        self.add("split", "Split", _help("split"), self.choice)
        self.choice.edited.connect(self._choose)
        self.test_file = text_button(
            "test_file", "", _help("test_file"), self._add_or_remove_test_file
        )

    def show_dataset(self, dataset: Dataset) -> None:
        settings, table = dataset.settings, dataset.table
        options: dict[tuple[str, str | None], str] = {
            ("auto", None): f"auto: {dataset.plan.kind}" if settings.split == "auto" else "auto",
            ("random", None): "random",
            ("time", None): "time: file order",
        }
        for split in ("time", "group"):
            for name in split_columns(table, split):
                options[split, name] = f"{split}: {shortened(name)}"
        chosen = (settings.split, settings.split_by and table.column(settings.split_by).name)
        options.setdefault(chosen, f"{settings.split}: {shortened(settings.split_by or '')}")
        self.choice.set_options(options)
        self.choice.show_value(chosen)
        self.test_file.setText("Remove the test file" if settings.test_file else "Test file…")

    def _choose(self, choice: tuple[str, str | None]) -> None:
        split, by = choice
        self._document.edit_data(
            "Change Split", lambda s: s.settings.changed(split=split, split_by=by)
        )

    def _add_or_remove_test_file(self) -> None:
        if self._document.experiment.dataset.settings.test_file:
            self._document.edit("Remove Test File", lambda state: _tested_on(state, None))
        elif path := messages.ask_to_open(self, "Test File", TABLE_FILES):
            self._document.sources.append(path)
            self._document.edit("Add Test File", lambda state: _tested_on(state, path))


def _tested_on(state: Workspace, path: Path | None) -> Workspace:
    known = KnownColumns.of(state.experiment.dataset.schema.source)
    test = read_table(path, known=known) if path else None
    return state.with_experiment(with_test_file(state.experiment, test))
