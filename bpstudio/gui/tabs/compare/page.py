"""The Generative tab."""

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.compare.curves import CurvesView
from bpstudio.gui.tabs.compare.planes import Axes, BoundariesView, SamplesView
from bpstudio.gui.tabs.compare.setup import ComparePanel
from bpstudio.gui.views.page import Page, split
from bpstudio.study.workspace.activities.compare import Comparing


class ComparePage(Page):
    """Discriminative and generative classifiers on the same data."""

    id = "compare"
    activity = Comparing()
    shows_scores = False

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        axes = Axes(self)
        self.settings = ComparePanel(document, axes)
        self.boundaries, self.samples = BoundariesView(document, axes), SamplesView(document, axes)
        self.curves = CurvesView(document)
        planes = split(True, (self.boundaries, 3), (self.samples, 2))
        self.arrange(split(False, (planes, 5), (self.curves, 4)))
