"""A seeded user who does whatever the window allows, and notes each distinct fault."""

import random
import sys
import time
import traceback
from collections import Counter, deque
from contextlib import ExitStack
from itertools import zip_longest
from pathlib import Path

import numpy as np
from PySide6 import QtWidgets as W
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, qInstallMessageHandler
from PySide6.QtGui import QAction, QContextMenuEvent, QWheelEvent
from PySide6.QtTest import QTest
from shiboken6 import isValid

from bpstudio.formulas.parsing import written_name
from bpstudio.gui.app.application import open_window
from bpstudio.gui.dialogs.equation import EquationDialog
from bpstudio.gui.editor.editing_canvas import EditingCanvas
from bpstudio.gui.plots.handles import Handles
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.formula_field import FormulaField
from tests.gui.driver import LEFT, PLAIN
from tests.gui.model_invariants import ModelInvariants

APP, KEY, MODIFIER = W.QApplication, Qt.Key, Qt.KeyboardModifier
GOOD_TEXT = ["0", "1", "2", "3", "5", "12", "0.5", "0.01", "0.9", "3, 2", "40"]
BAD_TEXT = ["", " ", "-1", "1e308", "1e-320", "nan", "inf", "abc", "<b>", "1,,2", "1e9", "0, 0"]
KEYS = [KEY.Key_Left, KEY.Key_Right, KEY.Key_Up, KEY.Key_Down, KEY.Key_Delete, KEY.Key_Tab]
KEYS += [KEY.Key_Escape, KEY.Key_Return, KEY.Key_Space, KEY.Key_Home, KEY.Key_End]
COMMON_ACTIONS = ["train", "train", "train", "step", "step", "pause", "undo", "undo", "redo"]
CONTROLS = (W.QAbstractButton, W.QComboBox, W.QLineEdit, W.QAbstractSlider, W.QTabBar)
FORMULAS = ["{a} / {b}", "{a} * {b} + 1", "log({a})", "{a} ^ 2", "{a} - {a}", "{a} +", "sqrt(-{b})"]
RULES = ["{a} >= {n}", "{a} < {n} or {b} > 1", "{a} != {n} and {b} >= 0", '{a} = "p"', "{a} >", ""]
HANG_SECONDS = 30


def write_tables(folder):
    rows = [(i * 7 % 13 / 2, i * 5 % 11 / 4, "pqr"[i % 3]) for i in range(45)]
    tables = {
        "sums": "a,b,kind,y\n" + "".join(f"{a},{b},{k},{a + b}\n" for a, b, k in rows),
        "kinds": "a,b,kind\n" + "".join(f"{a},{b},{k}\n" for a, b, k in rows),
        "gaps": "<i>,same,y\n" + "".join(f"{a or ''},1,{b or ''}\n" for a, b, _ in rows),
        "tiny": "x,y\n1,2\n2,3\n3,5\n",
        "empty": "",
    }
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text)


def usable(widget):
    return widget.isVisible() and widget.isEnabled() and not widget.visibleRegion().isEmpty()


def is_surface(widget):
    """A plot, a diagram or a list: where the place of a click matters."""
    parent = widget.parentWidget()
    if isinstance(parent, W.QAbstractScrollArea) and not isinstance(parent, W.QScrollArea):
        return widget is parent.viewport()
    return any(
        kind.__module__.startswith("bpstudio") and "mousePressEvent" in vars(kind)
        for kind in type(widget).__mro__
    )


def submenu_of(owner, action):
    """Not `action.menu()`, whose result PySide 6.11 takes to be gone with the action's wrapper."""
    return next((menu for menu in owner.findChildren(W.QMenu) if menu.menuAction() is action), None)


def entries(menu):
    """Those that can be chosen, here or in a submenu."""
    menu.aboutToShow.emit()
    found = []
    for action in menu.actions():
        if action.isEnabled() and action.isVisible() and not action.isSeparator():
            found += entries(submenu) if (submenu := submenu_of(menu, action)) else [action]
    return found


def appearance(follower):
    """The words and the numbers that it shows."""
    labels = follower.findChildren(W.QLabel)  # a tooltip is one, but a window that times out
    texts = [each.text() for each in labels if each.isVisible() and not each.isWindow()]
    drawn = isinstance(follower, View) and follower.save_button.isEnabled()
    numbers = follower.numbers() if drawn else {}
    return texts + [f"{name}: {row}" for name in numbers for row in enumerate(numbers[name])]


