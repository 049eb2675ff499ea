"""Pruning or growing in progress: a timeline of networks, and the step under way."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from bpstudio.errors import StudioError
from bpstudio.study.evaluation.scores import score
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.origin import Step
from bpstudio.study.reshaping.method import Ending, Method, Option, Stage, StepState

Phase = Literal["retraining", "looking", "proposing", "ended"]


@dataclass(frozen=True)
class _Change:
    """An option that has been applied, and is not yet on the timeline."""

    option: Option
    choice: int
    proposed: StepState
    before: float  # the objective, before the change and
    after: float  # just after it


@dataclass(frozen=True, eq=False)
class Session:
    """A method, the networks that it has made, and the one in hand."""

    method: Method
    work: StepState
    stages: tuple[Stage, ...] = ()  # all that were reached, in order
    stage: Stage | None = None  # the one that the step under way began from
    choice: int = 0  # the option that the next step takes
    change: _Change | None = None
    refused: tuple[int, ...] = ()  # options that the rule has turned down at this stage
    ending: Ending | None = None
    epochs: int = 0  # slices of training and looking
    given: Experiment | None = None  # as it was before any training of the method's own

    @classmethod
    def start(
        cls,
        method: Method,
        experiment: Experiment,
        *,
        train_first: bool = True,
        carry_on: bool = False,
        earlier: tuple[Stage, ...] = (),
    ) -> Self:
        if method.grows and experiment.predictor.promises:
            raise StudioError(
                "Growing cannot keep a promise that the answer rises or falls. Take the promise "
                "off, or train a larger network and prune it."
            )
        work = method.start(experiment.closed(), train_first, carry_on)
        return cls(method, work, earlier, given=experiment if experiment.trained else None)

    @property
    def phase(self) -> Phase:
        if self.ending:
            return "ended"
        if self.change or self.stage is None:
            return "retraining"
        return "proposing" if self.work.proposal else "looking"

    @property
    def path(self) -> list[Stage]:
        """The stages from the starting point to the present one."""
        path, stage = [], self.stage
        while stage:
            path.append(stage)
            stage = stage.parent
        return path[::-1]

    def advance(self, by_rule: bool = True) -> Self:
        """Do one slice of work. A step taken by hand is not `by_rule`, and is always kept."""
        method, work = self.method, self.work
        match self.phase:
            case "looking":
                session = replace(self, work=method.propose(work), epochs=self.epochs + 1)
                ending = session.work.ending
                return session._ended(ending, by_rule) if ending else session
            case "proposing":
                return self._applied()
            case "retraining" if not work.settled:
                return replace(self, work=method.retrain(work), epochs=self.epochs + 1)
            case "retraining":
                return self._arrived(by_rule)
        return self

    def at(self, stage: Stage) -> Self:
        """Go back to a network of the timeline."""
        return type(self)(
            self.method, stage.work, self.stages, stage, epochs=self.epochs, given=self.given
        )

    def _applied(self) -> Self:
        assert self.work.proposal is not None
        option = self.work.proposal.options[self.choice]
        after = self.method.apply(self.work, self.choice)
        change = _Change(option, self.choice, self.work, _objective(self.work), _objective(after))
        return replace(self, work=after, change=change)

    def _arrived(self, by_rule: bool) -> Self:
        experiment, change, work = self.work.experiment, self.change, self.work
        if change or experiment.run.epoch > experiment.origin.epoch:
            verb = "Grown" if self.method.grows else "Pruned"
            sentence = f"{verb} by {self.method.title}, with its own training."
            step = Step("other", sentence)
            if not change:
                step = Step("training", "Trained to a minimum first.")
            work = replace(work, experiment=experiment.after_step(step))
        parts = experiment.encoded
        train, validation = score(experiment, parts.train), score(experiment, parts.validation)
        assert train is not None
        stage = Stage(work, train, validation, self.method.name, parent=self.stage)
        if change:
            stage = replace(
                stage,
                change=change.option.title,
                predicted=change.option.predicted,
                measured=change.after - change.before,
                retrained=_objective(self.work) - change.before,
            )
        verdict = self.method.judge([*self.path, stage])
        if by_rule and change and not verdict.keep:
            assert change.proposed.proposal is not None
            refused = (*self.refused, change.choice)
            left = [i for i in range(len(change.proposed.proposal.options)) if i not in refused]
            if left and len(refused) < self.method.tries:
                return replace(
                    self, work=change.proposed, change=None, choice=left[0], refused=refused
                )
        arrived = replace(self, stages=(*self.stages, stage)).at(stage)
        if not (by_rule and verdict.ending):
            return arrived
        # A change that was turned down stays on the timeline, but cannot be the best.
        kept = arrived if verdict.keep or not self.stage else arrived.at(self.stage)
        return kept._ended(verdict.ending, select=True)

    def _ended(self, ending: Ending, select: bool) -> Self:
        path = self.path
        kept = self.method.best(path) if select else path[-1]
        ended = replace(self.at(kept), ending=ending)
        if not (select and self.given) or kept.change:
            return ended
        before, after = self.given.network, kept.work.experiment.network
        same = before.layers == after.layers and np.array_equal(before.mask, after.mask)
        if self.method.grows and not same:  # it began again from a network of its own
            return ended
        return replace(ended, work=replace(kept.work, experiment=self.given))


def _objective(work: StepState) -> float:
    return work.experiment.setup.objective.value(work.experiment.run.weights)
