"""Remembers and restores the docks and splitters, and clears them away for a projector."""

from PySide6.QtCore import QByteArray, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow, QSplitter

from bpstudio.gui.app.arranging import DOCKS, TAB_BAR
from bpstudio.gui.app.lesson_dock import LessonDock
from bpstudio.gui.app.tabs import Tabs
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.dialog import resize_within_screen
from bpstudio.gui.widgets.preferences import preferences

_LEFT, _RIGHT = Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea
_ENLARGEMENT = 1.4
_NARROW = 1100  # pixels
_WIDENING = 5  # of the Data dock while Settings is put away, in heights of a line


class Layout(QObject):
    """Keeps the arrangement of the window from one start to the next."""

    presenting_changed = Signal(bool)

    def __init__(
        self, window: QMainWindow, tabs: Tabs, docks: list[QDockWidget], lesson: LessonDock
    ) -> None:
        """Take charge of the Data, Settings and Selection docks, given in that order."""
        super().__init__(window)
        self._window, self._tabs, self._docks, self._lesson = window, tabs, docks, lesson
        self._splitters: dict[str, tuple[QSplitter, QByteArray]] = {}  # with their first states
        self._before_presenting: tuple[QFont, QByteArray] | None = None
        self._put_away: tuple[bool, int] | None = None  # was Settings showing; Data's widening
        self._data_is_away = False
        self._before_lesson: QByteArray | None = None
        self._cleared = False  # whether a step has hidden docks
        lesson.began_or_ended.connect(self._follow_lesson)
        tabs.page_changed.connect(self._follow_page)
        lesson.arranged.connect(self._follow_step)
        theme.set_on_stage(False)

    def restore(self) -> None:
        window = self._window
        resize_within_screen(window, 1720, 1000)
        window.restoreGeometry(_remembered("geometry"))
        self._place_docks()
        self._restore_docks(_remembered("docks"))

    def remember(self) -> None:
        """Save the layout. In a lesson or in presentation mode, save it as it was before."""
        if self._before_lesson:
            self._tabs.reset_views()
        self._put_data_away(False)
        self._put_settings_away(False)
        window, before, kept = self._window, self._before_presenting, preferences()
        kept.setValue("layout/geometry", window.saveGeometry())
        docks = self._before_lesson or (before[1] if before else window.saveState())
        kept.setValue("layout/docks", docks)
        for name, (splitter, _) in self._splitters.items():
            kept.setValue(f"layout/{name}", splitter.saveState())

    def reset(self) -> None:
        preferences().remove("layout")
        self._tabs.reset_views()
        for splitter, first in self._splitters.values():
            splitter.restoreState(first)
        self._put_settings_away(False)
        self._place_docks()
        self._follow_page()

    def present(self, presenting: bool) -> None:
        window, size = self._window, self._window.size()
        theme.set_on_stage(presenting)
        if presenting and not self._before_presenting:
            self._put_data_away(False)
            self._put_settings_away(False)
            font = QApplication.font()
            self._before_presenting = QFont(font), self._window.saveState()
            font.setPointSizeF(_ENLARGEMENT * self._window.fontInfo().pointSizeF())
            QApplication.setFont(font)
            self._place_docks()
        elif not presenting and self._before_presenting:
            (font, docks), self._before_presenting = self._before_presenting, None
            QApplication.setFont(font)
            self._restore_docks(docks)
        self._lesson.set_presenting(presenting)
        self._follow_step()
        self.presenting_changed.emit(presenting)
        if not (window.isMaximized() or window.isFullScreen()):
            # On the way, the large type and the old panels together may have stretched it.
            QTimer.singleShot(0, window, lambda: window.resize(size))

    def _follow_lesson(self) -> None:
        """Keep the docks' places when a lesson begins, and put them back when it ends."""
        presenting = self._before_presenting
        if self._lesson.lesson and self._before_lesson is None:
            self._put_data_away(False)
            self._put_settings_away(False)
            self._before_lesson = presenting[1] if presenting else self._window.saveState()
        elif not self._lesson.lesson and (docks := self._before_lesson) is not None:
            self._before_lesson = None
            if presenting:
                self._before_presenting = presenting[0], docks
            else:
                self._put_data_away(False)
                self._put_settings_away(False)
                self._cleared = False
                self._restore_docks(docks)

    def _follow_step(self) -> None:
        self._follow_page()
        if self._before_presenting:
            self._window.resizeDocks([self._lesson], [1], Qt.Orientation.Vertical)

    def _show_named(self, named: tuple[str, ...]) -> None:
        """Show only the docks that a step names."""
        window, data = self._window, self._docks[0]
        self._put_away, self._data_is_away, self._cleared = None, False, True
        behind = data in window.tabifiedDockWidgets(self._lesson) or self._before_presenting
        if DOCKS[0] in named and behind and window.width() >= _NARROW:
            window.addDockWidget(_RIGHT, data)
        for name, dock in zip(DOCKS, self._docks, strict=True):
            dock.setVisible(name in named)

    def _place_docks(self) -> None:
        window, (data, settings, selection) = self._window, self._docks
        presenting, teaching = bool(self._before_presenting), not self._lesson.isHidden()
        lesson_side = Qt.DockWidgetArea.BottomDockWidgetArea if presenting else _LEFT
        sides = {data: _LEFT, self._lesson: lesson_side, settings: _RIGHT, selection: _RIGHT}
        for dock, side in sides.items():
            dock.setFloating(False)
            window.addDockWidget(side, dock)
        if not presenting:
            window.tabifyDockWidget(data, self._lesson)
        if not presenting and window.width() < _NARROW:  # one side is all that can be spared
            for dock in (data, self._lesson, selection):
                window.tabifyDockWidget(settings, dock)
        data.setVisible(not presenting)
        settings.show()
        selection.setVisible(not presenting and self._tabs.page.edits_network)
        settings.raise_()
        self._show_lesson(teaching)
        em = self._set_least_widths()
        widths = [19 * em, 19 * em, 17 * em]
        window.resizeDocks([data, self._lesson, settings], widths, Qt.Orientation.Horizontal)
        window.resizeDocks([settings, selection], [19 * em, 15 * em], Qt.Orientation.Vertical)

    def _set_least_widths(self) -> int:
        """Keep the docks wide enough for their forms, and return the height of a line."""
        em = QFontMetrics(QApplication.font()).height()
        for dock in self._docks:
            dock.setMinimumWidth(17 * em)
        return em

    def _restore_docks(self, state: QByteArray) -> None:
        self._set_least_widths()
        teaching = not self._lesson.isHidden()
        self._window.restoreState(state)
        self._show_lesson(teaching)
        self._follow_page()

    def _show_lesson(self, teaching: bool) -> None:
        self._lesson.setVisible(teaching)
        if teaching:
            self._lesson.raise_()

    def _put_settings_away(self, away: bool) -> None:
        """Hide Settings and give some of its room to the Data dock, or undo just that."""
        window, (data, settings, _) = self._window, self._docks
        if away and not self._put_away:
            shown = not settings.isHidden()
            frees_room = shown and window.width() >= _NARROW
            change = _WIDENING * window.fontMetrics().height() * frees_room
            self._put_away = shown, change
            settings.hide()
        elif self._put_away and not away:
            (shown, widening), self._put_away = self._put_away, None
            change = -widening
            settings.setVisible(shown or not settings.isHidden())
        else:
            return
        if change and not (data.isHidden() or data.isFloating()):
            window.resizeDocks([data], [data.width() + change], Qt.Orientation.Horizontal)
            if layout := window.layout():
                layout.activate()  # so that the next change starts from this width

    def _put_data_away(self, away: bool) -> None:
        data = self._docks[0]
        if (away and not data.isHidden()) or (self._data_is_away and not away):
            self._data_is_away = away
            data.setVisible(not away)

    def _follow_page(self) -> None:
        page, named = self._tabs.page, self._lesson.named
        self._tabs.tabBar().setVisible(named is None or TAB_BAR in named)
        self._tabs.unfold.setVisible(
            self._tabs.for_own_table
            and not (self._tabs.plan_alone or self._tabs.tabBar().isHidden())
        )
        if named is not None:
            return self._show_named(named)
        if self._cleared:
            self._cleared = False
            self._docks[0].setVisible(not self._before_presenting)
            self._docks[1].show()
            QTimer.singleShot(0, self._lesson, self._lesson.raise_)  # once Data has its tab
        self._docks[2].setVisible(page.edits_network and not self._before_presenting)
        unaffected = (self._tabs.for_own_table and page.settings is None) or not page.shows_docks
        if page.shows_docks:
            self._put_data_away(False)
        self._put_settings_away(unaffected and not self._before_presenting)
        self._put_data_away(not page.shows_docks)
        for index, splitter in enumerate([] if page.filled else page.findChildren(QSplitter)):
            if (name := f"{type(page).__name__}_{index}") not in self._splitters:
                self._splitters[name] = splitter, splitter.saveState()
                splitter.restoreState(_remembered(name))


def _remembered(name: str) -> QByteArray:
    """Qt ignores a state that is empty or that it cannot read."""
    state = preferences().value(f"layout/{name}")
    return state if isinstance(state, QByteArray) else QByteArray()
