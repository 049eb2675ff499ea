"""Save Report."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import messages
from bpstudio.wording import joined

REPORT_HELP = "Save one HTML file for a reviewer: the data, the model, its scores and its limits"


def ask_and_save_report(parent: QWidget, document: Document) -> None:
    from bpstudio.files.report import save_report

    document.pause()
    stem = f"{Path(document.experiment.dataset.table.name).stem}-report"
    if not (path := messages.ask_to_save(parent, "Save Report", stem, {".html": "Web page"})):
        return
    if path.suffix.lower() not in (".html", ".htm"):
        document.refuse(f"Cannot save {path.name}. End its name in .html.")
        return
    document.tasks.add(
        f"Save {path.name}",
        lambda: joined([each.name for each in save_report(document.state, path)]),
        lambda beside: document.announced.emit(f"Saved {path}, and beside it {beside}."),
    )
