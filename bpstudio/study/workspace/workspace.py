"""All that a person has open, as one immutable value. Undo swaps one for another."""

# ruff: noqa: RUF009  `on_use` gives a `field`
from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.network import Network
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.examples import EXAMPLES
from bpstudio.data.examples.example import Example
from bpstudio.data.reading import read_table
from bpstudio.data.table import Table
from bpstudio.settings import Settings, setting
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.data_edits import ready_to_learn, with_data
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.raw_weights import raw_network, training_units, units_name
from bpstudio.study.planning.draft import CAMPAIGN, Planning
from bpstudio.study.prediction.predictor import Predictor
from bpstudio.study.workspace.late_defaults import on_use

if TYPE_CHECKING:
    from bpstudio.study.compare.curves import Curves
    from bpstudio.study.compare.models import CompareSettings
    from bpstudio.study.explore.question import Question
    from bpstudio.study.model.model import Model
    from bpstudio.study.race.race import Race, RaceSetup
    from bpstudio.study.reshaping.method import Method
    from bpstudio.study.reshaping.session import Session
    from bpstudio.study.slides.slide import Slide
    from bpstudio.study.walkthrough.settings import WalkSettings


class ExampleChoice(Settings):
    """A bundled or generated data set, with its size, noise and seed."""

    key: str
    size: int | None = setting(None, "Size", "How much data to generate.", ge=1)
    noise: float | None = setting(None, "Noise", "How far rows are moved from the ideal.", ge=0)
    seed: int = 0

    @property
    def example(self) -> Example:
        return EXAMPLES[self.key]

    def table(self) -> Table:
        return self.example.make(self.size, self.noise, self.seed)

    def dataset(self, settings: DataSettings) -> Dataset:
        return Dataset.of(self.table(), settings)

    @lru_cache(maxsize=1)  # noqa: B019  it keeps one small value
    def true_curve(self) -> Floats | None:
        """Return x and y without the noise, for a generated curve that has some."""
        example = self.example
        if not (example.noise if self.noise is None else self.noise):
            return None
        columns = example.make(300, 0.0, self.seed).columns
        if [column.type for column in columns] != ["number", "number"]:
            return None
        points = np.array([column.numbers for column in columns])
        return points[:, np.argsort(points[0])]


@dataclass(frozen=True, eq=False)
class KeptRun:
    """An experiment set aside under a name, for comparison."""

    name: str
    experiment: Experiment
    example: ExampleChoice | None


class LoadedModel(NamedTuple):
    """A model from a file, which has no data here."""

    name: str
    model: Model


@lru_cache(maxsize=1)
def _model_of(experiment: Experiment) -> Model:
    from bpstudio.study.model.model import Model

    return Model.of(experiment)


@dataclass(frozen=True, eq=False)
class Workspace:
    """The open experiment, and each tab's settings and results."""

    experiment: Experiment
    example: ExampleChoice | None = None  # None for the user's own data
    race_setup: RaceSetup = on_use("race.race", "RaceSetup")
    raced: Race | None = None  # None until the race has begun
    method: Method = on_use("reshaping.pruning.obd", "BrainDamage")
    session: Session | None = None  # of pruning or growing
    kept: tuple[KeptRun, ...] = ()
    compare_settings: CompareSettings = on_use("compare.models", "CompareSettings")
    compared: Curves | None = None
    walk: WalkSettings = on_use("walkthrough.settings", "WalkSettings")
    slide: Slide = on_use("slides.probability", "Bayes")
    question: Question = on_use("explore.question", "Question")
    planning: Planning = field(default_factory=Planning)
    guest: LoadedModel | None = None  # explored in place of the open network
    raw_weights: bool = False  # whether weights are shown for raw inputs, and not for scaled ones
    own_table: bool = False  # whether it began with the user's table, and so is shown data first

    @property
    def name(self) -> str:
        """The name of the table that the work is about."""
        return CAMPAIGN if self.planning.apart else self.experiment.dataset.table.name

    @cached_property
    def race(self) -> Race:
        from bpstudio.study.race.race import Race

        return self.raced or Race.of(self.race_setup, self.experiment)

    @property
    def shown_network(self) -> Network:
        """The network, with its weights in the units that views show."""
        return raw_network(self.experiment) if self.raw_weights else self.experiment.network

    @property
    def shown_units(self) -> str:
        """The name of the units in which weights are shown."""
        return units_name(True) if self.raw_weights else training_units(self.experiment)

    @property
    def predictor(self) -> Predictor:
        """Give the explored model's inputs and outputs, without the wait for its error bars."""
        return self.guest.model if self.guest else self.experiment.predictor

    @property
    def explored(self) -> Model:
        """The model that Explore asks. The first call for an experiment may be slow."""
        return self.guest.model if self.guest else _model_of(self.experiment)

    @classmethod
    def of_example(cls, key: str) -> Self:
        choice = ExampleChoice(key=key)
        dataset = choice.dataset(choice.example.settings)
        return cls(Experiment.of(dataset, Architecture(hidden=choice.example.hidden)), choice)

    @classmethod
    def of_file(cls, path: Path) -> Self:

        return cls.of_table(read_table(path), DataSettings())

    @classmethod
    def of_table(cls, table: Table, settings: DataSettings) -> Self:
        return cls.of_experiment(Experiment.of(Dataset.of(table, settings)))

    @classmethod
    def of_experiment(cls, experiment: Experiment) -> Self:
        from bpstudio.study.race.problems import NETWORK
        from bpstudio.study.race.race import RaceSetup

        return cls(experiment, race_setup=RaceSetup().changed(problem=NETWORK))

    def with_experiment(self, experiment: Experiment) -> Self:
        """Swap the experiment, and drop a race or a timeline that belonged to the old one."""
        from bpstudio.study.race.problems import NETWORK

        state, before = replace(self, experiment=experiment), self.experiment
        if experiment.dataset is not before.dataset or experiment.setup.loss != before.setup.loss:
            state = replace(state, session=None)
        if experiment.setup is not before.setup and self.race_setup.settings.problem == NETWORK:
            state = state.with_race_setup(self.race_setup.changed(start=None))
        return state

    def with_race_setup(self, setup: RaceSetup) -> Self:
        from bpstudio.study.race.problems import FUNCTION, PROBLEMS

        if setup.settings.problem == FUNCTION:  # so that a slip is refused now
            PROBLEMS[FUNCTION].make(self.experiment, setup.settings)
        return replace(self, race_setup=setup, raced=None)

    def with_data(self, table: Table, settings: DataSettings) -> Self:
        return self.with_experiment(with_data(self.experiment, table, settings))

    def with_data_settings(self, settings: DataSettings) -> Self:
        return self.with_data(self.experiment.dataset.schema.source, settings)

    def ready_to_learn(self) -> Self:
        ready = ready_to_learn(self.experiment)
        return self if ready is self.experiment else self.with_experiment(ready)

    def with_example_redrawn(self, choice: ExampleChoice) -> Self:
        """Keep the network, and redraw the example at another size, noise or seed."""
        settings = self.experiment.dataset.settings.for_other_rows()
        return replace(self.with_data(choice.table(), settings), example=choice)
