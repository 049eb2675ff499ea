"""What the toolbar and the status bar say about the run."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QProgressBar, QSizePolicy

from bpstudio.core.live_updates import busy_reason
from bpstudio.gui.app.lesson_dock import LessonDock
from bpstudio.gui.app.tabs import Tabs
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import row
from bpstudio.gui.widgets.text import described, escaped, plain_label, text_button, tooltip
from bpstudio.study.evaluation.headline import Headline, headline, untested_sentence
from bpstudio.study.evaluation.scores import Score, scores
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace.activities.activity import Training
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.terms import explained
from bpstudio.wording import shortened

_SCORES = (
    "The first line is the score to expect on new rows, and says which rows gave it. "
    "The score on the training rows flatters."
)


class Progress(DocumentWidget):
    """Keeps the epoch, the scores and the task under way in sight."""

    interval = 0.0

    def __init__(self, tabs: Tabs) -> None:
        super().__init__(tabs.document)
        self._tabs = tabs
        self.label = plain_label(wrap=False)
        self.label.setObjectName("progress")
        self.label.setAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.label.setToolTip(
            tooltip(
                explained(
                    "epoch",
                    "Any figures are the mean errors "
                    "of the weights that are kept. Squared error is halved, and is measured on the "
                    "scaled target; the status bar has scores in the data's own units.",
                )
            )
        )
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(120)
        self.label.setParent(self)  # in no layout, or each new text would lay out the window again
        tabs.page_changed.connect(self.invalidate)

    def draw(self, state: Workspace) -> None:
        page = self._tabs.page
        text = page.activity.progress(state)
        if self._tabs.for_own_table and isinstance(page.activity, Training) and page.id != "train":
            text = f"epoch {state.experiment.run.epoch}"  # scaled errors belong beside their plot
        width = self.fontMetrics().horizontalAdvance
        while " · " in text and width(text) > self.label.width():  # or a number would be cut short
            text = text.rpartition(" · ")[0]
        self.label.setText(text)

    def resizeEvent(self, event: object) -> None:
        self.label.setGeometry(self.rect().adjusted(14, 0, 0, 0))
        self.invalidate()


class Status(DocumentWidget):
    """The status bar: a sentence, the scores, and a long task's progress and Cancel button."""

    interval = 0.4

    def __init__(self, tabs: Tabs, lesson: LessonDock) -> None:
        super().__init__(tabs.document)
        self._tabs, self._lesson = tabs, lesson
        self.message = plain_label()
        self.message.setObjectName("status")
        self.restyle()
        self.scores = described(QLabel(textFormat=Qt.TextFormat.RichText), "scores")
        self.scores.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMaximumWidth(160)
        help = "Give up, and leave the work as it was"
        self.cancel = text_button("cancel", "Cancel", help, self.document.tasks.cancel)
        self.setLayout(line := row((self.message, 1), self.bar, self.cancel, self.scores))
        line.setContentsMargins(6, 0, 6, 0)
        self._ticks = QTimer(self, interval=100)
        self._ticks.timeout.connect(self._show_task)
        self._announcement: tuple[str, Workspace] | None = None
        self.document.tasks.busy_changed.connect(self._show_task)
        self.document.announced.connect(self._announce)
        lesson.arranged.connect(self.invalidate)
        tabs.page_changed.connect(self.invalidate)

    def restyle(self) -> None:
        # Fixed, or a longer sentence would move every plot.
        self.message.setFixedHeight(2 * self.fontMetrics().lineSpacing())

    def draw(self, state: Workspace) -> None:
        self._show_task()
        experiment, quick = state.experiment, self.document.live
        # A lesson's views show an error, but none of them counts the rows that are right.
        needless = self._lesson.named and experiment.dataset.task == "regression"
        self.scores.setVisible(shown := self._tabs.page.shows_scores and not needless)
        if not status_of(experiment).has_model:
            self.scores.setText(
                "<b>Not trained yet.</b><br>" + "Press Auto Fit or Train." * (not self._by_hand)
            )
        elif shown:
            self.compute(
                lambda: (headline(experiment, quick), scores(experiment)), self._show_scores
            )

    @property
    def _by_hand(self) -> bool:
        step = self._lesson.step
        return bool(step and step.by_hand and step.tab == self._tabs.tab.id)

    def _announce(self, text: str) -> None:
        self._announcement = (text, self.document.state)
        self._show_task()

    def _show_task(self) -> None:
        document, tasks = self.document, self.document.tasks
        busy = busy_reason() if document.running or tasks.busy else ""
        self.bar.setVisible(tasks.busy or bool(busy))
        self.cancel.setVisible(tasks.busy)
        if self._announcement and (self._announcement[1] is not document.state or document.running):
            self._announcement = None
        if tasks.busy or document.running:
            self._ticks.start()
        else:
            self._ticks.stop()
        if tasks.busy:
            self.bar.setMaximum(0 if tasks.progress is None else 100)
            self.bar.setValue(round(100 * (tasks.progress or 0)))
            self.message.setText(busy or f"{tasks.title}…")
        elif busy:
            self.bar.setMaximum(0)
            self.message.setText(busy)
        elif self._announcement:
            self.message.setText(self._announcement[0])
        elif document.running:
            self.message.setText("Running. Space pauses; settings can change as it goes.")
        elif (
            self._tabs.for_own_table
            and self._tabs.page.settings is None
            and not document.experiment.run.epoch
        ):
            self.message.clear()  # the line above the tabs has the next step
        elif self._by_hand:
            self.message.setText("In this step, you set the weights by hand.")
        else:
            self.message.setText(self._tabs.page.activity.advice(document.state))
        self.message.setToolTip(tooltip(explained(self.message.text())))
        # A message that is too long keeps its first lines whole, and the tooltip has the rest.
        fits = self.message.heightForWidth(self.message.width()) <= self.message.height()
        self.message.setAlignment(
            Qt.AlignmentFlag.AlignVCenter if fits else Qt.AlignmentFlag.AlignTop
        )

    def _show_scores(self, result: tuple[Headline, dict[str, Score | None]]) -> None:
        main, measured = result
        found = {part: score for part, score in measured.items() if score}
        colours = theme.current()
        parts = (
            f'<span style="color:{colours.part(part)}">{part}</span> {escaped(score.figure)}'
            for part, score in found.items()
        )
        several = " over all targets" if found["train"].rmse_by_target else ""
        by_set = f"{found['train'].measure}{several}: {' · '.join(parts)}"
        if main.untested:  # on the shorter line, where a long claim cannot push it out
            by_set += f" · <b>{escaped(shortened(untested_sentence(main.untested), 44))}</b>"
        self.scores.setToolTip(
            tooltip(explained(f"{main.claim} {' rows, '.join(found)} rows", _SCORES))
        )
        self.scores.setText(f"<b>{escaped(shortened(main.claim, 90))}</b><br>{by_set}")
