"""Lessons > Homework."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget
from shiboken6 import isValid

from bpstudio.files.homework.folder import planned_homework
from bpstudio.files.homework.reading import read_class_list
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.saving import save_files
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import SettingsForm, more_button, row
from bpstudio.gui.widgets.text import described, plain_label, push_button
from bpstudio.study.homework import HomeworkSettings
from bpstudio.study.practice.problems import PROBLEMS
from bpstudio.study.walkthrough.convention import TITLES, Convention
from bpstudio.wording import counted, listed

_TITLES = {"forward": "Forward pass", "backprop": "Backpropagation", "obd": "Brain Damage"}
_USUAL = ("title", "students", "practice")
_NETWORK, _FORMATS = ("inputs", "hidden", "activation"), ("latex", "moodle", "canvas")
_MORE = (*_NETWORK, *Convention.model_fields, "seed", *_FORMATS)


class HomeworkDialog(Dialog):
    """Asks for the problems and the students, and where to put the sheets."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Homework")
        self._document = document
        self._settings = HomeworkSettings.of(**document.state.walk.convention)
        self.form = SettingsForm(HomeworkSettings, _USUAL + _MORE, TITLES)
        self.form.show_values(self._settings)
        self.form.edited.connect(self._edit)
        self._problems = {name: QCheckBox(_TITLES.get(name, name.title())) for name in PROBLEMS}
        for name, box in self._problems.items():
            described(box, f"problem_{name}", box.text(), "Set this problem").setChecked(True)
        self._names = plain_label(quiet=True)
        self._list = push_button(
            "class_list", "", "A file of names, one a line or in a table", self._choose_list
        )
        self.form.rows.insertRow(2, self._list, self._names)
        self._use_names(())
        more = more_button(
            "more", "Show the network, the notation, the seed and other formats", self._unfold
        )
        self.form.rows.insertRow(len(_USUAL) + 1, more)
        about = plain_label(
            "Each student gets these problems with numbers of their own. A new folder gets the "
            "sheets, and a key that Lessons > Mark Homework marks their hand-ins against."
        )
        self.add_button("homework_save", "Save…", self._save)
        layout = self.lay_out(about, row(*self._problems.values()), self.form)
        layout.setSizeConstraint(layout.SizeConstraint.SetFixedSize)

    def _unfold(self, shown: bool) -> None:
        for name in _MORE:
            self.form.show_only(name, shown)

    def _edit(self, name: str, value: object) -> None:
        self._settings = self.form.applied(self._settings, name, value)

    def _choose_list(self) -> None:
        if self._settings.names:
            self._use_names(())
        elif path := messages.ask_to_open(self, "Class List", "Class lists (*.txt *.csv *.xlsx)"):
            read = partial(read_class_list, path)
            self._document.tasks.add(f"Read {path.name}", read, self._use_names)

    def _use_names(self, names: tuple[str, ...]) -> None:
        if not isValid(self):  # it was closed while the list was read
            return
        self._edit("names", names)
        names = self._settings.names
        self.form.show_only("students", not names)
        self._list.setText("Remove List" if names else "Class List…")
        about = f"{counted(len(names), 'student')}: {listed(names, 2)}"
        self._names.setText(about if names else "Without one, the sheets are numbered.")

    def _save(self) -> None:
        self.setFocus()  # which commits a field that is being typed in
        if not (chosen := tuple(name for name, box in self._problems.items() if box.isChecked())):
            messages.tell(self, "Tick at least one problem.")
        elif folder := messages.ask_for_new_folder(self, "Save in a New Folder", "homework"):
            settings = self._settings.changed(problems=chosen)
            save_files(self._document, folder, partial(planned_homework, settings, folder))
            self.close()
