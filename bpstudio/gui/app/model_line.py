"""The lines above the tabs: what comes next or is out of date, and what the model promises."""

from PySide6.QtWidgets import QFrame

from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.actions import trigger
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.text import described, plain_label, push_button
from bpstudio.study.evaluation.goals import why_unmet
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace.activities.activity import Training
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import listed


class ModelLine(QFrame):
    """Shows the reason in the model's status, with the button that puts it right.

    For the user's own table it is always there, and otherwise names the next step.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.reason = document, plain_label()
        self.setObjectName("model_line")
        self.setFrameShape(QFrame.Shape.StyledPanel)
        help = "Make the model again as it was made: by Auto Fit, or by Train"
        self._again = push_button("fit_again", "Fit Again", help, self._fit_again)
        self.setLayout(line := row((self.reason, 1), self._again))
        line.setContentsMargins(8, 3, 4, 3)
        document.changed.connect(self._show)
        document.running_changed.connect(self._show)
        self.hide()

    def _show(self) -> None:
        document = self._document
        status = status_of(document.experiment)
        reason = "" if document.running else status.reason
        self._again.setVisible(bool(reason) and status.has_model)
        if status.kind == "current" and not document.running:
            reason = why_unmet(document.experiment)
        self.reason.setText(reason or self._next_step(status.has_model))
        state = document.state
        self.setVisible(bool(reason) or (state.own_table and not state.planning.begun))

    def _next_step(self, has_model: bool) -> str:
        if self._document.running:
            return "Next: wait for the run to end, or press Pause."
        if has_model:
            return "Next: judge the model in Results, try it in Explore, and press Export."
        targets = listed([each.name for each in self._document.experiment.dataset.targets], 2)
        return f"Next: check the data, and press Auto Fit to predict {targets}."

    def _fit_again(self) -> None:
        experiment = self._document.experiment
        if experiment.origin.search and experiment.run.epoch == experiment.origin.epoch:
            trigger(self, "auto_fit")
        else:
            self._document.start(Training())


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
