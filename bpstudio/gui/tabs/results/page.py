"""The Results tab."""

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.results import inputs, misses, overtraining, runs, scores
from bpstudio.gui.tabs.results.new_data import NewDataView
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.views.page import Page
from bpstudio.gui.widgets.forms import Sections, column
from bpstudio.gui.widgets.text import described, heading, tooltip
from bpstudio.study.evaluation.headline import headline
from bpstudio.study.evaluation.verdict import verdict
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.terms import explained


class ResultsPage(Page):
    """Scores, misses, inputs, new data, overtraining and kept runs, a section for each."""

    id = "results"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sections = sections = described(Sections(), "sections", "Sections")
        help = "How well it does, beside a linear model and a trivial one."
        sections.add("scores", "Scores", help, scores.section(document))
        help = "Where it goes wrong: by class, along a column, and row by row."
        sections.add("misses", "Misses", help, misses.section(document))
        sections.add("inputs", "Inputs", "How much each input matters.", inputs.section(document))
        sections.add("new-data", "New Data", "Check it on a second file.", NewDataView(document))
        help = "Weight size, saturation, and the spread over starts."
        sections.add("overtraining", "Overtraining", help, overtraining.section(document))
        help = "Keep runs, compare them and go back to one."
        sections.add("runs", "Runs", help, runs.section(document))
        self.arrange(sections, VerdictLine(document))


class VerdictLine(DocumentWidget):
    """Says how good the model is. Its tooltip names the measure, and explains it."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.label = described(heading(wrap=True), "verdict")
        self._dataset: object = None
        column(self, self.label, margin=4)

    def draw(self, state: Workspace) -> None:
        experiment, quick = state.experiment, self.document.live
        has_model = status_of(experiment).has_model
        if not has_model or experiment.dataset is not self._dataset:
            self._show(("Scoring…" if has_model else "There is no model to judge yet.", ""))
        self._dataset = experiment.dataset
        if has_model:
            self.compute(
                lambda: (verdict(experiment, quick), headline(experiment, quick).sentence),
                self._show,
            )

    def _show(self, sentences: tuple[str, str]) -> None:
        plain, exact = sentences
        self.label.setText(plain)
        self.label.setToolTip(tooltip(explained(exact, exact)))
