"""The Examples menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QMenu, QWidget

from bpstudio.data.examples import EXAMPLES
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.actions import add_action
from bpstudio.resources import resource_path
from bpstudio.study.workspace.workspace import Workspace


def fill_examples_menu(
    menu: QMenu, document: Document, open_file: Callable[[Path], object]
) -> None:
    def open_example(key: str) -> None:
        document.open(EXAMPLES[key].title, lambda _: Workspace.of_example(key))

    def copy_samples() -> None:
        from bpstudio.files.samples import planned_samples
        from bpstudio.gui.state.saving import save_files

        window = cast(QWidget, document.parent())
        if folder := messages.ask_for_new_folder(window, "Copy to a New Folder", "samples"):
            say = partial(document.announced.emit, f"The sample files are in {folder}.")
            save_files(document, folder, partial(planned_samples, folder), then=say)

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
    help = "Copy every file that the manual's examples use into a folder of your own"
    add_action(samples, "copy_samples", "&Copy All to a Folder…", help, copy_samples)
