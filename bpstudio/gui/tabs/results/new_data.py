"""Checking the network on another file."""

from bpstudio.data.reading import read_table
from bpstudio.data.reading.known import KnownColumns
from bpstudio.data.table import Table
from bpstudio.gui.dialogs.importing.importer import TABLE_FILES
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.page import split
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.cells import Cells
from bpstudio.study.model.evaluating import evaluation, scores_of_rows
from bpstudio.study.model.model import Model
from bpstudio.study.model.shifts import Shift, input_shifts
from bpstudio.study.prediction.scoring import METRICS
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure, listed

_MEASURES = {
    "scored_rows": "Rows scored",
    **{key: metric.title for key, metric in METRICS.items()},
    "unfamiliar_rows": "Unfamiliar rows",
}
_Checked = tuple[list[list[str]], list[Shift], list[str]]


class NewDataView(View):
    """The file's scores beside the test scores, and which inputs have shifted."""

    interval = 1.0

    def __init__(self, document: Document) -> None:
        self.scores = Cells({"Measure": "", "Test rows": "", "New file": ""})
        self.shifts = Cells({"Input": "", "Shift": "In SDs of the training rows.", "How": ""})
        help = "Score the network on a second file, such as later measurements."
        body = split(True, (self.scores, 2), (self.shifts, 3))
        super().__init__(document, "new_data", "Check on new data", help, body)
        self._file: tuple[Table, Table] | None = None  # the open table, and the new one
        self.add_button("check_file", "Choose File…", help, self._choose)

    def draw(self, state: Workspace) -> None:
        experiment = state.experiment
        if self.lacks_model():
            return
        if not self._file or self._file[0] is not experiment.dataset.schema.source:
            return self._offer_file("Does it still do as well on other rows?")
        table = self._file[1]

        def work() -> _Checked:
            model, test = Model.of(experiment), experiment.dataset.split.test
            shifts, whole = input_shifts(model, table), model.completed(table, model.targets)
            new = evaluation(model, table) if all(map(whole.find, model.targets)) else {}
            own = scores_of_rows(model, experiment.dataset.table, test) if len(test) else {}
            rows = [
                [title, *(figure(each[key], 5) if key in each else "–" for each in (own, new))]
                for key, title in _MEASURES.items()
                if key in own or key in new
            ]
            return rows, shifts, new.get("notes", ["It lacks the target, so it has no scores."])

        def show(result: _Checked) -> None:
            rows, shifts, notes = result
            self.scores.show_rows(rows)
            self.shifts.show_rows(
                [[s.name, f"{s.size:.2f}{' ⚠' * s.clear}", s.how] for s in shifts[:200]]
            )
            moved = [each.name for each in shifts if each.clear]
            verdict = f"Shifted: {listed(moved)}." if moved else "No input has clearly shifted."
            shown = {each.note for each in shifts}
            others = [note for note in notes if note not in shown][-2:]
            self.say(" ".join([f"{table.name}. {verdict}", *others]))

        self.attempt(work, show, self._offer_file)

    def _offer_file(self, reason: str) -> None:
        self.show_empty(reason, "Choose File…", self._choose)

    def numbers(self) -> Columns:
        return self.scores.numbers()

    def _choose(self) -> None:
        source = self.document.experiment.dataset.schema.source

        def take(table: Table) -> None:
            self._file = source, table
            self.invalidate()

        if path := messages.ask_to_open(self, "Check on New Data", TABLE_FILES):
            self.document.tasks.add(
                f"Read {path.name}", lambda: read_table(path, known=KnownColumns.of(source)), take
            )
