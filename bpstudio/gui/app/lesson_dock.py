"""The text of the lesson under way, and the buttons that move through it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QCloseEvent, QCursor, QResizeEvent, QTextCursor
from PySide6.QtWidgets import (
    QBoxLayout,
    QDockWidget,
    QFrame,
    QGridLayout,
    QMainWindow,
    QTextBrowser,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from bpstudio.errors import StudioError
from bpstudio.gui.app.arranging import arrange, check_ids, stage_views
from bpstudio.gui.app.course import lesson_after, mark_done
from bpstudio.gui.app.covers import cover_all_but
from bpstudio.gui.app.poll import Poll
from bpstudio.gui.app.step_picture import StepPicture
from bpstudio.gui.app.tabs import Tabs
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.formula_images import svg_source
from bpstudio.gui.widgets.text import described, escaped, menu_text, push_button, tooltip
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.terms import TERMS, marked, uses

if TYPE_CHECKING:
    from bpstudio.study.workspace.lesson import Lesson, Step
    from bpstudio.study.workspace.question import Verdict

_VERDICTS = {True: "<b>✓ Right.</b> ", False: "<b>✗ Not right.</b> ", None: "<b>Answer.</b> "}


class LessonDock(QDockWidget):
    """The dock that plays a lesson. It sets the open work aside until the lesson ends."""

    began_or_ended = Signal()
    arranged = Signal()

    def __init__(self, window: QMainWindow, tabs: Tabs) -> None:
        super().__init__("Lesson", window)
        self.setObjectName("lesson_dock")
        self.lesson: Lesson | None = None
        self.index = 0
        self.may_close: Callable[[], bool] = lambda: True  # not while a lesson is half made
        self.path: Path | None = None  # of the lesson, unless it is a preview
        self.setAccessibleDescription("Each step sets up the studio, and says what to try.")
        self._tabs, self._document = tabs, tabs.document
        self._own_tab = tabs.tab.id
        self.text = described(QTextBrowser(openLinks=False), "lesson_text", "Lesson text")
        self.text.setAccessibleDescription("This step of the lesson.")  # a tooltip hides a term's
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setAcceptDrops(False)
        self.text.anchorClicked.connect(self._explain)
        self.back = push_button(
            "lesson_back", "Back", "The step before", lambda: self.go_to(self.index - 1)
        )
        self.again = push_button(
            "lesson_again", "Set Up Again", "Start this step afresh", self._again
        )
        self.next = push_button("lesson_next", "Next", "Go on", self._go_on)
        end = push_button("lesson_end", "End Lesson", "Go back to your own work", self.end)
        help = "Show only the step's title, and what to try and look for"
        self.brief = push_button("lesson_caption", "Caption", help)
        help = "Show the whole studio, and not only what this step speaks of"
        self.everything = push_button(
            "lesson_everything", "Show Everything", help, self._stage_views
        )
        self.everything.setCheckable(True)
        self.poll = Poll(self._document)
        self.poll.answered.connect(self._answered)
        tabs.page_changed.connect(self._cover)
        self._said = ""
        self._verdict: Verdict | None = None
        self._ran = False  # whether the answer started the run
        self._waiting = False  # for the run that will show the answer
        self._document.running_changed.connect(self._reveal)
        self.setWidget(body := QWidget())
        self._rows, self._grid = QBoxLayout(QBoxLayout.Direction.TopToBottom, body), QGridLayout()
        self._rows.setContentsMargins(6, 0, 6, 2)
        self._rows.addLayout(words := QVBoxLayout(), 1)
        words.setSpacing(2)
        words.addWidget(self.text, 1)
        self.picture = StepPicture()
        words.addWidget(self.picture)
        words.addWidget(self.poll)
        self._rows.addLayout(self._grid)
        self._grid.setSpacing(3)
        self._buttons = (self.back, self.next, self.again, end, self.everything)
        for index, button in enumerate((*self._buttons, self.brief)):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # so that Space still trains
            place = (index // 2, index % 2) if index < 4 else (index - 2, 0, 1, 2)
            self._grid.addWidget(button, *place)
        self.brief.setCheckable(True)
        self.brief.hide()
        self.brief.toggled.connect(self._write)
        self._document.lesson_left.connect(self.end)
        self.hide()

    def start(self, path: Path) -> None:
        from bpstudio.files.lesson_file import checked_lesson

        self.begin(path.name, lambda: checked_lesson(path), path=path)

    def begin(
        self, name: str, read: Callable[[], Lesson], index: int = 0, path: Path | None = None
    ) -> None:
        def prepared() -> Lesson:
            from bpstudio.files.typesetting import typeset

            lesson = read()
            typeset(" ".join(step.text for step in lesson.step))  # loads its fonts off this thread
            return lesson

        def show(lesson: Lesson) -> None:
            for number, step in enumerate(lesson.step, 1):
                try:
                    check_ids(self._tabs, step, lesson.check_ids)
                except StudioError as error:
                    return self._document.refuse(f"{name}, step {number}: {error}")
            if self.lesson is None:
                self._own_tab = self._tabs.tab.id
            self.lesson, self.path = lesson, path
            self.everything.setChecked(False)
            self.began_or_ended.emit()
            self._document.set_work_aside()
            self.go_to(index, afresh=True)

        self._document.pause()
        self._document.tasks.add(f"Read {name}", prepared, show)

    def go_to(self, index: int, afresh: bool = False) -> None:
        lesson = self.lesson
        if lesson is None or not 0 <= index < len(lesson.step):
            return
        step = lesson.step[index]
        anew = afresh or step.sets_up or index < self.index

        def set_up(state: Workspace) -> Workspace:
            state = lesson.workspace(index) if anew else step.switched(state)
            if step.question and step.question.run and step.captured:  # the class sees it run
                return replace(state, raced=None, compared=None)
            return state

        self._document.edit(
            f"Set Up “{step.title}”", set_up, then=lambda: self._present(lesson, index)
        )

    def _again(self) -> None:
        self.go_to(self.index, afresh=True)

    def _go_on(self) -> None:
        if self.lesson and self.index < len(self.lesson.step) - 1:
            self.go_to(self.index + 1)
        elif following := lesson_after(self.path):
            self.start(following)

    def _explain(self, link: QUrl) -> None:
        term = link.fragment(QUrl.ComponentFormattingOption.FullyDecoded)
        at = self.text.mapToGlobal(self.text.cursorRect().bottomLeft())
        at = QCursor.pos() if self.text.underMouse() else at
        QToolTip.showText(at, tooltip(f"{term}: {TERMS[term]}"), self.text)

    def end(self) -> None:
        self.lesson = self.path = None
        self.poll.offer(None)
        self._cover()
        self.hide()
        self.began_or_ended.emit()
        self._document.take_work_back()
        self._tabs.reset_views()
        self.arranged.emit()
        self._tabs.turn_to(self._own_tab)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.end()

    @property
    def step(self) -> Step | None:
        steps = self.lesson.step if self.lesson else ()
        return steps[self.index] if self.index < len(steps) else None

    @property
    def named(self) -> tuple[str, ...] | None:
        """The views and panels to which the window is cut down, or None if it shows them all."""
        step = self.step
        if not step or step.tab != self._tabs.tab.id or self.everything.isChecked():
            return None
        return step.views if step.views or (step.fill and theme.on_stage()) else None

    def set_presenting(self, presenting: bool) -> None:
        """Turn the dock into a strip with no title bar for presenting, or turn it back."""
        direction = QBoxLayout.Direction
        for layout in (self._rows, self.poll.parts):
            layout.setDirection(direction.LeftToRight if presenting else direction.TopToBottom)
        if old := self.titleBarWidget():
            old.deleteLater()
        self.setTitleBarWidget(QWidget() if presenting else None)  # type: ignore[arg-type]
        for button in self._buttons[2:]:
            button.setVisible(not presenting)
        self.everything.setChecked(False)
        self.brief.setVisible(presenting)
        self.brief.setChecked(presenting)
        self._write()
        self._stage_views()
        self._cover()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_text()

    def _present(self, lesson: Lesson, index: int) -> None:
        self.index, step = index, lesson.step[index]
        self.picture.show_picture(step.picture)
        self._said, self._waiting, self._ran = "", False, False
        self.poll.offer(None)
        self._cover()
        self.setWindowTitle(menu_text(lesson.title))
        self.back.setEnabled(index > 0)
        if is_last := index == len(lesson.step) - 1:
            mark_done(self.path)
        leads_on = is_last and lesson_after(self.path) is not None
        self.next.setEnabled(leads_on or not is_last)
        self.next.setText("Next Lesson" if leads_on else "Next")
        self.show()
        self.raise_()
        self._tabs.reset_views()
        missed = arrange(self._tabs, step, self.everything.isChecked())
        self.poll.offer(step.question)
        self._cover()
        self._write()
        self.arranged.emit()
        if missed:
            self._document.announced.emit(
                f"This tab has nothing to match {', '.join(sorted(missed))}."
            )

    def _write(self) -> None:
        if not (self.lesson and (step := self.step)):
            return
        question = step.question
        brief = self.brief.isChecked() and bool(step.do or step.look or question)
        texts = {"": "" if brief and not self._document.held else step.text}  # a question needs it
        is_told = not (self.poll.question or self._waiting)
        if question:
            texts["<b>Goal.</b> " if question.goal else "<b>Question.</b> "] = question.ask
            texts["<b>You said:</b> "] = (
                self._said.replace("$", "\\$") if not question.choices else self._said
            )
            right, reason = self._verdict or (None, "")
            if is_told and (reason or right is not None):
                texts[_VERDICTS[right]] = reason or " "
        if not (self._document.held or self._ran):
            texts["<b>Try.</b> "] = step.do
        if is_told:
            texts["<b>Look.</b> "] = step.look
        place = f"{self.index + 1} of {len(self.lesson.step)}"
        stop = "." * (brief and not step.title.endswith(("?", "!", ".")))
        parts = [f"<b>{place}. {escaped(step.title)}{stop}</b>"]
        earlier = (f"{each.text} {each.do} {each.look}" for each in self.lesson.step[: self.index])
        known = {term for words in earlier for term, _, _ in uses(words)}
        for lead, text in texts.items():
            parts += (
                (lead + marked(self._typeset(text.strip()), known)).split("\n\n") if text else []
            )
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
        if self.step:
            stage_views(self._tabs, self.step, self.everything.isChecked())
            self.arranged.emit()

    def _cover(self) -> None:
        question = self.poll.question
        cover_all_but(self._tabs, question.given if question and not question.goal else None)

    def _answered(self, said: str, verdict: Verdict) -> None:
        question, step = self.poll.question, self.step
        assert question and step
        self._said, self._verdict = said, verdict
        self.poll.offer(None)
        self._cover()
        if not question.goal:
            self._tabs.turn_to(step.tab)
            self._tabs.setFocus()
            activity = self._tabs.page.activity
            if question.run and activity.ends and not activity.finished(self._document.state):
                self._ran = self._waiting = True
                self._document.start(activity)
        self._tell()

    def _reveal(self) -> None:
        if self._waiting and not self._document.running:
            self._waiting = False
            self._tell()

    def _tell(self) -> None:
        self._write()
        self.text.moveCursor(QTextCursor.MoveOperation.End)

    def _typeset(self, text: str) -> str:
        from bpstudio.files.typesetting import typeset

        size = self.text.fontInfo().pixelSize() + 2
        return typeset(text, size, theme.current().ink, lambda svg: svg_source(self.text, svg))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            QTimer.singleShot(0, self, self._write)  # once the text has changed too
