"""Data, a network, its settings and a run together, as one immutable value."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from bpstudio import limits
from bpstudio.core import editing, monotone
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.inference.evidence import Posterior, reestimated_decay
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.optimizers import Optimizer
from bpstudio.core.run import Best, Run, advance, begin
from bpstudio.data.dataset import Dataset
from bpstudio.data.decision import Decision
from bpstudio.data.encoders.encoding import input_labels
from bpstudio.data.encoders.outputs import NumberOutputs
from bpstudio.data.fingerprints import SeenRows
from bpstudio.data.split import NEW
from bpstudio.errors import StudioError
from bpstudio.study.experiment.architecture import (
    Architecture,
    LossName,
    output_count,
    with_new_ends,
    without_redundant_levels,
)
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.origin import ObjectiveTerms, Origin, Step
from bpstudio.study.experiment.settings import (
    DecisionSettings,
    TrainingSettings,
    epochs_per_round,
)
from bpstudio.study.experiment.training_setup import TrainingSetup
from bpstudio.study.prediction.predictor import Predictor
from bpstudio.wording import counted

# A smaller change in the logarithm of an estimated decay is not made, so that training can end.
_SETTLED, _SETTLED_IF_CONVEX = 0.02, 1e-6
_UNJUDGED_EPOCHS = 3  # the patience where no epoch can beat the start, enough for Step to show


@dataclass(frozen=True, eq=False)
class Experiment:
    """A training set-up with its run, and the best of its earlier restarts."""

    setup: TrainingSetup
    run: Run
    restart_scores: tuple[float, ...] = ()  # of each start that has ended; lower is better
    best_restart: Run | None = None  # the best of those
    origin: Origin = field(default_factory=Origin)

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        architecture: Architecture | None = None,
        settings: TrainingSettings | None = None,
        optimizer: Optimizer | None = None,
        earlier: Encoded | None = None,
    ) -> Self:
        architecture = architecture or Architecture()
        network = architecture.network_for(dataset)
        loss = architecture.loss_for(dataset)
        encoded = Encoded.of(dataset, network, loss, earlier)
        settings, decision = settings or TrainingSettings(), encoded.usual_decision
        setup = TrainingSetup(encoded, network, loss, settings, optimizer, decision)
        return cls(setup, setup.fresh_run(0))

    @property
    def encoded(self) -> Encoded:
        return self.setup.encoded

    @property
    def dataset(self) -> Dataset:
        return self.setup.encoded.dataset

    @cached_property
    def network(self) -> Network:
        structure = self.setup.structure
        return replace(structure, weights=structure.expand(self.run.weights))

    @cached_property
    def predictor(self) -> Predictor:
        """Answer with the weights as they are now. It is cheap, since it has no error bars."""
        return Predictor(
            inputs=self.encoded.inputs,
            outputs=self.encoded.outputs,
            network=self.network,
            decision=self.setup.decision,
            formulas=self.dataset.schema.formulas,
            formula_sources=self.dataset.formula_sources,
        )

    @property
    def finished(self) -> bool:
        return self.run.stop is not None

    @property
    def trained(self) -> bool:
        """Whether the weights have learned from any rows."""
        return bool(self.run.epoch or self.restart_scores or self.origin.learned)

    @property
    def cannot_judge_training(self) -> bool:
        """Whether Auto Fit chose these weights, and no rows are left to choose better ones.

        They are no minimum of this set-up's error, so lowering that error usually spoils them.
        A regression is the exception, if it has new rows to learn from.
        """
        if self.setup.validation or not any(step.kind == "search" for step in self.origin.steps):
            return False
        known, train = self.dataset.known, self.dataset.split.train
        return known is None or not (self.setup.objective.convex and (known[train] == NEW).any())

    @property
    def kept_its_start(self) -> bool:
        """Whether training went on from learned weights, and ended by going back to them."""
        return self.origin.learned and self.run.kept_epoch <= self.origin.epoch < self.run.epoch

    @property
    def objective_terms(self) -> ObjectiveTerms:
        setup, home = self.setup, self.origin.fitted_on or self.dataset
        return ObjectiveTerms(setup.loss, setup.settings.decay or 0.0, len(home.split.train))

    def changed_from(self, before: Self) -> Self:
        """Record what the trained weights minimised, if a change has made that differ."""
        was = before.objective_terms
        if self.origin.fitted_under or not before.trained or was == self.objective_terms:
            return self
        return replace(self, origin=replace(self.origin, fitted_under=was))

    @property
    def steps(self) -> tuple[Step, ...]:
        """The steps that gave the network its weights, in order."""
        if (epochs := self.run.epoch - self.origin.epoch) <= 0 or self.kept_its_start:
            return self.origin.steps
        text = (
            f"Trained on {counted(len(self.encoded.train), 'row')} of {self.dataset.table.name} "
            f"for {counted(epochs, 'epoch')}, by {self.setup.optimizer.title}."
        )
        return (*self.origin.steps, Step("training", text))

    @property
    def made_by(self) -> tuple[str, ...]:
        """A sentence for each step."""
        return tuple(step.text for step in self.steps)

    @cached_property
    def seen(self) -> SeenRows:
        """The rows of this split, and of every earlier one."""
        dataset, earlier = self.dataset, self.origin.seen
        if earlier and self.origin.fitted_on:  # nothing learns from this split
            return earlier
        if earlier is None or earlier.columns != dataset.used_names:
            earlier = SeenRows(dataset.used_names, complete=earlier is None)
        return self._added_to(earlier)

    def _added_to(self, earlier: SeenRows) -> SeenRows:
        columns = self.dataset.row_columns
        earlier = earlier.suited_to(columns)
        return earlier.with_rows(earlier.prints_of(columns), self.dataset.split)

    def after_step(self, step: Step) -> Self:
        """Record a step, which accounts for the epochs since the last one."""
        steps = self.origin.steps
        steps = steps if steps[-1:] == (step,) else (*steps, step)
        origin = replace(self.origin, steps=steps, epoch=self.run.epoch, learned=True, shaped=True)
        return replace(self, origin=origin.up_to_date())

    def closed(self) -> Self:
        """Record the training so far as a step, before something else changes the weights."""
        origin = replace(self.origin, steps=self.steps, epoch=self.run.epoch, learned=self.trained)
        return replace(self, origin=origin)

    def advance(self) -> Self:
        """Train for one epoch. When a start ends and more are due, begin the next."""
        if self.origin.fitted_under or self.origin.edited:
            return replace(self, origin=self.origin.up_to_date()).advance()
        setup = self.setup
        if setup.estimates_decay:
            _check_evidence(setup.objective)
        stopping, held = setup.settings, self.run.best is not None and not setup.validation
        if held and setup.requested.patience is None:
            stopping = stopping.changed(patience=_UNJUDGED_EPOCHS)
        run = advance(self.run, setup.objective, setup.optimizer, stopping, setup.validation)
        if setup.estimates_decay:
            setup, run = _reestimated(setup, run)
        scores, best_restart = self.restart_scores, self.best_restart
        if run.stop is None:
            return type(self)(setup, run, scores, best_restart, self.origin)
        if held and stopping.patience and run.stop != "diverged":  # even from a convex minimum
            run = replace(run, restored=True)
        start, score = run.restart, self._score(run)
        was_resumed = start < len(scores)  # the best restart itself, trained further
        if best_restart is None or was_resumed or score < scores[best_restart.restart]:
            best_restart = run
        scores = (*scores[:start], score, *scores[start + 1 :])
        if len(scores) < setup.settings.restarts:
            setup = setup.with_estimated_decay(None)
            return type(self)(
                setup, setup.fresh_run(len(scores)), scores, best_restart, self.origin
            )
        if isinstance(best_restart.objective_key, float):  # the decay that it ended with
            setup = setup.with_estimated_decay(best_restart.objective_key)
        return type(self)(setup, best_restart, scores, best_restart, self.origin)

    def _score(self, run: Run) -> float:
        if run.stop == "diverged":
            return math.inf
        if self.setup.estimates_decay and not self.setup.validation:  # each start has its own decay
            posterior = Posterior.at(self.setup.objective, run.weights)
            return -posterior.log_evidence if posterior else math.inf
        return (self.setup.validation or self.setup.objective).value(run.weights)

    def resumed(self) -> Self:
        """Make a stopped run ready to go on from its last epoch."""
        return replace(self, run=self.run.resumed()).with_start_as_best() if self.finished else self

    def with_start_as_best(self) -> Self:
        """Make these weights the ones that early stopping keeps, if no rows can choose others."""
        if self.run.best or not self.cannot_judge_training or self.setup.requested.patience == 0:
            return self
        return replace(
            self, run=replace(self.run, best=Best(self.run.weights, 0.0, self.run.epoch))
        )

    def reset(self) -> Self:
        """Go back to the starting weights that the seed gives."""
        dataset, split = self.dataset, self.dataset.split
        lacks_a_set = dataset.known is not None and not (len(split.validation) and len(split.test))
        if lacks_a_set or self.origin.fitted_on:
            return self.with_dataset(Dataset.of(dataset.schema.source, dataset.settings))
        if dataset.known is not None or dataset.settings.validation_trains:
            return self.with_dataset(dataset.changed(validation_trains=False))
        setup = self.setup.with_estimated_decay(None)
        return type(self)(setup, setup.fresh_run(0), origin=self._origin_of_shape())

    def _origin_of_shape(self) -> Origin:
        """Keep the history that outlives new weights: of frozen ones, and of a chosen shape."""
        dataset, earlier = self.dataset, self.origin.shaped_by
        frozen = (self.trained or self.origin.seen) and self.network.frozen.any()
        if self.origin.shaped or frozen:
            same = earlier and earlier.columns == dataset.used_names
            earlier = self._added_to(earlier) if earlier and same else self.seen
        return Origin(seen=self.seen if frozen else None, shaped_by=earlier)

    def with_settings(self, settings: TrainingSettings, optimizer: Optimizer | None) -> Self:
        """Carry on under new settings. A new seed applies at once if the run has not begun."""
        before = self.setup.requested
        changed = replace(
            self, setup=replace(self.setup, requested=settings, chosen_optimizer=optimizer)
        )
        new_start = (settings.seed, settings.start_size) != (before.seed, before.start_size)
        if self.trained:
            return changed.changed_from(self)
        if changed.setup.is_irls != self.setup.is_irls:  # IRLS starts from 0, the others at random
            new_start |= np.array_equal(self.run.weights, self.setup.fresh_run(0).weights)
        return changed.reset() if new_start else changed

    def with_decision(self, decision: Decision) -> Self:
        """Keep the run, and choose its classes in another way."""
        if decision == self.setup.decision:
            return self
        setup = replace(self.setup, decision=decision, goal=None)
        return replace(self, setup=setup, origin=self.origin.without_threshold())

    def deciding(self, settings: DecisionSettings) -> Self:
        """Apply the positive class and then the threshold, where each is given."""
        decision, classes = self.setup.decision, self.dataset.targets[0].levels
        if (named := settings.named_among(classes)) is not None:
            decision = replace(decision, named=named)
        if settings.threshold is not None:
            decision = decision.with_threshold(settings.threshold)
        return self.with_decision(decision)

    def with_network(self, network: Network, loss: LossName | None = None) -> Self:
        """Carry on from these weights, with the optimiser and the path begun again."""
        loss = loss or self.setup.loss
        encoded = self.encoded.for_network(self.setup.structure, self.setup.loss, network, loss)
        network = monotone.projected(network, encoded.directions, self.network)
        setup = replace(self.setup, encoded=encoded, structure=network, loss=loss)
        comparable = encoded is self.encoded and setup.loss == self.setup.loss
        weights = network.weights[network.free]
        after = self.run if comparable and self.run.epoch else None
        run = begin(setup.objective, weights, setup.requested.seed, setup.validation, after)
        origin, held, old = self.origin, self.origin.held_out, self.network
        if network.layers != old.layers:  # a stamp covers only the weights
            held = replace(held, answers=None, forecast=None, unplaced=None)
        if not comparable:
            origin = replace(self.closed().origin, epoch=0)
            noise = _in_units(held.noise, self.encoded, encoded)
            held = replace(held, noise=noise, noise_shapes=())
        same_links = network.layers == old.layers and np.array_equal(network.mask, old.mask)
        moved = same_links and not np.array_equal(network.weights, old.weights)
        origin = replace(origin, held_out=held, by_hand=origin.by_hand or moved)
        after_edit = type(self)(setup, run, origin=origin)
        return after_edit if loss == self.setup.loss else after_edit.changed_from(self)

    def with_unit_rates(self, units: tuple[int, ...], factor: float) -> Self:
        structure = editing.with_rate(self.setup.structure, units, factor)
        return replace(self, setup=replace(self.setup, structure=structure))

    def with_dataset(self, dataset: Dataset) -> Self:
        """Put the same hidden layers on other columns or another split.

        The weights start again, since the old ones may have seen what are now test rows.
        """
        if dataset.settings.validation_trains:
            dataset = dataset.changed(validation_trains=False)
        network, loss = self.network, self.setup.loss
        requested = self.setup.requested
        if self.dataset.settings.before_equation and not dataset.settings.before_equation:
            requested = requested.changed(decay=None)
            if not network.topology.hidden:  # that shape was the equation's, and not the user's
                return self.of(dataset, None, requested, self.setup.chosen_optimizer)
        output = network.layers[-1].activation
        allowed = LOSSES[loss].outputs_for(dataset.task, output_count(dataset))
        if dataset.task != self.dataset.task or ACTIVATIONS[output] not in allowed:
            loss, output = Architecture().loss_for(dataset), Architecture().output_for(dataset)
        labels, outputs = input_labels(dataset.encoders), output_count(dataset)
        ends = (input_labels(self.encoded.inputs), network.topology.outputs)
        if (labels, outputs) == ends:
            network = editing.with_activation(network, -1, output)
        else:
            network = with_new_ends(network, len(labels), outputs, output)
            network = without_redundant_levels(network, dataset)
        encoded = Encoded.of(dataset, network, loss)
        network = monotone.projected(network, encoded.directions)
        setup = replace(
            self.setup, encoded=encoded, structure=network, loss=loss, estimated_decay=None
        )
        goal = setup.goal if encoded.outputs == self.encoded.outputs else None
        setup = replace(setup, requested=requested, decision=self.decision_for(encoded), goal=goal)
        return type(self)(setup, setup.fresh_run(0), origin=self._origin_of_shape())

    def decision_for(self, new: Encoded) -> Decision:
        """Keep a chosen threshold, unless the classes or their balancing have changed."""
        old, own = self.encoded, self.setup.decision
        if new.outputs != old.outputs:
            return new.usual_decision
        same = new.dataset.settings.balance_classes == old.dataset.settings.balance_classes
        if same and own.cut != old.usual_decision.cut:
            return own
        return replace(new.usual_decision, named=own.named)


def _in_units(noise: tuple[float, ...], old: Encoded, new: Encoded) -> tuple[float, ...]:
    if not (isinstance(old.outputs, NumberOutputs) and isinstance(new.outputs, NumberOutputs)):
        return ()
    scales = zip(noise, old.outputs.targets, new.outputs.targets, strict=False)
    return tuple(sd * was.scale / now.scale for sd, was, now in scales)


def _check_evidence(objective: NetworkObjective) -> None:
    if not objective.loss.likelihood:
        raise StudioError(
            f"An automatic weight decay needs a likelihood, which the {objective.loss.title} does "
            "not have. Give the decay as a number, or choose another loss."
        )
    if why := limits.HESSIAN.refusal(objective.size, "This network"):
        raise StudioError(f"An automatic weight decay needs second derivatives. {why}")


def _reestimated(setup: TrainingSetup, run: Run) -> tuple[TrainingSetup, Run]:
    """Estimate the decay again, after each round of epochs and at each minimum."""
    at_rest = run.stop in ("converged", "stalled")
    if not at_rest and (run.stop or run.epoch % epochs_per_round(setup.optimizer)):
        return setup, run
    decay = reestimated_decay(setup.objective, run.point.weights)
    settled = _SETTLED_IF_CONVEX if setup.objective.convex else _SETTLED
    if abs(math.log(decay / setup.decay)) < settled:
        return setup, run
    return setup.with_estimated_decay(decay), replace(run, stop=None, restored=False, flat_epochs=0)