class RandomUser:
    """The seed fixes the dice, but not how far a run has got when the next action comes."""

    def __init__(self, seed, folder, monkeypatch):
        self.dice, self.folder = random.Random(seed), folder
        self.faults, self.done = {}, Counter()
        self._recent, self._session = deque(maxlen=12), ExitStack()
        write_tables(folder)
        buttons = W.QMessageBox.StandardButton
        answers = [buttons.Save, buttons.Discard, buttons.Discard, buttons.Cancel]
        monkeypatch.setattr(W.QMessageBox, "question", lambda *_: self.dice.choice(answers))
        monkeypatch.setattr(messages, "confirm", lambda *_: self.dice.random() < 0.7)
        monkeypatch.setattr(W.QFileDialog, "getOpenFileName", self._file_to_open)
        monkeypatch.setattr(W.QFileDialog, "getSaveFileName", self._file_to_save)
        monkeypatch.setattr(sys, "excepthook", lambda _, error, __: self._note_error(error))

    def play(self, count):
        moves = {self.use_menu: 18, self.run_or_undo: 16, self.open_tab: 8, self.use_control: 34}
        moves |= {self.use_surface: 16, self.press_key: 3, self.resize: 1, self.check_views: 4}
        moves |= {self.grab: 6, self.work_on_table: 8, self.work_on_plan: 5}
        moves |= {self.work_on_slide: 4, self.practise: 4, self.promise: 2, self.find_equation: 1}
        previous = qInstallMessageHandler(self._note_warning)
        try:
            self._open_window()
            for _ in range(count):
                self._attempt(*self.dice.choices(list(moves), list(moves.values())))
            self._attempt(self.check_views)
        finally:
            self._close_window()
            qInstallMessageHandler(previous)

    def use_menu(self):
        menus = [entries(submenu_of(self.window, each)) for each in self.window.menuBar().actions()]
        self._trigger(self.dice.choice([each for each in menus if each]))

    def run_or_undo(self):
        name = self.dice.choice(COMMON_ACTIONS)
        self._trigger(self.window.findChildren(QAction, name))

    def open_tab(self):
        self._operate(self.window.tabs.tabBar())

    def use_control(self, within=None):
        widgets = (within or self.window).findChildren(W.QWidget)
        found = [each for each in widgets if isinstance(each, CONTROLS) and each.isVisible()]
        if found := [each for each in found if each.isEnabled()]:
            self._operate(self.dice.choice(found))

    def use_surface(self, within=None):
        widgets = (within or self.window).findChildren(W.QWidget)
        if not (found := [each for each in widgets if usable(each) and is_surface(each)]):
            return
        widget = self.dice.choice(found)
        start, end = self._point(widget), self._point(widget)
        gesture = self.dice.choice(["click", "click", "drag", "drag", "double", "wheel", "menu"])
        held = self.dice.choice([PLAIN, PLAIN, MODIFIER.ShiftModifier, MODIFIER.ControlModifier])
        self._log(f"{gesture} {self._name(widget)} {start.toTuple()} {end.toTuple()}")
        QTest.mouseMove(widget, start)
        if gesture == "drag":
            QTest.mousePress(widget, LEFT, held, start)
            for point in ((start + end) / 2, end):
                QTest.mouseMove(widget, point)
                APP.processEvents()
            QTest.mouseRelease(widget, LEFT, held, end)
        elif gesture == "wheel":
            at, turn = QPointF(start), QPoint(0, self.dice.choice([-600, -120, 120, 600]))
            rest = (Qt.MouseButton.NoButton, held, Qt.ScrollPhase.NoScrollPhase, False)
            APP.sendEvent(widget, QWheelEvent(at, widget.mapToGlobal(at), QPoint(), turn, *rest))
        elif gesture == "menu":
            reason = QContextMenuEvent.Reason.Mouse
            APP.sendEvent(widget, QContextMenuEvent(reason, start, widget.mapToGlobal(start)))
        else:
            (QTest.mouseClick if gesture == "click" else QTest.mouseDClick)(
                widget, LEFT, held, start
            )

    def grab(self):
        """A point of a plot, a link or a slider's handle: by the pointer, or by keys."""
        places = [
            (
                each._plot.viewport(),
                each._plot.mapFromScene(each._plot.box.mapViewToScene(QPointF(x, y))),
            )
            for each in self.window.findChildren(Handles)
            for x, y in np.nan_to_num(np.transpose(each._points()))[:1].clip(-1e6, 1e6)
        ]
        for canvas in self.window.findChildren(EditingCanvas):
            places += [(canvas, line.center().toPoint()) for line in canvas.diagram.lines[:1]]
        for slider in self.window.findChildren(W.QSlider):
            share = (slider.value() - slider.minimum()) / max(slider.maximum(), 1)
            places.append(
                (slider, QPoint(7 + int(share * (slider.width() - 14)), slider.height() // 2))
            )
        if not (places := [(w, at) for w, at in places if usable(w) and w.rect().contains(at)]):
            return
        widget, start = self.dice.choice(places)
        self._log(f"grab {self._name(widget)} {start.toTuple()}")
        QTest.mousePress(widget, LEFT, PLAIN, start)
        for _ in range(3):
            QTest.mouseMove(widget, end := self._point(widget))
            APP.processEvents()
        QTest.mouseRelease(widget, LEFT, PLAIN, end)
        held = self.dice.choice([PLAIN, MODIFIER.ControlModifier, MODIFIER.ShiftModifier])
        QTest.keyClick(self.window.focusWidget() or widget, self.dice.choice(KEYS[:4]), held)

    def work_on_table(self):
        """Edits a cell, pastes a block, types a filter or adds a formula, on the Data tab."""
        self.window.tabs.turn_to("rows")
        page, dice = self.window.tabs.page, self.dice
        self._wait(lambda: page.rows.settled, 1)
        table, job = page.rows.table, dice.choice(["edit", "edit", "paste", "filter", "formula"])
        if job == "filter":
            self._operate(page.bar.filter)
        elif job == "formula":
            self._operate(page.bar.add)
            if dialog := APP.activeModalWidget():
                self._operate(dialog.findChild(FormulaField))
        elif usable(table):
            QTest.mouseClick(table.viewport(), LEFT, PLAIN, self._point(table.viewport()))
            at = table.currentIndex()
            self._log(f"{job} cell {at.row()}, {at.column()}")
            if job == "paste":
                lines = ("\t".join(dice.choices(GOOD_TEXT + BAD_TEXT[:2], k=2)) for _ in range(3))
                APP.clipboard().setText("\n".join(lines))
                QTest.keyClick(table, KEY.Key_V, MODIFIER.ControlModifier)
            else:
                QTest.keyClick(table, KEY.Key_Return)
                for editor in filter(usable, table.findChildren(W.QLineEdit)):
                    self._operate(editor)

    def work_on_plan(self):
        """Names a factor if there is room for one, plans, adds the runs and types some results."""
        self.window.tabs.turn_to("plan")
        page, dice = self.window.tabs.page, self.dice
        self._log("work on the plan")
        self._paste(page.brief.factors, dice.choice(["a\t0\t9\nb\t1\t2", "1\t5", "x"]))
        QTest.mouseClick(page.findChild(W.QPushButton, "plan_runs"), LEFT)
        self._wait(lambda: page.proposal.settled and not page.document.tasks.busy, 3)
        QTest.mouseClick(page.proposal.add, LEFT)
        self._wait(lambda: not page.document.tasks.busy, 1)
        self._paste(page.runs.table, "\n".join(dice.choices(GOOD_TEXT[:9] + BAD_TEXT[:4], k=5)))

    def work_on_slide(self):
        """Perhaps chooses another slide, and then moves one of its controls."""
        self.window.tabs.turn_to("slides")
        controls = self.window.tabs.page.controls
        self._log("work on a slide")
        which = controls.findChild(W.QComboBox, "which_slide")
        if self.dice.random() < 0.4 and usable(which):  # a lesson may cover or hide it
            self._operate(which)
        self._wait(lambda: controls.settled, 1)
        self.use_control(controls)

    def practise(self):
        """Answers a few of the Backprop tab's questions, or asks for hints."""
        self.window.tabs.turn_to("backprop")
        page, view = self.window.tabs.page, self.window.tabs.page.practice
        self._log("practise")
        self._wait(lambda: usable(page.working) or usable(view), 1)
        if view.isHidden() and usable(begin := page.findChild(W.QAbstractButton, "let_me_try")):
            begin.click()
        for control in self.dice.choices([view.problem, view.answer, view.hint, view.next], k=4):
            self._wait(lambda: view.settled, 1)
            if usable(control):
                self._operate(control)

    def promise(self):
        """Clicks a column's arrow, and chooses a direction."""
        self.window.tabs.turn_to("train")
        columns = self.window.data.columns
        arrows = [columns.model().index(row, 3) for row in range(columns.model().rowCount())]
        if self._wait(lambda: usable(columns), 0.2) and (arrows := [a for a in arrows if a.data()]):
            index = self.dice.choice(arrows)
            self._log(f"promise on column {index.row()}")
            columns.scrollTo(index)
            QTest.mouseClick(columns.viewport(), LEFT, PLAIN, columns.visualRect(index).center())
            self._use_popup(columns.menu)

    def find_equation(self):
        """Waits for a search, perhaps picks another size, and uses the equation."""
        self._trigger(self.window.findChildren(QAction, "find_equation"))
        if not isinstance(dialog := APP.activeModalWidget(), EquationDialog):
            return
        for control in (dialog.terms, dialog.use)[self.dice.randrange(2) :]:
            self._wait(
                lambda: not (isValid(dialog) and dialog.isVisible()) or usable(dialog.use), 20
            )
            if isValid(dialog) and usable(dialog.use):
                self._log(f"equation by {control.objectName()}")
                self._operate(control)

    def _paste(self, grid, text):
        if usable(grid):
            if not grid.selectedIndexes():
                QTest.mouseClick(grid.viewport(), LEFT, PLAIN, QPoint(5, 5))
            APP.clipboard().setText(text)
            QTest.keyClick(grid, KEY.Key_V, MODIFIER.ControlModifier)

    def _expression(self, is_rule):
        columns = self.window.document.experiment.dataset.table.columns
        first, second = self.dice.choices(columns, k=2)
        return self.dice.choice(RULES if is_rule else FORMULAS).format(
            a=written_name(first.name),
            b=written_name(second.name),
            n=first.text(self.dice.randrange(len(first.missing))),
        )

    def press_key(self):
        widget, key = self.window.focusWidget() or self.window, self.dice.choice(KEYS)
        self._log(f"{key.name} in {self._name(widget)}")
        QTest.keyClick(widget, key)

    def resize(self):
        size = self.dice.randrange(800, 1500), self.dice.randrange(560, 900)
        self._log(f"resize {size}")
        self.window.resize(*size)

    def check_views(self):
        """A view is stale if it changes when asked to draw the same document again."""
        document = self.window.document
        self._log("pause and look")
        for _ in range(20):  # Cancel gives up one job, and others may wait behind it
            if not self._wait(lambda: not document.tasks.busy, 2):
                self.window.status.cancel.click()
        document.pause()
        followers = [each for each in self.window.findChildren(DocumentWidget) if each.isVisible()]
        self._settle(followers)
        state, before = document.state, [appearance(each) for each in followers]
        for follower in followers:
            follower.invalidate()
        self._settle(followers)
        for follower, old in zip(followers, before, strict=True):
            if document.state is state and (new := appearance(follower)) != old:
                changes = [pair for pair in zip_longest(old, new) if pair[0] != pair[1]]
                details = f"{len(changes)} of {len(old)} changed, such as {changes[:4]}"
                self._note(f"Stale: {type(follower).__name__}", details)

    def _attempt(self, move):
        try:
            if popup := APP.activePopupWidget():
                move = lambda: self._use_popup(popup)  # noqa: E731
            elif dialog := APP.activeModalWidget():
                move = lambda: self._use_dialog(dialog)  # noqa: E731
            move()
            APP.processEvents()
            time.sleep(0.02 if self.window.document.running else 0.001)
            self._wait(lambda: not self.window.document.tasks.busy, self.dice.choice([0, 0.5]))
            APP.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self._check_model()
        except Exception as error:
            self._note_error(error)
        if not self.window.isVisible():
            self._close_window()
            self._open_window()

    def _check_model(self):
        document, status = self.window.document, self.window.status
        if fault := self._invariants.lost_weights():
            self._note("Lost weights", fault)
        self._wait(lambda: document.live or document.tasks.busy or status.settled, 0.5)
        if not (document.live or document.tasks.busy) and (
            fault := self._invariants.wrong_scores()
        ):
            self._note("Wrong scores", fault)

    def _use_popup(self, popup):
        choices = entries(popup) if isinstance(popup, W.QMenu) else []
        self._trigger(choices)
        if isValid(popup):
            popup.close()

    def _use_dialog(self, dialog):
        if self.dice.random() < 0.1:
            self._log(f"close {type(dialog).__name__}")
            dialog.close()
        elif self.dice.random() < 0.25 and not isinstance(dialog, W.QMessageBox):
            self.use_surface(dialog)
        else:
            self.use_control(dialog)

    def _trigger(self, actions):
        if actions and (action := self.dice.choice(actions)).isEnabled():
            self._log(f"menu {action.text()}")
            action.trigger()

    def _operate(self, widget):
        name, dice = self._name(widget), self.dice
        if isinstance(widget, W.QLineEdit):
            text = dice.choice(GOOD_TEXT if dice.random() < 0.7 else BAD_TEXT)
            if isinstance(widget, FormulaField) and dice.random() < 0.9:
                text = self._expression(widget.objectName() == "filter")
            self._log(f"type {text!r} in {name}")
            widget.setFocus()
            widget.selectAll()
            QTest.keyClick(widget, KEY.Key_Backspace)
            if text.isascii():
                QTest.keyClicks(widget, text)
            else:  # QTest has no keys for other letters, and would abort
                widget.insert(text)
            QTest.keyClick(widget, dice.choice([KEY.Key_Return, KEY.Key_Tab]))
        elif isinstance(widget, W.QComboBox) and widget.count():
            index = dice.randrange(widget.count())
            self._log(f"choose {widget.itemText(index)!r} in {name}")
            widget.showPopup()
            widget.view().setCurrentIndex(widget.model().index(index, 0))
            QTest.keyClick(widget.view(), KEY.Key_Return)
        elif isinstance(widget, W.QTabBar) and widget.count():
            index = dice.randrange(widget.count())
            self._log(f"tab {widget.tabText(index)}")
            QTest.mouseClick(widget, LEFT, PLAIN, widget.tabRect(index).center())
        elif isinstance(widget, W.QAbstractButton):
            self._log(f"click {widget.text()!r} {name}")
            menu = widget.menu() if hasattr(widget, "menu") else None
            if menu:  # showing it would wait for an answer
                self._trigger(entries(menu))
            else:
                widget.click()
        else:
            self._log(f"slide {name}")
            QTest.mouseClick(widget, LEFT, PLAIN, self._point(widget))

    def _settle(self, followers):
        def busy():
            return [type(each).__name__ for each in followers if not each.settled]

        # A new caption resizes its plot, which then draws again: so the quiet has to last.
        deadline = time.monotonic() + HANG_SECONDS
        while self._wait(busy, 0.05):
            self._wait(lambda: not busy(), 1)
            if time.monotonic() > deadline:
                self._note(f"Hang: {busy()}", "")
                return

    def _wait(self, condition, seconds):
        deadline = time.monotonic() + seconds
        while not condition() and time.monotonic() < deadline:
            time.sleep(0.003)
            APP.processEvents()
        return condition()

    def _open_window(self):
        self.window = self._session.enter_context(open_window())
        self._invariants = ModelInvariants(self.window)
        self.window.resize(1366, 740)
        QTest.qWaitForWindowActive(self.window)

    def _close_window(self):
        self.window.arrangement.present(False)  # its large font is the whole application's
        self._session.close()
        self.window.hide()
        self.window.deleteLater()
        APP.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _file_to_open(self, parent, title, folder, kinds):
        files = sorted(each for each in self.folder.iterdir() if each.is_file())
        fitting = [each for each in files if f"*{each.suffix}" in kinds]
        path = self.dice.choice(fitting if fitting and self.dice.random() < 0.85 else files)
        self._recent.append(f"  open {path.name}")
        return ("" if self.dice.random() < 0.05 else str(path)), ""

    def _file_to_save(self, parent, title, folder, kinds=""):
        name = self.dice.choice(["one", "one", "two", "two", "three", "odd.xyz", "missing/one"])
        kind = self.dice.choice(kinds.split(";;"))
        self._recent.append(f"  save {name} as {kind}")
        return ("" if self.dice.random() < 0.05 else str(self.folder / name)), kind

    def _point(self, widget):
        """Never the origin, which QTest takes to mean the centre."""
        return QPoint(*(self.dice.randint(1, max(n - 1, 1)) for n in widget.size().toTuple()))

    def _name(self, widget):
        names = []
        while widget is not None and len(names) < 3:
            names.append(widget.objectName() or type(widget).__name__)
            widget = widget.parentWidget()
        return "<".join(names)

    def _log(self, text):
        self.done[text.split()[0]] += 1
        self._recent.append(text)
        print(self.done.total(), text, flush=True)  # the trail, should the process die

    def _note_error(self, error):
        frame = traceback.extract_tb(error.__traceback__)[-1:]
        place = [f"{Path(each.filename).name}:{each.lineno}" for each in frame]
        self._note(f"{type(error).__name__} at {place}", "".join(traceback.format_exception(error)))

    def _note_warning(self, kind, context, message):
        if not message.startswith("This plugin does not support"):
            self._note(f"Qt: {message}", "".join(traceback.format_stack(limit=6)))

    def _note(self, fault, details):
        if fault not in self.faults:
            self.faults[fault] = "\n".join([f"FAULT {fault}", details, "After:", *self._recent])
            print(self.faults[fault], file=sys.stderr, flush=True)
