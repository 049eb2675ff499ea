"""The Train menu, which drives the open tab's activity."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from bpstudio.gui.app.tabs import Tabs
from bpstudio.gui.state.trainer import rising_pace
from bpstudio.gui.widgets.actions import add_action
from bpstudio.gui.widgets.forms import Choice
from bpstudio.gui.widgets.text import described


class RunCommands(QObject):
    """Start, pause, step and reset, for whatever the open tab runs."""

    def __init__(self, tabs: Tabs, menu: QMenu) -> None:
        super().__init__(tabs)
        document = self._document = tabs.document
        self._tabs = tabs
        self.train = add_action(
            menu,
            "train",
            "&Train",
            "Start, or go on",
            lambda: document.start(tabs.page.activity),
            "Space",
            "play",
        )
        self.pause = add_action(
            menu, "pause", "&Pause", "Hold the run where it is", document.pause, "Space", "pause"
        )
        self.step = add_action(
            menu,
            "step",
            "&Step",
            "Take one step: in training, one pass through the rows",
            lambda: document.step(tabs.page.activity),
            "Ctrl+Right",
            "step-forward",
        )
        self.reset = add_action(
            menu,
            "reset",
            "&Reset",
            "Go back to the start",
            lambda: document.edit("Reset", tabs.page.activity.reset),
            "Ctrl+R",
            "skip-backward",
        )
        menu.addSeparator()
        self.full_speed = add_action(
            menu,
            "full_speed",
            "&Full Speed",
            "Run as fast as this computer can",
            self._set_pace,
            "Ctrl+F",
            "fast-forward",
            checkable=True,
        )
        self.speed = Choice(
            {0: "slow, then faster", **{n: f"{n} a second" for n in (1, 3, 10, 30, 100, 300)}}
        )
        described(self.speed, "speed", "Speed", "How many epochs a second, so that you can watch.")
        self.speed.setMinimumContentsLength(13)
        self.speed.edited.connect(self._choose_speed)
        document.running_changed.connect(self._update)
        document.history_changed.connect(self._update)
        tabs.page_changed.connect(self._update)
        self._update()

    def _choose_speed(self) -> None:
        self.full_speed.setChecked(False)
        self._set_pace()

    def _set_pace(self) -> None:
        font = self.full_speed.font()
        font.setBold(self.full_speed.isChecked())  # a pressed button hardly shows in the dark theme
        self.full_speed.setFont(font)
        steady = self.speed.value
        pace = (lambda _: steady) if steady else rising_pace
        self._document.trainer.pace = None if self.full_speed.isChecked() else pace
        self._update()

    def _update(self) -> None:
        running = self._document.running is not None
        self.train.setEnabled(not running)
        self.pause.setEnabled(running)
        self.train.setText(f"&{self._tabs.page.activity.verb}")
        self._document.trainer.get_ready(self._tabs.page.activity, self._document.state)
