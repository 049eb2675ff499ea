"""What the next step is about to do and why, and how the last one turned out."""

from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QWidget

from bpstudio.gui.editor.marks import Marks
from bpstudio.gui.editor.view import NetworkView
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.text import plain_label, push_button
from bpstudio.study.experiment.network_edits import cut_off_warning
from bpstudio.study.reshaping.method import Proposal, Stage
from bpstudio.study.reshaping.report import ending_notes
from bpstudio.study.reshaping.session import Session
from bpstudio.study.workspace.activities.reshaping import (
    Reshaping,
    at_stage,
    live_session,
    stage_behind,
    with_choice,
)
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_HELP = "Each change is shown before it is made. Accept the first, or pick another."
_MOST_LISTED = 200
_TAKEN = {
    "Steps so far": "The latest first.",
    "Weights": "How many there were after it.",
    "Error": "The training error after it.",
}


class MarkedNetwork(NetworkView):
    """The diagram, with the proposed change marked on it."""

    def marks(self, state: Workspace) -> Marks | None:
        session = live_session(state)
        if self.document.running or not (session and (proposal := session.work.proposal)):
            return None
        option = proposal.options[session.choice]
        caption = f"{proposal.link_name}. " if proposal.link_name else ""
        caption += f"{option.title}. {cut_off_warning(state.experiment)}"
        return Marks(proposal.link_values, option.weight_indices, option.units, caption)


def outcome(stage: Stage) -> str:
    """Describe a stage's predicted change in error beside the real one."""
    changes = {
        "predicted": stage.predicted,
        "real": stage.measured if stage.measured or stage.predicted is not None else None,
        "after retraining": stage.retrained,
    }
    phrases = [f"{name} {change:+.3g}" for name, change in changes.items() if change is not None]
    return f"{stage.change}. Change in error: {', '.join(phrases)}." if phrases else ""


class ProposalView(View):
    """Lists the candidate changes, and lets the user pick another."""

    interval = 0.2

    def __init__(self, document: Document) -> None:
        body = QWidget()
        super().__init__(document, "changes", "Changes", _HELP, body, caption_lines=2)
        self.reason, self.table = plain_label(), Cells()
        self.back = push_button("back", "Back", "Cancel this step, or undo the last", self._go_back)
        train = partial(document.start, Reshaping(by_hand=True))
        self.train = push_button(
            "train_first", "Train First", "Train to a minimum, then propose", train
        )
        self.accept = push_button(
            "accept", "", "The same as Step", lambda: document.step(Reshaping())
        )
        buttons = row(self.back, None, self.train, self.accept)
        column(body, self.reason, (self.table, 1), buttons, margin=0)
        self._objection: tuple[object, str] = (None, "")
        self.table.currentCellChanged.connect(self._choose)

    def draw(self, state: Workspace) -> None:
        session, running = live_session(state), self.document.running is not None
        subject = (state.experiment, state.method.name)
        if running or (session and (session.change or (session.stage and session.stage.parent))):
            self._objection = (None, "")
        elif subject != self._objection[0]:
            self.compute(
                lambda: state.method.needs_training_reason(state.experiment),
                lambda objection: self._objected(subject, objection),
            )
        objection = self._objection[1] if subject == self._objection[0] else ""
        proposal = session.work.proposal if session else None
        renumbered = not proposal and state.session and _lost_units(state.session.path)
        note = "Each step calls a unit by the number that it had then." if renumbered else ""
        self.reason.setText(f"{objection} {_situation(state, session)} {note}".strip())
        self.train.setVisible(bool(objection))
        self.back.setEnabled(stage_behind(state) is not None)
        self.accept.setEnabled(not running)
        self.accept.setText("Accept" if proposal else "Continue" if session else "Propose")
        with QSignalBlocker(self.table):
            if session and proposal:
                self._list_options(proposal, session.choice)
            else:
                self._list_taken(state.session.path if state.session else [])
        last = state.session.stage if state.session else None
        self.say(f"Last: {outcome(last)}" if last and last.change else "")

    def _list_options(self, proposal: Proposal, choice: int) -> None:
        options = proposal.options
        headings = {"Change": _HELP, proposal.score_name: "What the options are ranked by."}
        if options[0].predicted is not None and any(o.predicted != o.score for o in options):
            headings["Predicted"] = "The change in error that the method expects."
        rows = [
            [option.title, figure(option.score, 3), f"{option.predicted or 0:+.3g}"]
            for option in options[:_MOST_LISTED]
        ]
        self.table.set_headings(headings)
        self.table.show_rows([cells[: len(headings)] for cells in rows])
        self.table.setCurrentCell(choice, 0)

    def _list_taken(self, path: list[Stage]) -> None:
        taken = [stage for stage in path[::-1] if stage.change][:_MOST_LISTED]
        self.table.set_headings(_TAKEN if taken else {})
        self.table.show_rows([[s.change, f"{s.weights:,}", figure(s.train.loss, 3)] for s in taken])
        self.table.clearSelection()

    def _objected(self, subject: object, objection: str) -> None:
        self._objection = (subject, objection)
        self.invalidate()

    def _choose(self, index: int) -> None:
        if index >= 0 and not self.document.running:
            self.document.look_at(with_choice(self.document.state, index))

    def _go_back(self) -> None:
        self.document.edit(
            "Back", lambda s: at_stage(s, stage) if (stage := stage_behind(s)) else s
        )


def _lost_units(path: list[Stage]) -> bool:
    counts = [sum(stage.work.experiment.setup.structure.topology.hidden) for stage in path]
    return bool(counts) and counts[-1] < max(counts)


def _situation(state: Workspace, session: Session | None) -> str:
    if session is None:
        anew = state.method.grows and not (state.session and state.session.stages)
        start = "It starts again from a small network; Undo brings this one back." if anew else ""
        return f"{state.method.summary} {start}"
    if session.ending:
        return " ".join(ending_notes(session))
    if session.work.proposal:
        return session.work.proposal.reason
    if session.change:
        return f"{session.change.option.title}: done. Retraining…"
    return "Training…" if session.stage is None else "Looking for the next change…"
