"""When a run of pruning ends, and which of its networks is kept."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bpstudio.core.network import Network
from bpstudio.settings import setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.reshaping.method import Ending, Method, Stage, StepState, Verdict
from bpstudio.wording import counted, figure

# A share of an error near zero allows nothing, so these rises always pass.
_SLIGHT_NATS, _SLIGHT_SPREAD = 0.01, 0.001


class PruningRule(Method):
    """The settings and the test that end a run of pruning."""

    tries = 5

    error_tolerance: float = setting(
        0.05,
        "Tolerance",
        "How much worse than the best so far the error may get, as a share: 0.05 is 5%.",
        ge=0,
    )
    worse_steps: int = setting(
        12,
        "Steps past it",
        "The validation error wanders, so a run ends only after this many steps in a row beyond "
        "the tolerance.",
        ge=1,
    )
    min_weights: int = setting(1, "Fewest weights", "Never go below this many weights.", ge=1)

    def judge(self, path: Sequence[Stage]) -> Verdict:
        last = path[-1]
        if self._as_good(last, path):
            return Verdict(ending=self._at_limit() if last.weights <= self.min_weights else None)
        if _by_accuracy(last.work.experiment):
            return Verdict(False, Ending("accuracy", "Removing more lowers the training accuracy."))
        part = "validation" if last.validation else "training"
        sentence = f"Removing more raises the {part} error by more than the tolerance."
        ending = Ending("tolerance", sentence)
        if not last.validation or not self._as_good(last, path[-2:]):
            return Verdict(False, ending)  # too much for one step: another option may do better
        recent = path[-self.worse_steps :]
        return Verdict(ending=None if any(self._as_good(s, path) for s in recent) else ending)

    def best(self, path: Sequence[Stage]) -> Stage:
        # As good as the start, since the lowest validation error on the way is partly luck.
        # Training to a minimum may have overfitted, so the network as given is a rival too.
        given = pruning_state(path[-1].work).given_loss
        good = [stage for stage in path if self._as_good(stage, path[:1], given)]
        return min(good, key=lambda stage: stage.weights) if good else min(path, key=_loss)

    def shortfall(self, stage: Stage) -> str:
        """Say how this stage falls short of the original network, or return ""."""
        given = pruning_state(stage.work).given_loss
        if self._as_good(stage, [stage], given):
            return ""
        return (
            f"No pruned network came within the tolerance of the original: its error was "
            f"{figure(given)}, and this one's is {figure(_loss(stage))}. Keep the original, or "
            "train with more weight decay and prune again."
        )

    def _as_good(self, stage: Stage, path: Sequence[Stage], rival: float = math.inf) -> bool:
        experiment = stage.work.experiment
        if _by_accuracy(experiment):
            return (stage.train.accuracy or 0) >= (path[0].train.accuracy or 0)
        least, factor = min(rival, *map(_loss, path)), 1 + self.error_tolerance
        if experiment.dataset.task == "classification":
            return _loss(stage) <= max(least * factor, least + _SLIGHT_NATS)
        rmse = math.sqrt(2 * least)
        slight = _SLIGHT_SPREAD * np.nanstd(experiment.encoded.train.targets)
        return bool(math.sqrt(2 * _loss(stage)) <= max(rmse * factor, slight))

    def rule(self, experiment: Experiment) -> str:
        part = "validation" if experiment.setup.validation else "training"
        share = f"{100 * self.error_tolerance:g}%"
        if _by_accuracy(experiment):
            holds = "the training accuracy does not fall"
        elif experiment.dataset.task == "classification":
            holds = f"the {part} error stays within {share}, or {_SLIGHT_NATS}, of its lowest"
        else:
            holds = f"the {part} RMSE stays within {share} of its lowest"
        if experiment.setup.validation and self.worse_steps > 1:
            holds += f" or is back there within {self.worse_steps} steps"
        limit = f", down to {self.min_weights:,} weights" if self.min_weights > 1 else ""
        undecayed = experiment.network.topology.hidden and not experiment.setup.settings.decay
        advice = " A network trained with weight decay, such as 0.001, prunes further."
        return (
            f"Goes on while {holds}{limit}. It tries up to {self.tries} options at each step, "
            f"and keeps the smallest that is as good as the first.{advice if undecayed else ''}"
        )

    def _at_limit(self) -> Ending:
        fewest = counted(self.min_weights, "weight")
        return Ending("size-limit", f"Removing more would leave fewer than {fewest}.")


def _loss(stage: Stage) -> float:
    return (stage.validation or stage.train).loss


def _by_accuracy(experiment: Experiment) -> bool:
    return experiment.dataset.task == "classification" and not experiment.setup.validation


@dataclass(frozen=True, eq=False)
class PruningState:
    """The loss before pruning, and how the cuts so far turned out."""

    given_loss: float  # of the network as it was handed over
    epochs: int = 0  # of the training under way
    last_cut: int | None = None  # how many links the last step chose
    outcomes: tuple[Network, ...] = ()  # one for each option


def pruning_state(work: StepState) -> PruningState:
    """Return the pruning state, or a blank one for a stage that another method reached."""
    state = work.method_state
    return state if isinstance(state, PruningState) else PruningState(math.inf)
