"""What Train, Step and Reset do. Each tab of the window has one of these."""

from abc import ABC, abstractmethod
from dataclasses import replace

from bpstudio.core.losses import LOSSES
from bpstudio.core.run import begin
from bpstudio.study.evaluation.goals import deciding_as
from bpstudio.study.experiment.advice import why_stopped
from bpstudio.study.experiment.data_edits import ready_to_learn
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.snapshots import caught_up, epochs_of
from bpstudio.study.workspace.remote import RemoteJob
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure


class Activity(ABC):
    """Work that the toolbar takes forward one step at a time, from workspace to workspace."""

    verb: str  # on the button, and in the Undo menu
    ends = True  # by itself
    most_recorded = 20_000  # steps

    @property
    def watched_step(self) -> "Activity | None":
        """What Step runs, where a step is long enough to watch. Otherwise it is one `advance`."""
        return None

    @abstractmethod
    def resumed(self, state: Workspace) -> Workspace:
        """Make the workspace ready to advance."""

    @abstractmethod
    def advance(self, state: Workspace) -> Workspace: ...

    @abstractmethod
    def finished(self, state: Workspace) -> bool: ...

    @abstractmethod
    def reset(self, state: Workspace) -> Workspace: ...

    @abstractmethod
    def advice(self, state: Workspace) -> str:
        """Say why the work ended, or what to do next."""

    def remote_job(self, state: Workspace) -> RemoteJob | None:
        """Return the steps from here on, if another process can take them."""
        return None

    def rewound(self, state: Workspace) -> Workspace:
        """Return the state at which a recording starts."""
        return self.reset(state)

    def landmark(self, state: Workspace) -> object:
        """Return a value whose changes mark a recording's frames, or None to space them out."""
        return None

    def progress(self, state: Workspace) -> str:
        experiment = state.experiment
        run, starts = experiment.run, experiment.setup.settings.restarts
        parts = [f"epoch {run.epoch}"]
        if run.kept_epoch != run.epoch:
            parts.append(f"kept {run.kept_epoch}")
        parts += error_figures(experiment)
        if starts > 1:
            parts.append(f"start {run.restart + 1} of {starts}")
        return " · ".join(parts)


def error_name(experiment: Experiment, name: str = "") -> str:
    """Name the error, by its loss unless told, and say so if it is of a scaled target."""
    dataset = experiment.dataset
    is_scaled = dataset.task == "regression" and dataset.settings.scale_target
    return (name or LOSSES[experiment.setup.loss].axis_title) + " (scaled)" * is_scaled


def error_figures(experiment: Experiment) -> list[str]:
    """Word the kept weights' errors, so that they are not taken for scores in the data's units."""
    run, names = experiment.run, {"train": error_name(experiment, "train error")}
    errors = run.history.errors_at(run.kept_epoch)
    return [f"{names.get(part, part)} {figure(error, 3)}" for part, error in errors.items()]


class Training(Activity):
    """Training, in which one step is one epoch."""

    verb = "Train"

    def resumed(self, state: Workspace) -> Workspace:
        return state.with_experiment(ready_to_learn(state.experiment).resumed())

    def advance(self, state: Workspace) -> Workspace:
        after = state.experiment.advance()
        if after.finished and after.setup.goal:
            after = deciding_as(after, after)
        return state.with_experiment(after)

    def remote_job(self, state: Workspace) -> RemoteJob | None:
        if not (epochs := epochs_of(state.experiment)):
            return None
        return RemoteJob(
            epochs,
            lambda s, later: s.with_experiment(caught_up(s.experiment, later)),
            [state.experiment.setup.optimizer],
        )

    def finished(self, state: Workspace) -> bool:
        return state.experiment.finished

    def reset(self, state: Workspace) -> Workspace:
        old = state.experiment
        own = old.dataset.without_equation()
        return state.with_experiment(old.reset() if own is old.dataset else old.with_dataset(own))

    def rewound(self, state: Workspace) -> Workspace:
        """Go back to where the path began, which may be at weights that were given by hand."""
        experiment = state.experiment
        run, setup = experiment.run, experiment.setup
        if len(run.history.path) < 2:
            return state.ready_to_learn()
        start = begin(
            setup.objective, run.history.path[0], run.seed, setup.validation, restart=run.restart
        )
        return state.with_experiment(
            replace(experiment, run=start, origin=replace(experiment.origin, epoch=0))
        )

    def advice(self, state: Workspace) -> str:
        if state.experiment.origin.fitted_on:
            return "The test rows are still ones that the model never saw. Train starts afresh."
        if state.experiment.run.epoch == 0 and not self.finished(state):
            return "Press Train, or Space, to watch the network learn."
        return why_stopped(state.experiment) or "Paused. Train goes on; Step takes one epoch."
