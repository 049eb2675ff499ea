"""The registry of tabs, and the widget that opens them."""

from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.backprop.page import BackpropPage
from bpstudio.gui.tabs.compare.page import ComparePage
from bpstudio.gui.tabs.explore.page import ExplorePage
from bpstudio.gui.tabs.race.page import RacePage
from bpstudio.gui.tabs.reshaping.page import ReshapePage
from bpstudio.gui.tabs.results.page import ResultsPage
from bpstudio.gui.tabs.rows.page import RowsPage
from bpstudio.gui.tabs.train.page import TrainPage
from bpstudio.gui.views.page import Page
from bpstudio.gui.widgets.forms import column, scrolling
from bpstudio.gui.widgets.text import menu_text, tooltip

P = TypeVar("P", bound=Page)

PAGES: tuple[type[Page], ...] = (
    TrainPage,
    RacePage,
    ReshapePage,
    ResultsPage,
    ExplorePage,
    ComparePage,
    BackpropPage,
    RowsPage,
)


class Tabs(QTabWidget):
    """Holds the pages, and makes each when it is first needed."""

    page_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(documentMode=True)
        self.setObjectName("tabs")
        self.document = document
        self.settings = QStackedWidget()  # the open page's, for the dock
        self._pages: dict[type[Page], Page] = {}
        self._settings: dict[type[Page], QWidget] = {}
        self._holders = {kind: QWidget() for kind in PAGES}
        self.choice_ids: dict[type[Page], dict[str, list[str]]] = {}  # each with its entries' ids
        for index, kind in enumerate(PAGES):
            self.addTab(self._holders[kind], menu_text(kind.title))
            self.setTabToolTip(index, tooltip(kind.help))
        self._show_page()
        self.currentChanged.connect(self._show_page)
        document.tab_wanted.connect(
            lambda id: self.setCurrentIndex([k.id for k in PAGES].index(id))
        )

    @property
    def page(self) -> Page:
        return self._pages[PAGES[self.currentIndex()]]

    def open(self, kind: type[P]) -> P:
        self.setCurrentIndex(PAGES.index(kind))
        assert isinstance(self.page, kind)
        return self.page

    def built(self, kind: type[Page]) -> Page:
        """The page, whether or not it is open."""
        if kind not in self._pages:
            page = self._pages[kind] = kind(self.document)
            # Lists that come and go with the data or the optimiser are not there yet.
            named = filter(QWidget.objectName, page.choices())
            self.choice_ids[kind] = {each.objectName(): each.fixed_ids for each in named}
            column(self._holders[kind], page, margin=0)
            if page.settings:
                self._settings[kind] = scrolling(page.settings)
                self.settings.addWidget(self._settings[kind])
        return self._pages[kind]

    def reset_views(self) -> None:
        for page in self._pages.values():
            page.reset_views()

    def _show_page(self) -> None:
        self.built(kind := PAGES[self.currentIndex()])
        self.settings.setCurrentWidget(self._settings.get(kind, self._settings[TrainPage]))
        if type(self.document.running) is not type(self.page.activity):
            self.document.pause()  # the toolbar now speaks for another activity
        self.page_changed.emit()
