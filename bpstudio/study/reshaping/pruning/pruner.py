"""What all ways of pruning share: offering cuts, making one, and retraining."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import ClassVar

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.editing import has_any_bias, has_biases
from bpstudio.core.network import Network
from bpstudio.core.structure.tidying import cuts_off_an_output, tidied
from bpstudio.data.encoders.encoding import CategoryInput
from bpstudio.settings import setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.reshaping.method import Ending, Option, Proposal, StepState
from bpstudio.study.reshaping.pruning.retraining import (
    AT_MINIMUM,
    retrained,
    retrainer,
)
from bpstudio.study.reshaping.pruning.rule import PruningRule, PruningState, pruning_state
from bpstudio.wording import counted, figure

_MOST_OPTIONS = 30
_SLOW_TO_COPY = 20_000  # places for weights. Each option holds a network of its own.
_FIRST_TRAINING = 10  # times the epochs that follow a removal


@dataclass(frozen=True, eq=False)
class Cut:
    """An option, and the network that taking it leaves."""

    option: Option
    network: Network  # just after it, not yet tidied


@dataclass(frozen=True, eq=False)
class Survey:
    """The best cuts, and a score for each link to show on the diagram."""

    cuts: Iterable[Cut]  # the best first; only the first few are drawn
    link_values: Floats


class Pruner(PruningRule):
    """A method that removes links or units. A subclass supplies `survey`."""

    grows = False
    score_name: ClassVar[str] = "Saliency"
    why: ClassVar[str]  # what puts the first option first

    retrain_epochs: int | None = setting(
        None,
        "Retraining epochs",
        "Epochs of training after each removal. Unless given, chosen by the network's size.",
        ge=0,
        advanced=True,
    )

    @abstractmethod
    def survey(self, experiment: Experiment, last_cut: int | None) -> Survey: ...

    def needs_training_reason(self, experiment: Experiment) -> str:
        if experiment.cannot_judge_training:
            return ""
        gradient = experiment.setup.objective.value_and_gradient(experiment.run.weights)[1]
        if (slope := float(np.abs(gradient).max(initial=0))) <= AT_MINIMUM:
            return ""
        early = " Early stopping ends training short of one." if experiment.run.restored else ""
        return (
            f"This network is not at a minimum: its gradient reaches {figure(slope, 2)}, "
            f"and pruning assumes that it is 0.{early}"
        )

    def rule(self, experiment: Experiment) -> str:
        if experiment.cannot_judge_training and self.retrain_epochs is None:
            why = "Auto Fit left no validation rows to judge retraining by, so there is none."
            return f"{super().rule(experiment)} {why}"
        return super().rule(experiment)

    def start(self, experiment: Experiment, train_first: bool, carry_on: bool) -> StepState:
        error = experiment.setup.validation or experiment.setup.error_on(experiment.encoded.train)
        given = error.value(experiment.run.weights)
        state = PruningState(given, _FIRST_TRAINING * retrainer(experiment)[1])
        settled = not (train_first and self.needs_training_reason(experiment))
        network = _tidied_within_encoding(experiment, experiment.network)
        if not _same_encoding(experiment, network):
            network = experiment.network
        return StepState(experiment.with_network(network), state, settled)

    def propose(self, work: StepState) -> StepState:
        experiment, state = work.experiment, pruning_state(work)
        network, decays = experiment.network, experiment.setup.objective.decays
        survey = self.survey(experiment, state.last_cut)
        withheld: dict[str, Ending] = {}

        def allowed() -> Iterable[tuple[Option, Network]]:
            for cut in survey.cuts:
                option, outcome = cut.option, _tidied_within_encoding(experiment, cut.network)
                if ending := self._obstacle(experiment, outcome):
                    withheld[ending.stop] = ending
                    continue
                if option.predicted is not None and outcome is not cut.network:
                    # The links that tidying takes away no longer pay weight decay.
                    kept = outcome.weights[~outcome.topology.is_bias]
                    saved = decays @ cut.network.weights**2 - decays.max() * (kept @ kept)
                    option = replace(option, predicted=option.predicted - float(saved) / 2)
                yield option, outcome

        most = self.tries if network.topology.n_weights > _SLOW_TO_COPY else _MOST_OPTIONS
        offered = list(islice(allowed(), most))
        if not offered:
            nothing = Ending("nothing-left", "This method finds nothing more that it may remove.")
            ending = withheld.get("size-limit") or withheld.get("last-path") or nothing
            return replace(work, ending=ending)
        options, outcomes = zip(*offered, strict=True)
        reason = f"{options[0].title}: {self.why}"
        if len(options[0].weight_indices) > 1 and not options[0].units:
            reason = f"{options[0].title}: the first few together, so their scores add up."
        if idle := sum(network.topology.hidden) - sum(outcomes[0].topology.hidden):
            reason += f" The network loses {counted(idle, 'hidden unit')}."
        if "last-path" in withheld:
            reason += " What would cut the last path to an output is not offered."
        proposal = Proposal(reason, self.score_name, options, survey.link_values, self.score_name)
        return replace(work, method_state=replace(state, outcomes=outcomes), proposal=proposal)

    def _obstacle(self, experiment: Experiment, outcome: Network) -> Ending | None:
        if cuts_off_an_output(experiment.network, outcome):
            return Ending("last-path", "Removing more would cut the last path to an output.")
        if outcome.size < self.min_weights:
            return self._at_limit()
        if not _same_encoding(experiment, outcome):
            return Ending("nothing-left", "The last bias stays, since the scaling relies on it.")
        return None

    def apply(self, work: StepState, choice: int) -> StepState:
        assert work.proposal is not None
        state = pruning_state(work)
        experiment = work.experiment.with_network(state.outcomes[choice])
        usual = 0 if experiment.cannot_judge_training else retrainer(experiment)[1]
        epochs = usual if self.retrain_epochs is None else self.retrain_epochs
        count = len(work.proposal.options[choice].weight_indices)
        return StepState(experiment, PruningState(state.given_loss, epochs, count))

    def retrain(self, work: StepState) -> StepState:
        state = pruning_state(work)
        after_a_cut = state.last_cut is not None
        experiment, settled = retrained(work.experiment, state.epochs, keep_best=after_a_cut)
        return replace(work, experiment=experiment, settled=settled)


def _centring(experiment: Experiment, network: Network) -> tuple[bool, bool]:
    """Tell whether inputs and targets are centred, which they are only where there are biases."""
    dataset = experiment.dataset
    numbers = not all(isinstance(encoder, CategoryInput) for encoder in dataset.encoders)
    targets = dataset.task == "regression" and has_biases(network, -1)
    return numbers and has_any_bias(network), targets


def _same_encoding(experiment: Experiment, network: Network) -> bool:
    return _centring(experiment, network) == _centring(experiment, experiment.setup.structure)


def _tidied_within_encoding(experiment: Experiment, network: Network) -> Network:
    tidy = tidied(network)
    if tidy is network or _same_encoding(experiment, tidy):
        return tidy
    return tidied(network, new_biases=False)
