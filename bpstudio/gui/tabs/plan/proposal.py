"""The runs that are proposed, until they are added to the table or the question changes."""

import re

from PySide6.QtCore import Signal

from bpstudio.errors import StudioError
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.text import heading
from bpstudio.study.planning.planner import Plan, plan
from bpstudio.study.workspace.campaigning import Asked, with_plan_added
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_FLAG = re.compile(r" \(--[\w-]+\)| [^.]* --[a-z][^.]*\.")  # in brackets, or its whole sentence


class ProposalView(View):
    """Plans on a thread of its own, and shows the plan or the reason why there is none."""

    added = Signal()
    wide = True

    def __init__(self, document: Document) -> None:
        self.table = Cells()
        help = "The runs to do next, in a random order, each with its prediction and its reason."
        super().__init__(document, "proposed_runs", "Proposed Runs", help, self.table)
        help = "Append these runs to the table, with their results empty"
        self.add = self.add_button("add_runs", "Add to Table", help, self._add)
        self.verdict = heading(wrap=True)
        self.add_row(self.verdict)
        self._planner = Worker(document)
        self._asked: Asked | None = None
        self._answer: Plan | str = ""

    @property
    def settled(self) -> bool:
        return super().settled and not self._planner.busy

    def begin(self) -> None:
        """Plan, once the edits that are under way are done."""

        def submit(asked: Asked) -> None:
            self._asked = asked
            self._planner.submit(lambda: _answer(asked), self._show)
            self._show("Planning…")

        self.document.tasks.add("Plan Runs", lambda: Asked.of(self.document.state), submit, "edit")

    def _show(self, answer: Plan | str) -> None:
        self._answer = answer
        self.invalidate()

    def draw(self, state: Workspace) -> None:
        if (asked := Asked.of(state)) != self._asked:
            self._planner.cancel()
            self._asked, self._answer = None, ""
        found = self._answer
        self.add.setEnabled(isinstance(found, Plan))
        self.verdict.setVisible(isinstance(found, Plan) and found.exhausted)
        if isinstance(found, str):
            first = "Name the factors and the result" if not asked.table else "Check the aim"
            return self.show_empty(found or f"{first}, and press Plan Runs for the next batch.")
        headings = dict.fromkeys(found.runs[0].inputs, "")
        help = "The prediction, and in brackets its 95% interval"
        headings |= {f"Predicted {name}": help for name in found.runs[0].predicted}
        self.table.set_headings(headings | {"Why this run": ""})
        rows = []
        for run in found.runs:
            inputs = (c if isinstance(c, str) else figure(c + 0.0, 10) for c in run.inputs.values())
            predicted = ("{} ({} to {})".format(*map(figure, v)) for v in run.predicted.values())
            rows.append([*inputs, *predicted, run.why])
        self.table.show_rows(rows)
        self.verdict.setText(found.notes[0] if found.exhausted else "")
        self.say(_FLAG.sub("", " ".join(found.notes[found.exhausted :])))

    def _add(self) -> None:
        asked, found = self._asked, self._answer

        def change(state: Workspace) -> Workspace:
            if isinstance(found, Plan) and Asked.of(state) == asked:
                return with_plan_added(state, found)
            return state

        self.document.edit("Add to Table", change, then=self.added.emit)


def _answer(asked: Asked) -> Plan | str:
    try:
        return plan(asked.campaign())
    except StudioError as error:
        return _FLAG.sub("", str(error))
