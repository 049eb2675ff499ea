"""The text of the lesson under way, and the buttons that move through it."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import (
    QDockWidget,
    QFrame,
    QHBoxLayout,
    QMainWindow,
    QPushButton,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from bpstudio.errors import StudioError
from bpstudio.files.lesson_file import checked_lesson
from bpstudio.gui.app.tabs import PAGES, Tabs
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.text import described, escaped, menu_text
from bpstudio.study.workspace.lesson import Lesson, Step, one_of

_PAGES = {kind.id: kind for kind in PAGES}


class LessonDock(QDockWidget):
    """The work that was open is set aside, and comes back when the lesson ends."""

    began_or_ended = Signal()

    def __init__(self, window: QMainWindow, tabs: Tabs) -> None:
        super().__init__("Lesson", window)
        self.setObjectName("lesson_dock")
        self.lesson: Lesson | None = None
        self.index = 0
        self.setAccessibleDescription("Each step sets up the studio, and says what to try.")
        self._tabs, self._document = tabs, tabs.document
        self._own_tab = tabs.currentIndex()
        self.text = described(
            QTextBrowser(openLinks=False), "lesson_text", "Lesson text", "This step of the lesson."
        )
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setAcceptDrops(False)
        self.back = described(QPushButton("Back"), "lesson_back", help="The step before")
        self.again = described(
            QPushButton("Set Up Again"), "lesson_again", help="Start this step afresh"
        )
        self.next = described(QPushButton("Next"), "lesson_next", help="The next step")
        end = described(QPushButton("End Lesson"), "lesson_end", help="Go back to your own work")
        body = QWidget()
        layout, buttons = QVBoxLayout(body), (QHBoxLayout(), QHBoxLayout())
        layout.setContentsMargins(6, 0, 6, 4)
        layout.addWidget(self.text, 1)
        for row, pair in zip(buttons, ((self.back, self.next), (self.again, end)), strict=True):
            layout.addLayout(row)
            for button in pair:
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still trains
                row.addWidget(button)
        self.setWidget(body)
        self.back.clicked.connect(lambda: self.go_to(self.index - 1))
        self.again.clicked.connect(lambda: self.go_to(self.index, afresh=True))
        self.next.clicked.connect(lambda: self.go_to(self.index + 1))
        end.clicked.connect(self.end)
        self.hide()

    def start(self, path: Path) -> None:
        def begin(lesson: Lesson) -> None:
            for number, step in enumerate(lesson.step, 1):
                try:
                    self._check_ids(step, lesson.lenient)
                except StudioError as error:
                    return self._document.refuse(f"{path.name}, step {number}: {error}")
            if self.lesson is None:
                self._own_tab = self._tabs.currentIndex()
            self.lesson = lesson
            self.began_or_ended.emit()
            self._document.set_work_aside()
            self.go_to(0, afresh=True)

        self._document.pause()
        self._document.tasks.add(f"Read {path.name}", lambda: checked_lesson(path), begin)

    def go_to(self, index: int, afresh: bool = False) -> None:
        lesson = self.lesson
        if lesson is None or not 0 <= index < len(lesson.step):
            return
        step = lesson.step[index]
        anew = afresh or step.sets_up or index < self.index
        self._document.edit(
            f"Set Up “{step.title}”",
            lambda state: lesson.workspace(index) if anew else step.switched(state),
            then=lambda: self._present(lesson, index),
        )

    def end(self) -> None:
        self.lesson = None
        self.began_or_ended.emit()
        self.hide()
        self._document.take_work_back()
        self._tabs.setCurrentIndex(self._own_tab)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.end()

    def _present(self, lesson: Lesson, index: int) -> None:
        self.index, step = index, lesson.step[index]
        self.setWindowTitle(menu_text(lesson.title))
        parts = [f"<p><b>{index + 1} of {len(lesson.step)}. {escaped(step.title)}</b></p>"]
        for lead, text in (
            ("", step.text),
            ("<b>Try.</b> ", step.do),
            ("<b>Look.</b> ", step.look),
        ):
            if text:
                paragraphs = escaped(text.strip()).replace("\n\n", "</p><p>")
                parts.append(f"<p>{lead}{paragraphs}</p>")
        self.text.setHtml("".join(parts))
        self.back.setEnabled(index > 0)
        self.next.setEnabled(index < len(lesson.step) - 1)
        self.show()
        self.raise_()
        self._arrange(step)

    def _check_ids(self, step: Step, lenient: bool) -> None:
        kind = _PAGES[one_of(_PAGES, step.tab, "tab")]
        if lenient or not (step.fill or step.show):
            return
        views = self._tabs.built(kind).findChildren(View)
        if step.fill:
            one_of(sorted(view.objectName() for view in views), step.fill, "view")
        choices = self._tabs.choice_ids[kind]
        for name, entry in step.show.items():
            if entries := choices[one_of(choices, name, "list")]:
                one_of(entries, entry, name)

    def _arrange(self, step: Step) -> None:
        page = self._tabs.open(_PAGES[step.tab])
        self._tabs.setFocus()
        page.show()  # Qt would show a new page later, and its lists would still be empty
        # A version 1 lesson may name a list by a column's name, or two lists by one title.
        tried = [
            (key, choice.accessibleName(), choice.choose(step.show[key]))
            for choice in page.choices()
            for key in step.show.keys() & {choice.objectName(), choice.accessibleName()}
        ]
        done = {title for _, title, found in tried if found}
        missed = set(step.show) - {key for key, title, _ in tried if title in done}
        for view in sorted(page.findChildren(View), key=lambda v: v.objectName() == step.fill):
            view.fill.setChecked(view.objectName() == step.fill)
        if step.fill and not page.filled:
            missed.add(step.fill)
        if missed:
            self._document.announced.emit(
                f"This tab has nothing to match {', '.join(sorted(missed))}."
            )
