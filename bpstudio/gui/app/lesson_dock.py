"""The text of the lesson under way, and the buttons that move through it."""

import math
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QDockWidget,
    QFrame,
    QGridLayout,
    QMainWindow,
    QPushButton,
    QTextBrowser,
    QWidget,
)

from bpstudio.errors import StudioError
from bpstudio.files.lesson_file import checked_lesson
from bpstudio.gui.app.tabs import PAGES, Tabs
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.text import described, escaped, menu_text
from bpstudio.study.workspace.lesson import Lesson, Step, one_of

SETTINGS = "settings"  # among a step's views, it stands for that dock
_PAGES = {kind.id: kind for kind in PAGES}


class LessonDock(QDockWidget):
    """The work that was open is set aside, and comes back when the lesson ends."""

    began_or_ended = Signal()
    arranged = Signal()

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
        self.brief = described(
            QPushButton("Caption"),
            "lesson_caption",
            help="Show only the step's title, and what to try and look for",
        )
        self.setWidget(body := QWidget())
        self._rows, self._grid = QBoxLayout(QBoxLayout.Direction.TopToBottom, body), QGridLayout()
        self._rows.setContentsMargins(6, 0, 6, 2)
        self._rows.addWidget(self.text, 1)
        self._rows.addLayout(self._grid)
        self._grid.setSpacing(3)
        self._buttons = (self.back, self.next, self.again, end)
        for index, button in enumerate((*self._buttons, self.brief)):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still trains
            self._grid.addWidget(button, index // 2, index % 2, 1, 2 if index == 4 else 1)
        self.brief.setCheckable(True)
        self.brief.hide()
        self.brief.toggled.connect(self._write)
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
            then=lambda: self._present(lesson, index, afresh),
        )

    def end(self) -> None:
        self.lesson = None
        self.began_or_ended.emit()
        self.hide()
        self._document.take_work_back()
        self._tabs.reset_views()
        self.arranged.emit()
        self._tabs.setCurrentIndex(self._own_tab)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.end()

    @property
    def step(self) -> Step | None:
        steps = self.lesson.step if self.lesson else ()
        return steps[self.index] if self.index < len(steps) else None

    def set_presenting(self, presenting: bool) -> None:
        """On a stage it is a strip under the views, with no title bar."""
        direction = QBoxLayout.Direction
        self._rows.setDirection(direction.LeftToRight if presenting else direction.TopToBottom)
        if old := self.titleBarWidget():
            old.deleteLater()
        self.setTitleBarWidget(QWidget() if presenting else None)  # type: ignore[arg-type]
        for button in self._buttons[2:]:
            button.setVisible(not presenting)
        self.brief.setVisible(presenting)
        self.brief.setChecked(presenting)
        self._write()
        self._stage_views()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_text()

    def _present(self, lesson: Lesson, index: int, afresh: bool) -> None:
        self.index, step = index, lesson.step[index]
        self.setWindowTitle(menu_text(lesson.title))
        self.back.setEnabled(index > 0)
        self.next.setEnabled(index < len(lesson.step) - 1)
        self.show()
        self.raise_()
        self._write()
        if afresh or not lesson.lenient:  # a step of version 1 counts on the one before
            self._tabs.reset_views()
        self._arrange(step)

    def _write(self) -> None:
        if not (self.lesson and (step := self.step)):
            return
        brief = self.brief.isChecked() and bool(step.do or step.look)
        texts = {
            "": "" if brief else step.text,
            "<b>Try.</b> ": step.do,
            "<b>Look.</b> ": step.look,
        }
        place = f"{self.index + 1} of {len(self.lesson.step)}"
        parts = [f"<b>{place}. {escaped(step.title)}{'.' * brief}</b>"]
        for lead, text in texts.items():
            parts += (lead + escaped(text.strip())).split("\n\n") if text else []
        self.text.setHtml(" ".join(parts) if brief else "".join(f"<p>{p}</p>" for p in parts))
        self._fit_text()

    def _fit_text(self) -> None:
        if theme.on_stage():
            height = math.ceil(self.text.document().size().height()) + 2
            self.text.setFixedHeight(min(height, self.window().height() // 2))
        else:
            self.text.setMinimumHeight(0)
            self.text.setMaximumHeight(2**24 - 1)

    def _stage_views(self) -> None:
        """Off the stage the whole tab stays, unless that would hide a view of the step."""
        if not (step := self.step):
            return
        page = self._tabs.built(_PAGES[step.tab])
        page.show_only(())
        names = [step.fill] if step.fill else [name for name in step.views if name != SETTINGS]
        views = {view.objectName(): view for view in page.findChildren(View)}
        if theme.on_stage():
            page.show_only(names[:1] if SETTINGS in step.views else names)
        elif step.fill in views:
            views[step.fill].fill.setChecked(True)
        elif not all(views[name].isVisibleTo(page) for name in names if name in views):
            page.show_only(names)
        self.arranged.emit()

    def _check_ids(self, step: Step, lenient: bool) -> None:
        kind = _PAGES[one_of(_PAGES, step.tab, "tab")]
        if lenient or not (step.fill or step.show or step.views):
            return
        views = self._tabs.built(kind).findChildren(View)
        for name in filter(None, (step.fill, *step.views)):
            one_of(sorted([SETTINGS, *(view.objectName() for view in views)]), name, "view")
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
        self._stage_views()
        if step.fill and not page.filled:
            missed.add(step.fill)
        if missed:
            self._document.announced.emit(
                f"This tab has nothing to match {', '.join(sorted(missed))}."
            )
