"""The Backprop tab."""

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.backprop.cursor import WalkthroughCursor
from bpstudio.gui.tabs.backprop.pictures import GapView, LitNetwork
from bpstudio.gui.tabs.backprop.setup import WalkPanel
from bpstudio.gui.tabs.backprop.working import StepList, WorkingView
from bpstudio.gui.views.page import Page, split
from bpstudio.study.workspace.activities.walkthrough import Updating


class BackpropPage(Page):
    """One update of the weights, worked through step by step."""

    id = "backprop"
    activity = Updating()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.walk_cursor = cursor = WalkthroughCursor(document, self)
        self.settings = WalkPanel(document, cursor)
        self.network, self.working = LitNetwork(document, cursor), WorkingView(document, cursor)
        self.steps, self.gaps = StepList(document, cursor), GapView(document, cursor)
        above = split(True, (self.network, 3), (self.steps, 2))
        below = split(True, (self.working, 7), (self.gaps, 3))
        self.arrange(split(False, (above, 1), (below, 1)))
