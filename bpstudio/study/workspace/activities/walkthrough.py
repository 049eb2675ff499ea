"""Train and Step on the Backprop tab: the update that is written out, row after row."""

from dataclasses import replace
from typing import Any

from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.study.walkthrough.newton import NewtonWalk
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.workspace.activities.activity import Activity, error_figures
from bpstudio.study.workspace.workspace import Workspace


def applied(state: Workspace) -> Workspace:
    update = Update(state.experiment, state.walk)
    step = NewtonWalk(update) if state.walk.method == "newton" else update
    return state.with_experiment(step.applied())


def with_walk_setting(state: Workspace, name: str, value: Any) -> Workspace:
    walk = state.walk.changed(**{name: value})
    return replace(state, walk=walk.changed(row=Update(state.experiment, walk).row + 1))


def with_descent_setting(state: Workspace, name: str, value: Any) -> Workspace:
    experiment = state.experiment
    descent = Update(experiment, state.walk).descent.changed(**{name: value})
    if not isinstance(experiment.setup.optimizer, GradientDescent):
        return with_walk_setting(state, name, getattr(descent, name))
    return state.with_experiment(experiment.with_settings(experiment.setup.requested, descent))


class Updating(Activity):
    """The walkthrough, in which one step applies the update that is written out."""

    verb = "Train"
    ends = False

    def resumed(self, state: Workspace) -> Workspace:
        return state.ready_to_learn()

    def advance(self, state: Workspace) -> Workspace:
        if not state.walk.row_by_row:
            return applied(state)
        following = Update(state.experiment, state.walk).row + 1
        count = len(state.experiment.encoded.train)
        return with_walk_setting(applied(state), "row", following % count + 1)

    def finished(self, state: Workspace) -> bool:
        return False

    def reset(self, state: Workspace) -> Workspace:
        return with_walk_setting(state.with_experiment(state.experiment.reset()), "row", 1)

    def advice(self, state: Workspace) -> str:
        onward = " and takes the next row" if state.walk.row_by_row else ""
        return f"Next works through the update. Step applies it{onward}; Train repeats that."

    def progress(self, state: Workspace) -> str:
        experiment = state.experiment
        row, count = Update(experiment, state.walk).row + 1, len(experiment.encoded.train)
        return " · ".join([f"row {row:,} of {count:,}", *error_figures(experiment)])
