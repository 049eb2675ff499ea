"""The View and Help menus."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMenu

from bpstudio.gui.app.layout import Layout
from bpstudio.gui.app.tabs import TABS, Tabs
from bpstudio.gui.views.raw_switch import RAW_HELP, follow_raw_switch
from bpstudio.gui.widgets import messages, theme
from bpstudio.gui.widgets.actions import add_action
from bpstudio.gui.widgets.preferences import APP_NAME, preferences
from bpstudio.gui.widgets.text import menu_text


def fill_view_menu(menu: QMenu, tabs: Tabs, docks: Sequence[QDockWidget], layout: Layout) -> None:
    for number, tab in enumerate(TABS.values(), 1):
        name = f"show_{tab.class_name.removesuffix('Page').lower()}"
        show = partial(tabs.turn_to, tab.id)
        add_action(menu, name, menu_text(tab.title), tab.help, show, f"Ctrl+{number % 10}")
    menu.addSeparator()
    menu.addActions([dock.toggleViewAction() for dock in docks])
    add_action(menu, "reset_layout", "&Reset Layout", "Put every panel back", layout.reset)
    menu.addSeparator()
    raw = add_action(menu, "raw_weights", "Weights for Ra&w Inputs", RAW_HELP, lambda: None)
    follow_raw_switch(raw, tabs.document)
    presenting = add_action(
        menu,
        "presentation",
        "&Presentation Mode",
        "Large type and fewer panels, for a projector",
        lambda: layout.present(presenting.isChecked()),
        "F5",
        checkable=True,
    )
    themes = menu.addMenu("&Theme")
    group = QActionGroup(themes)
    for name in theme.NAMES:
        use = partial(_use_theme, name)
        action = add_action(themes, f"theme_{name}", name.title(), f"Use the {name} colours", use)
        action.setCheckable(True)
        action.setChecked(name == preferences().value("theme", "system"))
        group.addAction(action)


def _use_theme(name: str) -> None:
    preferences().setValue("theme", name)
    theme.apply(name)


def fill_help_menu(menu: QMenu, window: QMainWindow, tabs: Tabs) -> None:
    def explain() -> None:
        from bpstudio.gui.app.help import show_help

        show_help(window, tabs)

    def manual() -> None:
        from bpstudio.gui.app.manual import show_manual

        show_manual(window, tabs.page)

    def shortcuts() -> None:
        from bpstudio.gui.app.help import show_shortcuts

        show_shortcuts(window)

    def about() -> None:
        text = "Open a table, draw a small neural network, watch it learn, export the weights."
        messages.tell(window, f"{APP_NAME} {version('bpstudio')}\n\n{text}", False)

    help = "Explain the panel that has the focus, or else this tab"
    add_action(menu, "help", "&Help on This Panel", help, explain, "F1")
    add_action(menu, "manual", "&Manual", "Read the manual, from this tab's page", manual)
    add_action(menu, "shortcuts", "&Keyboard Shortcuts", "List every key", shortcuts)
    menu.addSeparator()
    add_action(menu, "about", f"&About {APP_NAME}", "The version that is running", about)
