"""Lessons > Mark Homework."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QTextBrowser, QWidget
from shiboken6 import isValid

from bpstudio.files.homework.feedback import planned_marks
from bpstudio.files.homework.folder import mark_folder
from bpstudio.files.html_text import paragraphs, tagged
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.saving import save_files
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import Form, row
from bpstudio.gui.widgets.text import described, plain_label, push_button
from bpstudio.study.homework.marking import Marks, earned
from bpstudio.wording import counted

_FOLDERS = (
    ("key_folder", "Homework", "Choose its key.html", "Keys (key.html)"),
    ("hand_in_folder", "Hand-ins", "Choose any hand-in, to mark its folder", "Hand-ins (*.csv)"),
)


class MarkingDialog(Dialog):
    """Marks a folder of hand-ins, shows the result, and saves it with the feedback."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Mark Homework", (620, 520))
        self._document, self._fields, form = document, list[QLineEdit](), Form()
        self._result: tuple[Marks, list[Path]] | None = None
        for name, title, help, kinds in _FOLDERS:
            field = described(QLineEdit(placeholderText=help), name, title, help)
            choose = partial(self._choose, field, help, kinds)
            button = push_button(f"choose_{name}", "Choose…", help, choose)
            form.rows.addRow(plain_label(title, wrap=False), row(field, button))
            self._fields.append(field)
        self.shown = described(QTextBrowser(), "marks", "Marks")
        self.shown.setPlaceholderText("The marks and the commonest slips will be shown here.")
        self.add_button("mark", "Mark", self._mark)
        self._saving = self.add_button("marks_save", "Save Marks and Feedback…", self._save)
        self._saving.setEnabled(False)
        self.lay_out(form, self.shown)

    def _choose(self, field: QLineEdit, title: str, kinds: str) -> None:
        if path := messages.ask_to_open(self, title, kinds):
            field.setText(str(path if path.is_dir() else path.parent))
            if all(each.text() for each in self._fields):
                self._mark()

    def _mark(self) -> None:
        if not all(texts := [field.text().strip() for field in self._fields]):
            messages.tell(self, "Choose the homework and the hand-ins first.")
            return
        self._saving.setEnabled(False)
        self.shown.clear()
        work = partial(mark_folder, Path(texts[0]), [Path(texts[1])])
        self._document.tasks.add("Mark homework", work, self._show)

    def _show(self, result: tuple[Marks, list[Path]]) -> None:
        if not isValid(self):  # it was closed meanwhile
            return
        self._result, marks = result, result[0]
        slips = [f"{counted(count, 'student')}: {slip}" for slip, count in marks.slips]
        scores = [f"{name}: {earned(own)} out of {len(own)}" for name, own in marks.answers.items()]
        parts = {"Commonest slips": slips, f"Marks of {counted(len(scores), 'student')}": scores}
        lists = (tagged("h3", name) + tagged("div", *own) for name, own in parts.items() if own)
        self.shown.setHtml(paragraphs(marks.notes) + "".join(lists))
        self._saving.setEnabled(bool(scores))

    def _save(self) -> None:
        path = messages.ask_to_save(self, "Save Marks", "marks", {".csv": "CSV"})
        if path and self._result:
            marks, sources = self._result
            save_files(self._document, path, partial(planned_marks, marks, path), *sources)
