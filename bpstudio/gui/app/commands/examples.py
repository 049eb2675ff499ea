"""The Examples menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from bpstudio.data.examples import EXAMPLES
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets.actions import add_action
from bpstudio.resources import resource_path
from bpstudio.study.workspace.workspace import Workspace


def fill_examples_menu(
    menu: QMenu, document: Document, open_file: Callable[[Path], object]
) -> None:
    def open_example(key: str) -> None:
        document.open(EXAMPLES[key].title, lambda _: Workspace.of_example(key))

    group = ""
    for key, example in EXAMPLES.items():
        if example.group != group:
            group = example.group
            menu.addSection(group)
        help = f"{example.description} {example.credit}".strip()
        add_action(menu, f"example_{key}", example.title, help, partial(open_example, key))
    menu.addSeparator()
    samples = menu.addMenu("Sample &Files")
    for path in sorted(resource_path("samples").iterdir()):
        add_action(
            samples,
            f"sample_{path.stem}",
            path.name,
            "Made-up data, for the manual's walk-throughs",
            partial(open_file, path),
        )
