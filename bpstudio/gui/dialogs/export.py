"""Export: where the model will run, a preview, and a check against the studio."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from bpstudio.errors import StudioError
from bpstudio.files import exports
from bpstudio.files.exports.base import ExportSettings
from bpstudio.files.training_files import training_data_of
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.saving import save_files
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import Choice, SettingsForm
from bpstudio.gui.widgets.text import described, heading, plain_label
from bpstudio.study.model.model import Model

_EQUATION = "equation"
_STYLES = {"text": "Text", "latex": "LaTeX", "cell": "One cell's formula"}
_EQUATION_USAGE = {
    "text": "In the columns' own units, and a date in days since 1970-01-01.\n"
    "[a = b] is 1 where that holds, and otherwise 0.",
    "latex": "It needs the amsmath package. A name that LaTeX cannot set becomes a symbol,\n"
    "which a comment explains.",
    "cell": "Put the inputs in row 2, from column A on, and paste this beside them.",
}
_USUAL_PREFIX = "model"
_PREVIEW = 6000  # letters


class _Shown(NamedTuple):
    preview: str
    usage: str
    notes: Sequence[str]


class ExportDialog(Dialog):
    """Makes the export anew after each choice, so that what is shown is what will be saved."""

    def __init__(
        self, parent: QWidget, document: Document, model: Model, stem: str, caution: str = ""
    ) -> None:
        super().__init__(parent, "Export", (760, 600))
        self.setModal(True)  # or the window could go on to another model than this one
        self._document, self._model = document, model
        self._stem = re.sub(r"\W", "_", stem, flags=re.ASCII)
        self._settings = ExportSettings(precision="float", name=_USUAL_PREFIX)
        self._worker = Worker(document)  # which ends it, should the window close first
        self.finished.connect(self._worker.close)

        places = {name: each.destination for name, each in exports.FORMATS.items()}
        self.where = Choice(places | {_EQUATION: "An equation, to copy"})
        self.style_choice = Choice(_STYLES)
        self.where.show_value("xlsx")
        self.form = SettingsForm(ExportSettings)
        self.form.add(
            "equation_style", "Written as", "How to write the equation", self.style_choice
        )
        self.form.rows.insertRow(
            0, "Where will it run?", described(self.where, "export_where", "Where will it run?")
        )
        if not model.bars and isinstance(box := self.form.fields["interval"], QCheckBox):
            box.setText("Flag unfamiliar rows")
        self.form.edited.connect(self._edit)
        prefix = self.form.fields["name"]
        if isinstance(prefix, QLineEdit):  # the preview follows each key
            prefix.textEdited.connect(lambda text: self._edit("name", text or None))
        self.where.edited.connect(self._make)
        self.style_choice.edited.connect(self._make)
        self.preview, self.usage = (self._code(name) for name in ("Preview", "How to use it"))
        self.usage.setMaximumHeight(5 * self.usage.fontMetrics().lineSpacing() + 12)
        self.found = described(plain_label(), "export_found")
        self.save = self.add_button("export_save", "Save…", self._save)
        self.copy = self.add_button("export_copy", "Copy as Equation", self._copy)
        parts = heading("Preview"), self.preview, heading("How to use it"), self.usage
        self.caution = plain_label(caution)
        self.lay_out(self.caution, self.form, *parts, self.found)
        self.caution.setVisible(bool(caution))
        self._make()

    def _code(self, title: str) -> QPlainTextEdit:
        box = described(QPlainTextEdit(readOnly=True), "", title)
        box.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        return box

    def _takes(self) -> set[str]:
        takes = set(
            exports.FORMATS[self.where.value].takes if self.where.value != _EQUATION else ()
        )
        return takes if self._model.bars or self.where.value == "onnx" else takes - {"interval"}

    def _chosen(self) -> ExportSettings:
        shown = self._settings.changed(precision=self._settings.precision or "double")
        return ExportSettings(**{name: getattr(shown, name) for name in self._takes()})

    def _edit(self, name: str, value: object) -> None:
        try:
            self._settings = self._settings.changed(**{name: value})
        except StudioError as error:
            self._refuse(error)
        else:
            self._make()

    def _make(self) -> None:
        format, style, settings = self.where.value, self.style_choice.value, self._chosen()
        self.form.show_values(self._settings, {"precision": "double"})
        for name in self.form.fields:
            self.form.show_only(name, name in self._takes())
        self.form.rows.setRowVisible(self.style_choice, format == _EQUATION)
        self.save.setVisible(format != _EQUATION)
        self.copy.setVisible(format == _EQUATION)
        self._show(_Shown("", "", ["Making it…"]))
        self.save.setEnabled(True)  # the click on it may be what ended an edit
        self._worker.submit(
            partial(_made, self._model, format, style, settings, self._stem),
            self._show,
            self._refuse,
        )

    def _show(self, shown: _Shown) -> None:
        self.preview.setPlainText(shown.preview)
        self.usage.setPlainText(shown.usage)
        self.found.setText("\n".join(shown.notes))
        for button in (self.save, self.copy):
            button.setEnabled(bool(shown.preview))

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, StudioError):
            raise error
        self._show(_Shown("", "", [str(error)]))

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.preview.toPlainText())
        self.found.setText("Copied.")

    def _save(self) -> None:
        format, settings = self.where.value, self._chosen()
        model = self._model
        kind = exports.FORMATS[format]
        stem = settings.name if settings.name not in (None, _USUAL_PREFIX) else self._stem
        if not (path := messages.ask_to_save(self, "Export", stem, {kind.extension: kind.title})):
            return
        save_files(
            self._document,
            path,
            lambda: exports.planned(model, path, format, settings)[1],
            training_data_of(model),
        )
        self.close()


def _made(model: Model, format: str, style: str, settings: ExportSettings, stem: str) -> _Shown:
    if format == _EQUATION:
        from bpstudio.files.exports.equation import equation  # it loads the workbook's library

        return _Shown(equation(model, style), _EQUATION_USAGE[style], ["No input may be missing."])
    made = exports.made(model, format, settings, stem)
    text = made.preview or (made.header + made.content[:_PREVIEW]).decode(errors="ignore")
    return _Shown(text[:_PREVIEW], made.usage, made.check())
