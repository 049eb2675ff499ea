"""A view whose body is one plot."""

from PySide6.QtGui import QPainter

from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.plots.surface_3d import Surface3D
from bpstudio.gui.plots.surface_3d_canvas import Surface3DCanvas
from bpstudio.gui.plots.vectors import paint_vectors
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.text import text_button

_GESTURES = " Drag to pan, scroll to zoom, double-click to go back."


class PlotView(View):
    """The base of views that draw on axes, with an optional 3-D form."""

    interval, takes_turns = 0.0, True

    def __init__(
        self, document: Document, name: str, title: str, help: str, caption_lines: int = 1
    ) -> None:
        self.plot = Plot()
        super().__init__(document, name, title, help + _GESTURES, self.plot, caption_lines)
        self._subject: object = None
        self.plot.box.sigResized.connect(self._resized)
        self.canvas = Surface3DCanvas()
        self._stack.addWidget(self.canvas)
        help = "Show it as a landscape that you can turn"
        self.in_3d = text_button("in_3d", "3-D", help, toggles=True)
        self.in_3d.toggled.connect(self._show_body)
        self._header.insertWidget(self._header.indexOf(self.save_button), self.in_3d)
        self.in_3d.hide()

    @property
    def frame_seconds(self) -> float:
        return super().frame_seconds + self.plot.paint_seconds

    def surface_3d(self) -> Surface3D | None:
        """Return the plot's 3-D form, if any, which brings a "3-D" button. Each `say` asks."""
        return None

    def numbers(self) -> Columns:
        return self.plot.numbers()

    def paint_body(self, painter: QPainter) -> None:
        if self.canvas.isVisible():
            self.canvas.paint(painter)
        else:
            paint_vectors(self.plot, painter)

    def name_lines(self, naming: bool) -> None:
        self.plot.for_print = naming

    def restyle(self) -> None:
        self.plot.restyle()

    def follow(self, *subject: object) -> None:
        """Name what the plot shows. When that changes, a range that the user chose is dropped."""
        if subject != self._subject:
            self._subject = subject
            if not self.document.gesture.active:
                self.plot.release()

    def _show_body(self) -> None:
        if self.document.live and self.in_3d.isVisible() and not self.in_3d.isChecked():
            self._put_in_front(self.plot)  # the 3-D form is not worth making at each frame, unseen
            return
        surface_3d = self.surface_3d()
        self.in_3d.setVisible(surface_3d is not None)
        if surface_3d and self.in_3d.isChecked():
            self.canvas.show_surface(surface_3d)
            self._put_in_front(self.canvas)
        else:
            self._put_in_front(self.plot)

    def _resized(self) -> None:
        """React to a new size, in a view whose labels depend on the room."""
