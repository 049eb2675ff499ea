"""The dataset: its columns, its task, its split, and what was noticed in it."""

from typing import Any

from PySide6.QtWidgets import QFrame, QPlainTextEdit, QSizePolicy

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.doubts import Remedy, ranked
from bpstudio.data.schema import Schema
from bpstudio.gui.dialogs.basis import HELP, BasisDialog
from bpstudio.gui.dialogs.importing.importer import Importer
from bpstudio.gui.docks.doubts import Doubts, Precautions, apply_remedy
from bpstudio.gui.docks.split import SplitControls
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.columns import ColumnList
from bpstudio.gui.widgets.forms import Choice, SettingsForm, column, more_button, never_clip
from bpstudio.gui.widgets.text import described, heading, plain_label, text_button, tooltip
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.workspace.workspace import ExampleChoice, Workspace
from bpstudio.wording import counted, shortened

_FEW_ROWS = 120  # with more, enough are held out
_SHOWN = ("task", "validation", "test")
_FOLDED = (
    "missing_cells",
    "partial_targets",
    "small_table_care",
    "seed",
    "scale_inputs",
    "scale_target",
    "balance_classes",
    "weight_classes",
)


class DataPanel(DocumentWidget):
    """The dock in which columns get their types and roles."""

    interval = 0.5

    def __init__(self, document: Document, importer: Importer) -> None:
        super().__init__(document)
        self._name, self._sizes = heading(""), plain_label(quiet=True)
        self._name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.columns = ColumnList(document.experiment.dataset.schema)
        self.example = SettingsForm(ExampleChoice, ("size", "noise"))
        self.settings = SettingsForm(DataSettings, _SHOWN)
        never_clip(self.settings, self.settings.fields["task"])
        self.split = SplitControls(document)
        self.rare = SettingsForm(DataSettings, _FOLDED)
        self.weight, declared = Choice(), DataSettings.model_fields["weight"]
        self.rare.add("weight", declared.title or "", declared.description or "", self.weight)
        self.weight.edited.connect(self._weight_by)
        self.rare.rows.addRow(self.split.test_file)
        help = "Missing cells, scaling, row weights, and a test file"
        more = more_button("more_data", help, self.rare.setVisible)
        self._basis = text_button(
            "basis_button", "Basis functions…", HELP, lambda: BasisDialog(self, document).open()
        )
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        described(
            self.notes, "notes", "Notes on the data", "What was guessed, skipped or filled in"
        )
        self.notes.setFrameShape(QFrame.Shape.NoFrame)
        self.notes.setAcceptDrops(False)
        self.notes.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.notes.setMinimumHeight(70)
        self.columns.setMinimumHeight(140)
        self.doubts = Doubts(document, importer)
        self.precautions = Precautions(document)
        self.unfold = more_button(
            "more_notes", "What was guessed, skipped or filled in", self.notes.setVisible
        )
        self._example: object = ""
        top = (self._name, self._sizes, self.precautions, self.doubts, self.example)
        below = self._basis, self.settings, self.split, more, self.rare, self.unfold
        column(self, *top, (self.columns, 3), *below, (self.notes, 1), margin=6)
        self.columns.edited.connect(document.edit_data)
        self.settings.edited.connect(self._set)
        self.rare.edited.connect(self._set)
        self.example.edited.connect(self._redraw_example)

    def restyle(self) -> None:
        self.columns.restyle()

    def draw(self, state: Workspace) -> None:
        dataset = state.experiment.dataset
        train, validation, test = map(len, dataset.split)
        used, regression = train + validation + test, dataset.task == "regression"
        self._name.setText(dataset.table.name)
        self._name.setToolTip(tooltip(dataset.table.name))
        parts = f"{train:,} train, {validation:,} validation, {test:,} test"
        if used < dataset.table.rows:
            parts += f", {dataset.table.rows - used:,} left out"
        self._sizes.setText(f"{counted(dataset.table.rows, 'row')}: {parts}")
        self.columns.show_schema(dataset.schema)
        count = f" ({len(dataset.terms):,})" if dataset.terms else ""
        self._basis.setText(f"Basis functions{count}…")
        dealt = used - test if dataset.settings.test_file else used
        shares = {"validation": round(validation / dealt, 2), "test": round(test / used, 2)}
        self.settings.show_values(dataset.settings, {"task": dataset.task, **shares})
        self.settings.show_only("test", not dataset.settings.test_file)
        self.split.show_dataset(dataset)
        self.rare.show_values(dataset.settings)
        self.rare.show_only("partial_targets", len(dataset.targets) > 1)
        self.rare.show_only("small_table_care", used < _FEW_ROWS)
        self._show_weight(dataset.schema)
        self.rare.show_only("scale_target", regression)
        self.rare.show_only("balance_classes", not regression)
        self.rare.show_only("weight_classes", not regression)

        example = state.example.example if state.example else None
        self.example.setVisible(bool(example and example.size))
        if state.example and example and example.size:
            self.example.show_values(
                state.example, {"size": example.size.default, "noise": example.noise}
            )
            self.example.retitle("size", example.size.label)
            self.example.show_only("noise", example.noise is not None)
            self.example.retitle("noise", example.noise_title)
        about = (
            (example.description, example.credit)
            if example
            else (*leak_notes(dataset), *dataset.schema.guesses)
        )
        notes = ranked(filter(None, (*about, *dataset.notes)))
        text = "\n".join(notes) or "Nothing was guessed or changed."
        self.precautions.show_notes(notes)
        self.doubts.show_notes(notes)
        self.unfold.setText("About" if example else f"Notes ({len(notes)})")
        # An example's account is worth reading. Routine notes stay folded.
        if example is not self._example:
            self._example = example
            self.unfold.setChecked(bool(example))
        if text != self.notes.toPlainText():
            self.notes.setPlainText(text)

    def _show_weight(self, schema: Schema) -> None:
        chosen = schema.settings.weight and schema.table.column(schema.settings.weight).name
        names = [
            column.name
            for column, role in zip(schema.table.columns, schema.roles, strict=True)
            if column.name == chosen or (column.type == "number" and role != "target")
        ]
        self.weight.set_options({None: "all equal"} | {name: shortened(name) for name in names})
        self.weight.show_value(chosen)

    def _weight_by(self, name: str | None) -> None:
        apply_remedy(self.document, Remedy("Change Row Weights", {"weight": name}))

    def _set(self, name: str, value: Any) -> None:
        title = f"Change {DataSettings.model_fields[name].title}"
        self.document.edit_data(title, lambda schema: schema.settings.changed(**{name: value}))

    def _redraw_example(self, name: str, value: Any) -> None:
        if choice := self.document.state.example:
            self.document.edit(
                "Change Example",
                lambda state: state.with_example_redrawn(choice.changed(**{name: value})),
            )
