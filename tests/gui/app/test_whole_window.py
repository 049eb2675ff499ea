from collections import Counter

import pytest
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QSplitter, QTabBar, QTabWidget, QToolBar, QWidget

from bpstudio.gui.app.tabs import TABS
from bpstudio.gui.app.welcome import welcome_a_newcomer
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.focus_order import title_of
from bpstudio.gui.widgets.preferences import preferences
from tests.gui.driver import Driver


def every_tab(studio):
    for kind in (tab.kind for tab in TABS.values()):
        sections = studio.open_tab(TABS[kind.id].title).findChild(QTabWidget)
        for index in range(sections.count() if sections else 1):
            if sections:
                sections.setCurrentIndex(index)
            studio.settle()
            yield TABS[kind.id].title


def round_of_tabs(studio):
    studio.window.tabs.setFocus()
    visited = []
    while (focus := studio.window.focusWidget()) not in visited:
        visited.append(focus)
        studio.key(Qt.Key.Key_Tab)
    assert focus is visited[0], " ".join(
        each.objectName() or type(each).__name__ for each in visited
    )
    return visited


def help_text(studio):
    text = studio.widget("help_text").toPlainText()
    studio.widget("help_window").close()
    studio.wait_until(lambda: not any(d.isVisible() for d in studio.window.findChildren(QDialog)))
    return text


@pytest.fixture
def presenting(studio):
    studio.key(Qt.Key.Key_F5)
    yield studio
    studio.action("presentation").setChecked(False)


@pytest.mark.slow
def test_tab_goes_round_every_control_and_each_is_named_and_explained(studio):
    window, faults = studio.window, set()
    parts = [window.tabs, *window.docks[1:], window.findChild(QToolBar, "toolbar"), window.docks[0]]
    for tab in every_tab(studio):
        visited = round_of_tabs(studio)
        places = [[part.isAncestorOf(each) for part in parts].index(True) for each in visited]
        assert places == sorted(places), tab
        for each in window.findChildren(QWidget):
            usable = each.isVisible() and each.isEnabled() and not each.focusProxy()
            if not (usable and each.focusPolicy() & Qt.FocusPolicy.TabFocus):
                continue
            name = f"{tab}: {type(each).__name__} {each.objectName()}"
            if each not in visited and not each.visibleRegion().isEmpty():
                faults.add(f"{name} is not reached")
            if isinstance(each, QTabBar):  # each tab has its own name and tooltip
                continue
            if not title_of(each):
                faults.add(f"{name} has no name")
            if not (each.toolTip() or each.accessibleDescription()):
                faults.add(f"{name} is not explained")
    assert not faults, "\n".join(sorted(faults))


@pytest.mark.slow
def test_shortcuts_do_not_clash(studio):
    for tab in every_tab(studio):
        actions = [each for each in studio.window.findChildren(QAction) if each.isEnabled()]
        keys = Counter(key.toString() for each in actions for key in each.shortcuts())
        assert [key for key, count in keys.items() if count > 1] == [], tab


def test_the_layout_is_remembered_and_can_be_reset(studio, monkeypatch):
    def share(driver):
        driver.settle()
        top, bottom = driver.page.findChild(QSplitter).sizes()
        return top / (top + bottom)

    first = share(studio)
    studio.page.findChild(QSplitter).moveSplitter(400, 1)
    moved = share(studio)
    studio.window.docks[0].close()
    studio.window.lessons.show()
    studio.window.close()
    again = Driver(monkeypatch)
    try:
        assert share(again) == pytest.approx(moved, abs=0.02) != first
        assert not again.window.docks[0].isVisible() and not again.window.lessons.isVisible()
        again.press("reset_layout")
        assert share(again) == pytest.approx(first, abs=0.02)
        assert again.window.docks[0].isVisible() and not again.window.lessons.isVisible()
    finally:
        again.close()


def test_a_damaged_layout_is_ignored(studio):
    for name in ("geometry", "docks"):
        preferences().setValue(f"layout/{name}", "nonsense")
    studio.window.arrangement.restore()
    assert all(dock.isVisible() for dock in studio.window.docks)


@pytest.mark.slow
def test_presentation_mode_has_large_type_and_fits_a_small_projector(presenting):
    window, axis = presenting.window, presenting.page.errors.plot.x_axis
    for tab in every_tab(presenting):
        assert window.size().toTuple() == (1366, 740), tab
        least, room = presenting.page.minimumSizeHint(), presenting.page.size()
        assert least.boundedTo(room) == least, tab
    large = axis.style["tickFont"].pointSizeF()
    assert not window.docks[0].isVisible()
    presenting.key(Qt.Key.Key_F5)
    presenting.open_tab("Train")
    presenting.settle()
    assert large > 1.3 * axis.style["tickFont"].pointSizeF()
    assert all(dock.isVisible() for dock in window.docks)


def test_f1_explains_what_has_the_focus(studio):
    page = studio.page
    studio.key(Qt.Key.Key_F1)
    text = help_text(studio)
    assert all(view.help in text for view in page.findChildren(View) if view.isVisible())
    studio.click(page.network.canvas)
    studio.key(Qt.Key.Key_F1)
    text = help_text(studio)
    assert page.network.help in text and page.errors.help not in text
    studio.window.data.columns.setFocus()
    studio.key(Qt.Key.Key_F1)
    assert "Task" in help_text(studio)
    studio.press("shortcuts")
    text = help_text(studio)
    assert all(keys in text for keys in ("Ctrl+R", "F5", "Alt+arrows", "F2"))


@pytest.mark.slow
@pytest.mark.parametrize("button", ["welcome_train", "welcome_lesson", "close"])
def test_the_welcome_goes_once_it_is_used(studio, button):
    welcome_a_newcomer(studio.window)
    studio.settle()
    studio.click(button)
    assert bool(studio.document.running) == (button == "welcome_train")
    assert studio.window.lessons.isVisible() == (button == "welcome_lesson")
    welcome_a_newcomer(studio.window)
    studio.wait_for_edits()
    assert not any(bar.isVisible() for bar in studio.window.findChildren(QToolBar, "welcome"))


def test_opening_a_tab_shows_no_other_window(studio, qapp):
    strays = []

    class Lookout(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
                strays.append(type(watched).__name__)
            return False

    lookout = Lookout()
    qapp.installEventFilter(lookout)
    for index in range(studio.window.tabs.count()):
        studio.window.tabs.setCurrentIndex(index)
    qapp.removeEventFilter(lookout)
    assert strays == []
