"""File > Record. A figure of one view is drawn as it stands; the rest by `bpstudio record`."""

import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QComboBox, QSpinBox, QWidget

from bpstudio.errors import StudioError
from bpstudio.files.figure_size import SIZES, FigureSize
from bpstudio.files.formats.lesson.schema import LessonRecord, StepRecord
from bpstudio.files.lesson_file import lesson_bytes, with_studio
from bpstudio.files.writing import Planned, write
from bpstudio.gui.app.lesson_dock import LessonDock
from bpstudio.gui.app.lesson_editor import as_arranged
from bpstudio.gui.app.tabs import Tabs
from bpstudio.gui.state.saving import announce, may_write
from bpstudio.gui.views import saving
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import Choice, Form
from bpstudio.gui.widgets.text import plain_label
from bpstudio.processes import start_command
from bpstudio.progress import check_cancelled
from bpstudio.study.workspace.recording import FRAMES, USUAL_FRAMES
from bpstudio.study.workspace.workspace import Workspace

_TAB, _LESSON = "", "the lesson"
_KINDS = {
    ".gif": "Animation (GIF)",
    ".html": "Replay for a browser (HTML)",
    ".pdf": "Figure (PDF)",
    ".png": "Figure (PNG)",
    ".svg": "Figure (SVG)",
}
_ABOUT = {
    ".gif": "The run of this tab, from its start to its end.",
    ".html": "One file with a slider over the run. It works offline, and on a phone. "
    "Its plots may show each row of the data as a point.",
}


class RecordDialog(Dialog):
    """Asks what to record, and in which form."""

    def __init__(self, window: QWidget, tabs: Tabs, dock: LessonDock) -> None:
        super().__init__(window, "Record")
        self.setModal(True)
        self._tabs, self._dock, self._document = tabs, dock, tabs.document
        self._views = {
            view.objectName(): view for view in tabs.page.findChildren(View) if view.isVisible()
        }
        self.kind, self.what, self.form = Choice(_KINDS), Choice(), Form()
        self.paper = QComboBox(editable=True)
        self.paper.addItems(list(SIZES))
        self.frames = QSpinBox(minimum=2, maximum=FRAMES.most, value=USUAL_FRAMES)
        self.form.add("record_as", "Record as", "A moving picture, a page, or a still.", self.kind)
        self.form.add("record_what", "Of", "One view, or all of them.", self.what)
        self.form.add("record_size", "Size", "Or type millimetres, such as 120x80.", self.paper)
        self.form.add(
            "record_frames", "Most frames", "More of them show the early, fast part.", self.frames
        )
        self.about = plain_label(quiet=True)
        self.add_button("record_save", "Save…", self._save)
        self.copy = self.add_button("record_copy", "Copy", self._copy)
        self.lay_out(self.form, self.about)
        self.setMinimumWidth(26 * self.fontMetrics().height())
        self.kind.edited.connect(self._offer)
        self.what.edited.connect(self._offer)
        self._offer()

    def _offer(self) -> None:
        kind = self.kind.value
        options = {_TAB: "The whole tab"} | {name: view.title for name, view in self._views.items()}
        if kind == ".html":
            options = {_TAB: "This run"} | (
                {_LESSON: "The whole lesson"} if self._dock.path else {}
            )
        self.what.set_options(options)
        self.form.rows.setRowVisible(self.paper, kind not in _ABOUT)
        self.form.rows.setRowVisible(self.frames, kind in _ABOUT)
        self.copy.setEnabled(kind not in _ABOUT)
        self.about.setText(_ABOUT.get(kind, "On white, with type that can be read at that size."))

    def _copy(self) -> None:
        def put(content: bytes) -> None:
            QGuiApplication.clipboard().setImage(QImage.fromData(content))
            document.announced.emit("Copied the figure.")

        document = self._document
        self._make(".png", put)

    def _save(self) -> None:
        kind, document = self.kind.value, self._document
        stem = self.what.value if self.what.value in self._views else self._tabs.page.id
        if self.what.value == _LESSON and self._dock.path:
            stem = self._dock.path.stem
        if not (path := messages.ask_to_save(self, "Record", stem, {kind: _KINDS[kind]})):
            return
        if path.suffix.lower() != kind:
            return document.refuse(f"Cannot save {path.name}. End its name in {kind}.")

        def save(content: bytes) -> None:
            work = partial(write, [Planned(path, content)])
            document.tasks.add(f"Save {path.name}", work, partial(announce, document))

        if may_write(document, [Planned(path)]):
            self._make(kind, save)

    def _make(self, kind: str, use: Callable[[bytes], object]) -> None:
        document, what, dock = self._document, self.what.value, self._dock
        paper = self.paper.currentText() if kind not in _ABOUT else "slide"
        try:
            size = FigureSize.of(paper)
        except StudioError as error:
            return document.refuse(str(error))
        if kind not in _ABOUT and what in self._views:
            with self._views[what].as_figure(size) as drawing:
                content = saving.picture_bytes(drawing, kind)
            use(content)
        else:
            step = as_arranged(self._tabs, dock.step.title if dock.step else self._tabs.tab.title)
            words = {"text": dock.step.text, "look": dock.step.look} if dock.step else {}
            fill = what if what in self._views else step.fill
            step = step.model_copy(update=words | {"fill": fill})
            source = dock.path if what == _LESSON else step
            options = [f"--frames={self.frames.value()}", f"--size={paper}"]
            document.tasks.add(
                "Record", partial(_record, document.state, source, kind, options), use, "alone"
            )
        self.close()


def _record(
    state: Workspace, source: Path | StepRecord | None, kind: str, options: Sequence[str]
) -> bytes:
    """Record in another process, which has its own light theme, and return the file's bytes."""
    with TemporaryDirectory() as name:
        out, shares, errors = (Path(name, each) for each in (f"out{kind}", "shares", "errors"))
        if isinstance(source, StepRecord):
            title = state.experiment.dataset.table.name
            record = LessonRecord(format_version=3, title=title, step=(with_studio(source, state),))
            write([Planned(source := Path(name, "step.toml"), lesson_bytes(record))])
        command = ["record", str(source), f"--out={out}", "--shares", *options]
        with shares.open("wb") as stdout, errors.open("wb") as stderr:
            process = start_command(command, stdout, stderr)
        try:
            while process.poll() is None:
                check_cancelled(float([b"0", *shares.read_bytes().split()][-1]))
                time.sleep(0.05)
        finally:
            process.kill()
            process.communicate()  # waits, and closes its pipe
        if process.returncode:
            reason = errors.read_text("utf-8", "replace").strip().rpartition("\n")[2]
            raise StudioError(
                reason.removeprefix("Error: ") or "The recording ended without a file."
            )
        return out.read_bytes()
