"""The Explore tab."""

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.explore.contour import ContourView
from bpstudio.gui.tabs.explore.inputs import InputsView
from bpstudio.gui.tabs.explore.kept import KeptView
from bpstudio.gui.tabs.explore.profiler import ProfilerView
from bpstudio.gui.tabs.explore.setup import OptimisePanel
from bpstudio.gui.tabs.explore.trade_off import TradeOffView
from bpstudio.gui.tabs.explore.why import WhyView
from bpstudio.gui.views.page import Page, split
from bpstudio.gui.widgets.forms import Sections
from bpstudio.gui.widgets.text import described


class ExplorePage(Page):
    """The profiler, over the other ways to ask about the row that it holds."""

    id = "explore"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.settings = self.optimise = OptimisePanel(document)
        self.profiler, self.contour = ProfilerView(document), ContourView(document)
        self.why, self.inputs = WhyView(document), InputsView(document)
        self.kept, self.trade_off = KeptView(document), TradeOffView(document)
        self.sections = described(Sections(), "sections", "Sections")
        both = split(True, (self.inputs, 1), (self.why, 1))
        self.sections.add("row", "This Row", "Type a row, and see why it gets its answer.", both)
        both = split(True, (self.contour, 1), (self.kept, 1))
        help = "Two inputs at once, and rows side by side."
        self.sections.add("best", "Contour and Settings", help, both)
        help = "What each gain costs in another aim."
        self.sections.add("trade_off", "Trade-off", help, self.trade_off)
        self.optimise.search.clicked.connect(lambda: self.sections.choose("best"))
        self.arrange(split(False, (self.profiler, 11), (self.sections, 9)))
