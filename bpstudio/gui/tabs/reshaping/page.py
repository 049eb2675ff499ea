"""The Prune & Grow tab."""

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.reshaping.evidence import EvidenceView
from bpstudio.gui.tabs.reshaping.proposal import MarkedNetwork, ProposalView
from bpstudio.gui.tabs.reshaping.setup import MethodPanel
from bpstudio.gui.tabs.reshaping.timeline import TimelineView
from bpstudio.gui.views.fit import FitView
from bpstudio.gui.views.page import Page, split
from bpstudio.study.workspace.activities.reshaping import Reshaping


class ReshapePage(Page):
    """Pruning and growing, one change at a time."""

    id = "reshaping"
    activity = Reshaping()
    edits_network = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.settings = MethodPanel(document)
        self.network, self.proposal = MarkedNetwork(document), ProposalView(document)
        self.timeline, self.evidence = TimelineView(document), EvidenceView(document)
        self.fit = FitView(document)
        top = split(True, (self.network, 6), (self.proposal, 5))
        bottom = split(True, (self.timeline, 1), (self.evidence, 1), (self.fit, 1))
        self.arrange(split(False, (top, 11), (bottom, 9)))
