"""The Examples menu."""

from functools import partial

from PySide6.QtWidgets import QMenu

from bpstudio.data.examples import EXAMPLES
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets.actions import add_action
from bpstudio.study.workspace.workspace import Workspace


def fill_examples_menu(menu: QMenu, document: Document) -> None:
    def open_example(key: str) -> None:
        document.open(EXAMPLES[key].title, lambda _: Workspace.of_example(key))

    group = ""
    for key, example in EXAMPLES.items():
        if example.group != group:
            group = example.group
            menu.addSection(group)
        help = f"{example.description} {example.credit}".strip()
        add_action(menu, f"example_{key}", example.title, help, partial(open_example, key))
