"""The line above the tabs that states the model's promise, and what it cost."""

from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import column
from bpstudio.gui.widgets.text import described, plain_label
from bpstudio.study.workspace.workspace import Workspace


class PromiseLine(DocumentWidget):
    """States the promise, then its cost once training has ended. Without one it is hidden."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.label = described(plain_label(), "promise")
        self.label.setContentsMargins(9, 3, 4, 3)
        column(self, self.label, margin=0)
        self.hide()

    def invalidate(self) -> None:
        settings = self.document.experiment.dataset.settings
        self.setVisible(bool(settings.rising or settings.falling))
        super().invalidate()

    def draw(self, state: Workspace) -> None:
        from bpstudio.study.evaluation.promise_cost import promise_cost

        experiment, promise = state.experiment, state.experiment.predictor.promise

        def show(cost: str) -> None:
            self.label.setText(f"{promise} {cost}".strip())

        show(promise_cost(experiment, quick=True))
        if not self.document.live:
            self.compute(lambda: promise_cost(experiment), show)
