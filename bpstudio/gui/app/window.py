"""The main window, which only assembles panels and actions."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QToolBar, QToolButton, QWidget

from bpstudio.gui.app.commands.appearance import fill_help_menu, fill_view_menu
from bpstudio.gui.app.commands.data import fill_data_menu
from bpstudio.gui.app.commands.editing import fill_edit_menu, fill_network_menu
from bpstudio.gui.app.commands.examples import fill_examples_menu
from bpstudio.gui.app.commands.files import FileCommands
from bpstudio.gui.app.commands.fitting import add_fitting_actions
from bpstudio.gui.app.commands.lessons import fill_lessons_menu
from bpstudio.gui.app.commands.running import RunCommands
from bpstudio.gui.app.layout import Layout
from bpstudio.gui.app.lesson_dock import LessonDock
from bpstudio.gui.app.model_line import ModelLine, PromiseLine
from bpstudio.gui.app.status import Progress, Status
from bpstudio.gui.app.tabs import Tabs
from bpstudio.gui.app.ways import Ways
from bpstudio.gui.dialogs.basis import add_basis_action
from bpstudio.gui.docks.data import DataPanel
from bpstudio.gui.docks.selection import SelectionPanel
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.focus_order import next_control
from bpstudio.gui.widgets.forms import column, scrolling
from bpstudio.gui.widgets.preferences import APP_NAME
from bpstudio.gui.widgets.text import described
from bpstudio.study.workspace.workspace import Workspace

_FIRST_EXAMPLE = "moons"


class MainWindow(QMainWindow):
    """Joins one document to the tabs, docks and menus."""

    def __init__(self) -> None:
        super().__init__()
        self.document = document = Document(Workspace.of_example(_FIRST_EXAMPLE), self)
        self.tabs = Tabs(document)
        self.tabs.setMinimumSize(480, 300)  # or a tab could push the window off the screen
        self.model_line, centre = ModelLine(document), QWidget()
        self.promise_line = PromiseLine(document)
        lines = (self.model_line, self.promise_line)
        column(centre, *lines, (self.tabs, 1), margin=0)
        self.setCentralWidget(centre)
        menu = self.menuBar().addMenu
        self.files = FileCommands(self, document, menu("&File"))
        self.data = DataPanel(document, self.files.importer)
        self.selection = SelectionPanel(document)
        self.docks = [
            self._dock("Data", "The table, and how it is used.", scrolling(self.data)),
            self._dock("Settings", "How this tab does its work.", self.tabs.settings),
            self._dock("Selection", "What is selected in the network.", scrolling(self.selection)),
        ]
        fill_edit_menu(menu("&Edit"), document)
        fill_data_menu(data_menu := menu("&Data"), self, document, self.files.importer)
        fill_examples_menu(menu("E&xamples"), document, self.files.open)
        network_menu = menu("&Network")
        fill_network_menu(network_menu, document)
        add_basis_action(network_menu, self, document)
        train_menu = menu("&Train")
        self.run = RunCommands(self.tabs, train_menu)
        self.auto_fit = add_fitting_actions(train_menu, self, document)
        self.lessons = LessonDock(self, self.tabs)
        self.files.lesson_chosen.connect(self.lessons.start)
        self.files.record.triggered.connect(self._record)
        self.arrangement = Layout(self, self.tabs, self.docks, self.lessons)
        fill_view_menu(view_menu := menu("&View"), self.tabs, self.docks, self.arrangement)
        fill_lessons_menu(menu("&Lessons"), self.lessons, self.tabs)
        fill_help_menu(menu("&Help"), self, self.tabs)
        self.progress, self.status = Progress(self.tabs), Status(self.tabs, self.lessons)
        self.addToolBar(toolbar := self._toolbar())
        self._ways = Ways(self.tabs, toolbar, self.run, self.auto_fit)
        for action in (
            *self.files.of_model,
            *view_menu.actions()[: self.tabs.count()],
            *(a for each in (data_menu, network_menu, train_menu) for a in each.actions()),
        ):
            self._ways.need_data.addAction(action)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)

        document.refused.connect(lambda reason: messages.tell(self, reason))
        document.history_changed.connect(self._retitle)
        self.lessons.began_or_ended.connect(self._retitle)
        self.tabs.page_changed.connect(
            lambda: self.data.doubts.set_beside_table(self.tabs.tab.id == "rows")
        )
        self._retitle()
        self.setAcceptDrops(True)
        self.arrangement.restore()
        self.files.projects.offer_recovery()
        self.tabs.setFocus()

    def _dock(self, title: str, help: str, content: QWidget) -> QDockWidget:
        dock = described(QDockWidget(title, self), f"{title.lower()}_dock")
        dock.setWidget(content)
        dock.setAccessibleDescription(help)
        return dock

    def _toolbar(self) -> QToolBar:
        bar, run = described(QToolBar("Toolbar", movable=False), "toolbar"), self.run
        bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        bar.setIconSize(QSize(20, 20))
        bar.toggleViewAction().setVisible(False)
        bar.addAction(self.files.open_data)
        bar.addSeparator()
        bar.addActions([run.train, run.pause, run.step, run.reset])
        bar.addSeparator()
        bar.addWidget(run.speed)
        bar.addAction(run.full_speed)
        bar.addWidget(self.progress)
        bar.addAction(self.auto_fit)
        bar.addAction(self.files.export)

        def make_room(presenting: bool) -> None:
            style = Qt.ToolButtonStyle.ToolButtonIconOnly if presenting else bar.toolButtonStyle()
            for action in (self.files.open_data, self.auto_fit, self.files.export):
                if isinstance(button := bar.widgetForAction(action), QToolButton):
                    button.setToolButtonStyle(style)

        self.arrangement.presenting_changed.connect(make_room)
        return bar

    def focusNextPrevChild(self, forward: bool) -> bool:
        data, *right = self.docks
        own = self.children()
        bars = [child for child in own if isinstance(child, QToolBar)]
        dock_tabs = [child for child in own if isinstance(child, QTabBar)]
        left = [data, self.lessons]
        if self.dockWidgetArea(self.lessons) == Qt.DockWidgetArea.RightDockWidgetArea:
            right.insert(0, left.pop())
        parts = [*bars, *left, *dock_tabs, self.model_line, self.tabs, *right, self.status]
        parts = [part for part in parts if not part.visibleRegion().isEmpty()]  # not behind a tab
        if not (control := next_control(parts, self.focusWidget(), forward)):
            return super().focusNextPrevChild(forward)
        reasons = Qt.FocusReason
        control.setFocus(reasons.TabFocusReason if forward else reasons.BacktabFocusReason)
        return True

    def _record(self) -> None:
        from bpstudio.gui.app.record_dialog import RecordDialog

        RecordDialog(self, self.tabs, self.lessons).show()

    def _retitle(self) -> None:
        lesson = self.lessons.lesson
        self.setWindowTitle(f"{lesson.title if lesson else self.document.state.name} – {APP_NAME}")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        if files:
            event.acceptProposedAction()
            self.files.open(Path(files[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.lessons.may_close() and self.files.projects.may_close())
        if event.isAccepted():
            self.arrangement.remember()
            self.hide()  # before the wait for threads, one of which may be compiling
            self.document.close()
