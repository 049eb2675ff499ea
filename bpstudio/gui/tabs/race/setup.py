"""The Race tab's settings: the problem and the entrants."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bpstudio.core.optimizers import OPTIMIZERS, Optimizer
from bpstudio.errors import StudioError
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.race.focus import Focus
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import Choice, SettingsForm, column, row
from bpstudio.gui.widgets.formula_field import FormulaField
from bpstudio.gui.widgets.optimizer_form import OptimizerForm
from bpstudio.gui.widgets.text import described, heading, plain_label, push_button, text_button
from bpstudio.study.race.problems import FUNCTION, NETWORK, PROBLEMS, RaceSettings, typed_problem
from bpstudio.study.race.race import MOST_ENTRANTS, RaceSetup, plain_racer
from bpstudio.study.workspace.workspace import Workspace


class RacePanel(DocumentWidget):
    """Chooses the problem, and adds, edits and removes entrants."""

    interval = 1.0

    def __init__(self, document: Document, focus: Focus) -> None:
        super().__init__(document)
        self._focus = focus
        problems = Choice({key: kind.title for key, kind in PROBLEMS.items()})
        self.problem = described(problems, "problem", "Problem", "What the entrants minimise.")
        self._summary, self.settings = (
            plain_label(quiet=True),
            SettingsForm(RaceSettings, ("condition", "steps")),
        )
        help = RaceSettings.model_fields["function"].description or ""
        self.function = described(FormulaField(), "function", "Function", help)
        self._function_shown = ""
        self.entrant = described(Choice(), "entrant", "Entrant", "Whose settings are shown below.")
        self.add = text_button("add_entrant", "+", "Add an entrant")
        self.remove = text_button("remove_entrant", "−", "Remove this entrant")
        self.optimizer = OptimizerForm(automatic=False, make=plain_racer)
        help = "Give the network this entrant's weights, at the step shown."
        self.adopt = push_button("adopt", "Use Its Weights", help, self._adopt)
        typed = (self.function, self.function.preview)
        problem = (heading("Problem"), self.problem, self._summary, *typed, self.settings)
        entrants = row(heading("Entrants"), None, self.remove, self.add)
        column(self, *problem, entrants, self.entrant, self.optimizer, self.adopt).addStretch()

        self.problem.edited.connect(
            lambda key: self._edit(
                "Change Problem", lambda s: s.changed(problem=key, start=None, decay=None)
            )
        )
        self.settings.edited.connect(self._set)
        self.function.editingFinished.connect(self._read_function)
        self.entrant.edited.connect(focus.choose)
        self.add.clicked.connect(self._add)
        self.remove.clicked.connect(lambda: self._replace("Remove Entrant"))
        self.optimizer.edited.connect(lambda chosen: self._replace("Change Entrant", chosen))
        self.optimizer.refused.connect(document.refuse)
        focus.changed.connect(self.invalidate)

    def draw(self, state: Workspace) -> None:
        setup, race, chosen = state.race_setup, state.race, self._focus.entrant
        problem = setup.settings.problem
        self.problem.show_value(problem)
        self._summary.setText(PROBLEMS[problem].summary)
        self.settings.show_values(setup.settings)
        if setup.settings.function != self._function_shown:  # a slip stays, to be mended
            self._function_shown = setup.settings.function
            self.function.setText(self._function_shown)
            self.function.show_result("")
        self.function.setVisible(problem == FUNCTION)
        self.function.preview.setVisible(problem == FUNCTION and bool(self.function.marked))
        self.settings.show_only("condition", problem == "valley")
        self.entrant.set_options({i: f"{i + 1}. {title}" for i, title in enumerate(race.titles)})
        self.entrant.show_value(chosen)
        self.add.setEnabled(len(race.entrants) < MOST_ENTRANTS)
        self.remove.setEnabled(len(race.entrants) > 2)
        in_force = race.entrants[chosen].optimizer.automatic
        self.optimizer.show_optimizer(
            setup.optimizers[chosen], race.problem.objective, automatic=in_force
        )
        self.adopt.setVisible(problem == NETWORK)

    def _edit(self, title: str, change: Callable[[RaceSetup], RaceSetup]) -> None:
        self.document.edit(title, lambda s: s.with_race_setup(change(s.race_setup)), carry_on=True)

    def _set(self, name: str, value: Any) -> None:
        self._edit("Change Race", lambda setup: setup.changed(**{name: value}))

    def _read_function(self) -> None:
        text = self.function.text()
        try:
            typed_problem(text)
        except StudioError as error:
            self.function.show_result(error)
        else:
            self.function.show_result("")
            if text != self.document.state.race_setup.settings.function:
                self._edit("Change Function", lambda s: s.changed(function=text, start=None))
        self.invalidate()

    def _add(self) -> None:
        state = self.document.state
        present = [optimizer.name for optimizer in state.race_setup.optimizers]
        objective = state.race.problem.objective
        able = [o for o in map(plain_racer, OPTIMIZERS) if not o.refusal(objective)]
        new = min(able, key=lambda optimizer: present.count(optimizer.name))
        self._edit("Add Entrant", lambda s: replace(s, optimizers=(*s.optimizers, new)))
        self._focus.choose(len(present))

    def _replace(self, title: str, *new: Optimizer) -> None:
        at = self._focus.entrant
        self._edit(
            title,
            lambda s: replace(s, optimizers=(*s.optimizers[:at], *new, *s.optimizers[at + 1 :])),
        )

    def _adopt(self) -> None:
        network = self.document.experiment.network
        network = network.with_free_weights(self._focus.mark.weights)
        self.document.edit(
            "Use Weights",
            lambda s: s.with_experiment(s.experiment.with_network(network)),
            then=lambda: self.document.announced.emit(
                "The network now has those weights. See the Train tab."
            ),
        )
