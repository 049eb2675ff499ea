"""The Train tab: the network and its live plots."""

from bpstudio.gui.editor.view import NetworkView
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.train.setup import TrainingPanel
from bpstudio.gui.views.coefficients import CoefficientsView
from bpstudio.gui.views.errors import ErrorCurves
from bpstudio.gui.views.fit import FitView
from bpstudio.gui.views.page import Page, split
from bpstudio.gui.views.surface import SurfaceView
from bpstudio.gui.views.weights import WeightsView


class TrainPage(Page):
    """The network editor among the plots that follow its training."""

    id = "train"
    title = "Train"
    help = "Build a network and watch it learn."
    edits_network = True

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.settings = TrainingPanel(document)
        self.network, self.surface = NetworkView(document), SurfaceView(document)
        self.errors, self.weights = ErrorCurves(document), WeightsView(document)
        self.fit = FitView(document)
        self.coefficients = CoefficientsView(document)
        top = split(
            True, (split(False, (self.network, 1), (self.coefficients, 1)), 11), (self.surface, 10)
        )
        bottom = split(True, (self.errors, 9), (self.weights, 9), (self.fit, 11))
        self.arrange(split(False, (top, 11), (bottom, 9)))
        document.history_changed.connect(self.opened)

    def opened(self) -> None:
        topology = self.document.experiment.network.topology
        if not self.filled:
            self.coefficients.setVisible(not topology.hidden and topology.outputs == 1)
