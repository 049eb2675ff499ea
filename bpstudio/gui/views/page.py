"""The base class of the tabs."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QSplitter, QVBoxLayout, QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import Choice, Sections
from bpstudio.study.workspace.activities.activity import Activity, Training

_MAIN_SHARE, _MAIN_SHARE_ON_STAGE = 60, 73  # percent


class Stage(QSplitter):
    """A splitter that stands in for a page's content. The first view has most of the room."""

    def __init__(self, content: QWidget, views: Sequence[View]) -> None:
        main, *others = views
        below = bool(others) and all(view.wide for view in others)
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        super().__init__(down if below else across, childrenCollapsible=False)
        self._content, beside = content, QSplitter(across if below else down)
        self._homes: list[tuple[View, QSplitter, int, QByteArray, bool]] = []
        for view in views:
            if isinstance(home := view.parentWidget(), QSplitter):
                place = home.indexOf(view), home.saveState(), view.isHidden()
                self._homes.append((view, home, *place))
                (self if view is main else beside).addWidget(view)
                view.show()
        self.addWidget(beside)
        beside.setVisible(bool(others))
        beside.setSizes([1000] * len(others))
        self.setStretchFactor(0, 1)
        self.setStretchFactor(1, 1)
        share = _MAIN_SHARE_ON_STAGE if below or theme.on_stage() else _MAIN_SHARE
        self.setSizes([100 * share, 100 * (100 - share)])
        layout = (content.parentWidget() or content).layout()
        assert isinstance(layout, QBoxLayout)
        content.hide()
        layout.addWidget(self, 1)
        self.show()

    def put_back(self) -> None:
        for view, home, index, sizes, hidden in reversed(self._homes):
            home.insertWidget(index, view)
            view.setHidden(hidden)
            home.restoreState(sizes)
        self.setParent(None)
        self.deleteLater()
        self._content.show()


class Page(QWidget):
    """The content of one tab, made when it is first needed.

    To add a tab, subclass this in a package under `gui/tabs`. Set `id`, make the views in
    `__init__`, and pass them to `arrange`. Then list it in `gui/app/tabs.py`, and its ids in
    `docs/lessons.md`.
    """

    id: ClassVar[str]  # what lessons call it, so it never changes
    activity: Activity = Training()  # what the toolbar runs while this tab is open
    edits_network: ClassVar[bool] = False  # whether the Selection dock is of use
    shows_docks: ClassVar[bool] = True  # whether the Data and Settings docks are of use
    shows_scores: ClassVar[bool] = True  # whether the network's scores belong in the status bar

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._stage: Stage | None = None
        self.spoken_of: Sequence[str] = ()  # the views that a lesson needs in the whole tab too
        self._first_choices: dict[Choice, str] = {}
        self.settings: QWidget | None = None  # for the dock; None leaves the Train tab's there

    @property
    def filled(self) -> bool:
        """Whether one view fills the tab, or a few are shown alone."""
        return self._stage is not None or any(
            view.fill.isChecked() for view in self.findChildren(View)
        )

    def show_only(self, names: Sequence[str]) -> None:
        """Show these views alone, the first of them large. With none, show the whole tab."""
        by_name = {view.objectName(): view for view in self.findChildren(View)}
        for view in by_name.values():
            view.fill.setChecked(False)
        if self._stage:
            self._stage.put_back()
        views = [by_name[name] for name in names if name in by_name]
        views = [view for view in views if view is not self._content]
        self._stage = Stage(self._content, views) if views else None
        self.opened()

    def reset_views(self) -> None:
        """Put the views back as they were when the tab was first opened."""
        self.spoken_of = ()
        self.show_only(())
        for choice, first in self._first_choices.items():
            if choice.fixed_ids[choice.currentIndex()] != first:
                choice.choose(first)
        for view in self.findChildren(PlotView):
            view.in_3d.setChecked(False)
            view.plot.release()

    def choices(self) -> Iterator[Sections | Choice]:
        """Yield the tab's lists. Sections come first, since opening one may make or fill others."""
        yield from self.findChildren(Sections)
        for holder in filter(None, (self, self.settings)):
            yield from holder.findChildren(Choice)

    def turns(self, most: int) -> Iterator[str]:
        """Turn through what is read a step at a time, for a recording, and yield each caption."""
        return iter(())

    def opened(self) -> None:
        """Hide the views that do not apply. It is called when the tab is shown or put back."""

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.opened()

    def arrange(self, content: QWidget, bar: QWidget | None = None) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(3, 3, 3, 3)
        if bar:
            layout.addWidget(bar)
        layout.addWidget(content, 1)
        self._content = content
        for view in self.findChildren(View):
            for choice in view.findChildren(Choice):
                if choice.fixed_ids:
                    self._first_choices[choice] = choice.fixed_ids[choice.currentIndex()]
            view.fill_requested.connect(lambda filled, view=view: _fill(view, filled))
            view.fill_requested.connect(lambda _: self.opened())


def _fill(view: QWidget, filled: bool) -> None:
    while isinstance(splitter := view.parentWidget(), QSplitter):
        for index in range(splitter.count()):
            if (other := splitter.widget(index)) and other is not view:
                other.setVisible(not filled)
        view = splitter


def split(across: bool, *parts: tuple[QWidget, int]) -> QSplitter:
    """Put widgets in a splitter, each with its share of the room."""
    splitter = QSplitter(Qt.Orientation.Horizontal if across else Qt.Orientation.Vertical)
    splitter.setChildrenCollapsible(False)
    for index, (widget, _) in enumerate(parts):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes([1000 * share for _, share in parts])
    return splitter
