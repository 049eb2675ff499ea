"""Help that is gathered from the window itself, so that it cannot fall behind."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QTextDocumentFragment
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QDockWidget,
    QMainWindow,
    QMenu,
    QTextBrowser,
    QWidget,
)

from bpstudio.gui.app.manual import show_manual
from bpstudio.gui.app.tabs import TABS, Tabs
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.dialog import Dialog, add_button
from bpstudio.gui.widgets.focus_order import controls_in, title_of
from bpstudio.gui.widgets.forms import column
from bpstudio.gui.widgets.text import ALT, SHIFT, described, escaped

Rows = Iterable[tuple[str, str]]

_TOPICS = {  # the manual's pages, where they are not the tab's
    "data_dock": "importing",
    "lesson_dock": "lessons",
    "selection_dock": "train#the-network-editor",
    "network": "train#the-network-editor",
}
_DIAGRAM_KEYS = (
    ("Arrows", "Move between units and links"),
    (f"{SHIFT}arrows", "Add to the selection"),
    (f"{ALT}arrows", "Pan"),
    ("Enter", "Finish a connection"),
    ("Esc", "Give up a connection, or select nothing"),
)


def show_help(window: QMainWindow, tabs: Tabs) -> None:
    """Show help for the view or dock that has the focus, or else for the open tab."""
    part: QWidget | None = window.focusWidget()
    page = tabs.page
    while part and not isinstance(part, View | QDockWidget):
        part = part.parentWidget()
    topic = _TOPICS.get(part.objectName(), "") if part else ""
    if isinstance(part, View):
        title, about, rows = part.title, part.help, _tips_in(part)
        rows.pop(title, None)
    elif isinstance(part, QDockWidget):
        title, about, rows = part.windowTitle(), part.accessibleDescription(), _tips_in(part)
    else:
        title, about = TABS[page.id].title, TABS[page.id].help
        views = [view for view in page.findChildren(View) if view.isVisible()]
        views.sort(key=lambda view: ((corner := view.mapTo(page, QPoint())).y(), corner.x()))
        rows = {view.title: view.help for view in views}
        rows |= _tips_in(tabs.settings) if page.settings else {}
    _show(
        window,
        f"Help: {title}",
        _section(title, about, rows.items()),
        partial(show_manual, window, page, topic),
    )


def show_shortcuts(window: QMainWindow) -> None:
    sections, in_diagram = [], list(_DIAGRAM_KEYS)
    for menu in window.menuBar().findChildren(QMenu):
        rows: list[tuple[str, str]] = []
        for action in menu.actions():
            if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                own = action.shortcutContext() == Qt.ShortcutContext.WidgetShortcut
                (in_diagram if own else rows).append((keys, action.iconText()))
        if rows:
            sections.append(_section(menu.title().replace("&", ""), "", rows))
    sections.append(_section("In the network diagram", "While it has the focus.", in_diagram))
    _show(window, "Keyboard Shortcuts", "".join(sections))


def _tips_in(part: QWidget) -> dict[str, str]:
    tips = {
        title_of(control): QTextDocumentFragment.fromHtml(control.toolTip()).toPlainText()
        or control.accessibleDescription()
        for control in controls_in(part)
    }
    return {title: tip for title, tip in tips.items() if tip and tip != title}


def _section(title: str, about: str, rows: Rows) -> str:
    cells = (
        f"<tr><td width=25%><b>{escaped(a)}</b></td><td>{escaped(b)}</td></tr>" for a, b in rows
    )
    lead = f"<p>{escaped(about)}</p>" if about else ""
    return (
        f"<h3>{escaped(title)}</h3>{lead}<table width=100% cellpadding=3>{''.join(cells)}</table>"
    )


def _show(
    window: QMainWindow, title: str, html: str, manual: Callable[[], object] | None = None
) -> None:
    """Show a help window that blocks nothing, in place of any that was open."""
    for earlier in window.findChildren(Dialog, "help_window"):
        earlier.close()
    dialog = described(Dialog(window, title), "help_window")
    text = described(QTextBrowser(), "help_text", title)
    text.setHtml(html)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.close)
    if manual:
        add_button(buttons, "help_manual", "More in the &Manual", manual)
    column(dialog, text, buttons, margin=12)
    dialog.resize(38 * window.fontMetrics().height(), round(0.75 * window.height()))
    dialog.show()
