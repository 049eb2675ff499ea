"""Save Report."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from bpstudio.files.html_report import save_report
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import messages

REPORT_HELP = "Save the data's notes, the settings, the scores and their plots as one HTML file"


def ask_and_save_report(parent: QWidget, document: Document) -> None:
    document.pause()
    stem = f"{Path(document.experiment.dataset.table.name).stem}-report"
    if not (path := messages.ask_to_save(parent, "Save Report", stem, {".html": "Web page"})):
        return
    if path.suffix.lower() not in (".html", ".htm"):
        document.refuse(f"Cannot save {path.name}. End its name in .html.")
        return
    document.write(path, lambda: save_report(document.state, path))
