"""The Results tab."""

from PySide6.QtWidgets import QTabWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.results import inputs, overtraining, runs, scores
from bpstudio.gui.views.page import Page
from bpstudio.gui.widgets.text import described, tooltip

_SECTIONS = (
    ("Scores", "How well it does, beside a linear model and a trivial one.", scores.section),
    ("Inputs", "What each input does, and the answer for a row that you type.", inputs.section),
    ("Overtraining", "Weight size, saturation, and the spread over starts.", overtraining.section),
    ("Runs", "Keep runs, compare them and go back to one.", runs.section),
)


class ResultsPage(Page):
    title = "Results"
    help = "How good the network is, and how far to trust it."

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.sections = described(QTabWidget(documentMode=True), "sections", "Sections")
        for title, help, make in _SECTIONS:
            index = self.sections.addTab(make(document), title)
            self.sections.setTabToolTip(index, tooltip(help))
        self.arrange(self.sections)
