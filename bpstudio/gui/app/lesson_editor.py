"""Making a lesson by clicking: each step is the studio as it stood, with the teacher's words."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from bpstudio.errors import StudioError
from bpstudio.files.formats.lesson.convert import questions_of
from bpstudio.files.formats.lesson.schema import LessonRecord, StepRecord
from bpstudio.files.lesson_file import lesson_bytes, lesson_of, read_record, with_studio
from bpstudio.files.writing import Planned
from bpstudio.gui.app.arranging import PANELS, TAB_BAR
from bpstudio.gui.app.lesson_dock import LessonDock
from bpstudio.gui.app.question_form import QUESTION_FIELDS, QuestionForm
from bpstudio.gui.app.step_picture import StepPicture, packed, read_picture
from bpstudio.gui.app.tabs import TABS, Tabs
from bpstudio.gui.state.saving import save_files
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.dialog import Dialog, add_button
from bpstudio.gui.widgets.forms import Choice, Form, Sections, TickList, column, holding
from bpstudio.gui.widgets.forms import row as in_a_row
from bpstudio.gui.widgets.text import described, heading, plain_label, push_button
from bpstudio.wording import quoted

_MOST_STEPS = 100
_FIELDS = {
    "title": ("Title", "The step's heading."),
    "text": ("Text", "What to explain. Put a formula between dollar signs, as in $w - \\eta g$."),
    "do": ("Try", "What the class is to do."),
    "look": ("Look", "What to look for."),
}
_VIEWS = (
    "Tick what the step shows. The first that you tick is the largest. With none, all are shown."
)
_HOLDS = "Each step holds every row of its data. The columns that you ignore are left out."


class LessonEditor(Dialog):
    """The dialog that makes a lesson. It blocks nothing, and keeps its lesson when closed."""

    def __init__(self, window: QWidget, tabs: Tabs, dock: LessonDock) -> None:
        super().__init__(window, "Make a Lesson", (720, 440), kept=True)
        self._tabs, self._document, self._dock = tabs, tabs.document, dock
        self._steps: list[StepRecord] = []
        self._summary, self.unsaved = "", False
        self.name = described(QLineEdit("My lesson"), "lesson_title", "Lesson's title")
        self.name.textEdited.connect(self._touch)
        self.steps = described(QListWidget(), "lesson_steps", "Steps")
        self.steps.currentRowChanged.connect(self._show_step)
        self._form, self.fields = Form(), dict[str, QLineEdit | QPlainTextEdit]()
        for name, (title, help) in _FIELDS.items():
            field = self.fields[name] = (
                QPlainTextEdit(tabChangesFocus=True) if name == "text" else QLineEdit()
            )
            field.setPlaceholderText(help)
            field.textChanged.connect(lambda *_, name=name: self._typed(name))
            self._form.add(f"step_{name}", title, help, field)
        self.question, self._pages = QuestionForm(), Sections()
        self.question.edited.connect(self._change)
        self._pages.add("words", "Words", "What the step says.", self._form)
        self._pages.add("question", "Question", "What the class is asked.", self.question)
        self.views, self.picture = described(TickList(), "step_views", "Views"), StepPicture()
        self.views.ticked.connect(self._ticked)
        self._view_ids: list[str] = []
        column(views := QWidget(), plain_label(_VIEWS, quiet=True), self.views)
        self._pages.add("views", "Views", "What is on the screen.", views)
        sources = in_a_row(
            push_button(
                "picture_take", "Take from the Tab", "The open tab, as it stands", self._take
            ),
            push_button(
                "picture_file", "From a File…", "A drawing or a photo", self._choose_picture
            ),
            push_button(
                "picture_remove", "Remove", "Have no picture", partial(self._set_picture, "")
            ),
        )
        about = plain_label("A picture is shown under the step's words.", quiet=True)
        column(picture := QWidget(), about, sources, (self.picture, 1), None)
        self._pages.add("picture", "Picture", "A picture to go with the words.", picture)
        for form in (self._form, self.question):
            form.rows.setContentsMargins(0, 6, 0, 0)
        moves, files = QDialogButtonBox(Qt.Orientation.Vertical), self.buttons
        add_button(moves, "step_add", "Add This as a Step", self.add_step)
        self._for_a_step = [
            add_button(
                moves, "step_retake", "Replace with This", partial(self.add_step, retake=True)
            ),
            add_button(moves, "step_up", "Move Up", partial(self._move, -1)),
            add_button(moves, "step_down", "Move Down", partial(self._move, 1)),
            add_button(moves, "step_remove", "Remove", self._remove),
            add_button(files, "lesson_preview", "Preview", self._preview),
            add_button(files, "lesson_save", "Save…", self._save),
        ]
        add_button(files, "lesson_open", "Open…", self._open)
        sides = in_a_row(
            (holding(heading("Lesson"), self.name, self.steps, moves), 1), (self._pages, 2)
        )
        self.lay_out(sides, plain_label(_HOLDS, quiet=True))
        self._list(-1)

    def add_step(self, retake: bool = False) -> None:
        document, row = self._document, self.steps.currentRow()
        if len(self._steps) == _MOST_STEPS and not retake:
            return document.refuse(f"A lesson has at most {_MOST_STEPS} steps. Begin another.")
        document.pause()
        step = as_arranged(self._tabs, f"Step {len(self._steps) + 1}")

        def add(made: StepRecord) -> None:
            if retake and row < len(self._steps):
                old, kept = self._steps[row], [*_FIELDS, *QUESTION_FIELDS, "picture", "by_hand"]
                kept += ["views"] * (made.tab == old.tab and not (made.views or made.fill))
                self._steps[row] = made.model_copy(update={n: getattr(old, n) for n in kept})
            else:
                self._steps.append(made)
            self._touch()
            self._list(row if retake else len(self._steps) - 1)
            self.bring_up()
            self._pages.choose("words")
            self.fields["title"].setFocus()
            self.fields["title"].selectAll()

        document.tasks.add("Add Step", lambda: with_studio(step, document.state), add)

    def bring_up(self) -> None:
        """Show the dialog and give it the keyboard, even if it is open behind the window."""
        self.showNormal()
        self.raise_()
        self.activateWindow()

    def may_discard(self) -> bool:
        question = "The lesson that you are making has changes that are not saved. Discard them?"
        return not (self.unsaved and self._steps) or messages.confirm(self, question)

    def _touch(self) -> None:
        self.unsaved = True

    def _list(self, row: int) -> None:
        self.steps.clear()
        self.steps.addItems([step.title for step in self._steps])
        self.steps.setCurrentRow(row)
        for control in (self._pages, *self._for_a_step):
            control.setEnabled(row >= 0)

    def _show_step(self, row: int) -> None:
        step = self._steps[row] if 0 <= row < len(self._steps) else StepRecord(title="")
        page = self._tabs.built(TABS.get(step.tab, self._tabs.tab).kind)
        views = {view.objectName(): view.title for view in page.findChildren(View)}
        self.question.show_step(step, views)
        self.picture.show_picture(step.picture)
        panels = {name: f"The {name.title()} panel" for name in PANELS} | {TAB_BAR: "The tabs"}
        self._view_ids = list(titles := views | panels)
        self.views.show_ticks([(title, name in _views_of(step)) for name, title in titles.items()])
        for name, field in self.fields.items():
            text = getattr(step, name)
            with QSignalBlocker(field):
                field.setText(text) if isinstance(field, QLineEdit) else field.setPlainText(text)

    def _ticked(self, at: int, ticked: bool) -> None:
        name, step = self._view_ids[at], self._steps[self.steps.currentRow()]
        views = [each for each in _views_of(step) if each != name] + [name] * ticked
        self._change({"views": tuple(views), "fill": ""})

    def _take(self) -> None:
        self._set_picture(packed(self._tabs.page.grab().toImage()))

    def _choose_picture(self) -> None:
        if path := messages.ask_to_open(self, "Picture", "Pictures (*.png *.jpg *.jpeg *.svg)"):
            try:
                self._set_picture(read_picture(path))
            except StudioError as error:
                messages.tell(self, str(error))

    def _set_picture(self, picture: str) -> None:
        self._change({"picture": picture})
        self.picture.show_picture(picture)

    def _typed(self, name: str) -> None:
        field = self.fields[name]
        self._change({name: field.text() if isinstance(field, QLineEdit) else field.toPlainText()})

    def _change(self, values: dict[str, Any]) -> None:
        row = self.steps.currentRow()
        self._steps[row] = self._steps[row].model_copy(update=values)
        self.steps.item(row).setText(self._steps[row].title)
        self._touch()

    def _move(self, by: int) -> None:
        if 0 <= (to := self.steps.currentRow() + by) < len(self._steps):
            self._steps.insert(to, self._steps.pop(to - by))
            self._touch()
            self._list(to)

    def _remove(self) -> None:
        row = self.steps.currentRow()
        if messages.confirm(self, f"Remove the step {quoted(self._steps[row].title)}?"):
            del self._steps[row]
            self._touch()
            self._list(min(row, len(self._steps) - 1))

    def _record(self) -> LessonRecord:
        return LessonRecord(
            format_version=3, title=self.name.text(), summary=self._summary, step=tuple(self._steps)
        )

    def _preview(self) -> None:
        self._dock.begin("the lesson", partial(lesson_of, self._record()), self.steps.currentRow())

    def _save(self) -> None:
        try:
            questions_of(self._record())
        except StudioError as error:
            return self._document.refuse(str(error))
        path = messages.ask_to_save(self, "Save Lesson", self.name.text(), {".toml": "Lesson"})
        if not path:
            return
        if path.suffix.lower() != ".toml":
            return self._document.refuse(f"Cannot save {path.name}. End its name in .toml.")
        record = self._record()

        def saved() -> None:
            self.unsaved = bool(self._steps) and record != self._record()

        save_files(self._document, path, lambda: [Planned(path, lesson_bytes(record))], then=saved)

    def _open(self) -> None:
        def show(record: LessonRecord) -> None:
            self.name.setText(record.title)
            self._steps, self._summary, self.unsaved = list(record.step), record.summary, False
            self._list(0)

        if self.may_discard() and (
            path := messages.ask_to_open(self, "Open Lesson", "Lessons (*.toml)")
        ):
            self._document.tasks.add(f"Read {path.name}", lambda: read_record(path), show)


def _views_of(step: StepRecord) -> tuple[str, ...]:
    return (
        (step.fill, *(name for name in step.views if name in PANELS)) if step.fill else step.views
    )


def as_arranged(tabs: Tabs, title: str) -> StepRecord:
    """Return a step that shows what the tabs show now, apart from the workspace's settings."""
    page, show = tabs.page, {}
    for choice in page.choices():
        entries = tabs.choice_ids[type(page)].get(choice.objectName())
        if entries is not None and choice.isVisibleTo(page) and page.isAncestorOf(choice):
            if 0 <= choice.currentIndex() < len(entries):
                show[choice.objectName()] = entries[choice.currentIndex()]
            elif isinstance(choice, Choice) and not entries and choice.currentText():
                show[choice.objectName()] = choice.currentText()
    filled = [view.objectName() for view in page.findChildren(View) if view.fill.isChecked()]
    staged = [view for view in page.findChildren(View) if view.isVisibleTo(page)]
    staged.sort(key=lambda view: -view.width() * view.height())
    views = tuple(view.objectName() for view in staged) if page.filled and not filled else ()
    return StepRecord(title=title, tab=page.id, show=show, fill="".join(filled[:1]), views=views)
