"""The Backprop tab's settings."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QApplication

from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.backprop.cursor import WalkthroughCursor
from bpstudio.gui.tabs.backprop.exercise import open_exercise
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import SettingsForm, column
from bpstudio.gui.widgets.row_picture import RowPictures
from bpstudio.gui.widgets.text import heading, plain_label, push_button
from bpstudio.study.pictures.image_inputs import row_pictures
from bpstudio.study.walkthrough.convention import TITLES, Convention
from bpstudio.study.walkthrough.notation import Step
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.typesetting import latex, markdown
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.workspace.activities.walkthrough import with_descent_setting, with_walk_setting
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_TITLES = {"backprop": "Backpropagation", "chain": "The chain rule", "newton": "Newton, IRLS"}


class WalkPanel(DocumentWidget):
    """Chooses the row and the conventions of the worked update."""

    def __init__(self, document: Document, cursor: WalkthroughCursor) -> None:
        super().__init__(document)
        self._cursor = cursor
        self.form = SettingsForm(WalkSettings, ("method", "row", "rows"), _TITLES)
        self.notation = SettingsForm(Convention, titles=TITLES)
        self.descent = SettingsForm(GradientDescent, ("rate", "momentum"))
        self.note, self.picture = plain_label(quiet=True), RowPictures()
        self.form.edited.connect(partial(self._edit, with_walk_setting))
        self.notation.edited.connect(partial(self._edit, with_walk_setting))
        self.descent.edited.connect(partial(self._edit, with_descent_setting))
        help = "Type in rows and weights, unscaled"
        exercise = push_button("exercise", "Exercise…", help, lambda: open_exercise(self, document))
        help = "Every step, with its numbers"
        self.copy_buttons = [
            push_button(f"copy_{n.lower()}", f"Copy as {n}", help, partial(self._copy, n, write))
            for n, write in {"Markdown": markdown, "LaTeX": latex}.items()
        ]
        update = heading("Update"), self.form, self.picture, self.descent, self.note
        by_hand = heading("By hand"), exercise, *self.copy_buttons
        column(self, *update, heading("Notation"), self.notation, *by_hand).addStretch()
        document.refused.connect(self.invalidate)

    def draw(self, state: Workspace) -> None:
        update, setup = Update(state.experiment, state.walk), state.experiment.setup
        self.form.show_values(state.walk.changed(row=update.row + 1))
        self.descent.show_values(update.descent, update.descent.automatic)
        whose = (
            "The rate and momentum are the Train tab's."
            if isinstance(setup.optimizer, GradientDescent)
            else f"The Train tab uses {setup.optimizer.title}. This tab shows gradient descent, "
            "with a rate and momentum of its own."
        )
        newton = state.walk.method == "newton"
        self.form.show_only("rows", not newton)
        self.notation.show_values(state.walk)
        self.descent.setVisible(not newton)
        if newton:
            whose = "It is damped unless the Train tab uses Newton's method without damping."
        self.picture.show_pictures(row_pictures(setup.encoded, update.shown_row.inputs))
        self.note.setText(f"{whose} The weight decay, set on that tab, is {figure(setup.decay)}.")

    def _edit(
        self, change: Callable[[Workspace, str, Any], Workspace], name: str, value: Any
    ) -> None:
        self.document.edit("Change Update", lambda s: change(s, name, value), carry_on=True)

    def _copy(self, name: str, write: Callable[[str, Sequence[Step]], str]) -> None:
        walk = self._cursor.walk

        def deliver(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.document.announced.emit(f"Copied {len(walk)} steps as {name}.")

        self.document.tasks.add("Copy", lambda: write(walk.heading, walk.steps()), deliver)
