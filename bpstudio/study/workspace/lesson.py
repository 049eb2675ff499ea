"""A lesson: a few steps, each of which sets up the real studio."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.examples import EXAMPLES
from bpstudio.data.reading import table_from_columns
from bpstudio.errors import StudioError
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.options import optimizer_from, pick, refuse_unknown
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.race.problems import PROBLEMS, RaceSettings
from bpstudio.study.race.race import RaceSetup, racer
from bpstudio.study.reshaping import METHODS
from bpstudio.study.slides import SLIDES
from bpstudio.study.slides.slide import Slide
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.workspace.activities.compare import Comparing
from bpstudio.study.workspace.question import Question
from bpstudio.study.workspace.workspace import ExampleChoice, Workspace
from bpstudio.wording import listed

Options = dict[str, Any]

_SET_UP = ("data", "network", "training", "race", "reshaping", "backprop", "slide")


@dataclass(frozen=True)
class Step:
    """What to say, what to set up, and which part of the window to show."""

    title: str
    text: str
    do: str  # what to try
    look: str  # what to look for
    tab: str
    show: dict[str, str]  # a list's id, and its entry's
    fill: str  # the id of a view that is to fill the tab
    views: tuple[str, ...]  # those that it speaks of, the main one first; perhaps "settings" too
    trained: bool
    raw_weights: bool | None  # None leaves the switch as it is
    data: Options | None
    network: Options | None
    training: Options | None
    race: Options | None
    reshaping: Options | None
    backprop: Options | None
    slide: Options | None
    by_hand: bool = False  # whether the class sets the weights, and nothing is trained
    picture: str = ""  # a PNG file in base64
    question: Question | None = None
    captured: Workspace | None = None  # the studio as it stood, in place of a set-up
    raced: int = 0  # the steps that its race had taken, and
    compared: int = 0  # the splits that its comparison had

    @property
    def sets_up(self) -> bool:
        return bool(self.trained or self.captured) or any(
            getattr(self, part) is not None for part in _SET_UP
        )

    def restored(self) -> Workspace:
        """Return the captured workspace, with the results that a project does not keep."""
        state = self.captured
        assert state
        if self.raced:
            state = replace(state, raced=state.race.advance(self.raced))
        for _ in range(self.compared):
            if Comparing().finished(state := Comparing().advance(state)):
                break
        return state

    def switched(self, state: Workspace) -> Workspace:
        """Return the workspace with its weights shown as this step asks."""
        if self.raw_weights is None or self.raw_weights == state.raw_weights:
            return state
        return replace(state, raw_weights=self.raw_weights)


@dataclass(frozen=True)
class Lesson:
    """Steps in order, each of which can make its own workspace."""

    title: str
    summary: str
    step: tuple[Step, ...]
    check_ids: bool = True  # whether it is refused if a `show` or a `fill` matches nothing

    def workspace(self, index: int, train: bool = True) -> Workspace:
        """Set up a step. A part that it leaves out comes from the latest step that gave it."""
        steps = self.step[index::-1]
        data, network, training, race, reshaping, backprop, slide = (
            dict(next((given for s in steps if (given := getattr(s, part)) is not None), {}))
            for part in _SET_UP
        )
        part = "slide"
        try:
            shown = _slide(slide)
            if (latest := next((s for s in steps if s.sets_up), steps[0])).captured:
                state = latest.restored() if train else latest.captured
                return steps[0].switched(replace(state, slide=shown))
            part = "data"
            dataset, example = _dataset(data)
            part = "network"
            refuse_unknown(network, Architecture)
            usual = {"hidden": example.example.hidden} if example else {}
            architecture = pick(Architecture, {**usual, **network})
            part = "training"
            refuse_unknown(training, TrainingSettings, *OPTIMIZERS.values(), also=("optimizer",))
            if not isinstance(training.get("optimizer", ""), str):
                raise StudioError('optimizer must be a name, as in optimizer = "adam".')
            settings, optimizer = pick(TrainingSettings, training), optimizer_from(training)
            state = Workspace(Experiment.of(dataset, architecture, settings, optimizer), example)
            part = "race"
            state = state.with_race_setup(_race_setup(race))
            part = "reshaping"
            kind = METHODS[one_of(METHODS, reshaping.pop("method", "obd"), "method")]
            refuse_unknown(reshaping, kind)
            state = replace(state, method=kind.of(**reshaping))
            part = "backprop"
            refuse_unknown(backprop, WalkSettings)
            state = replace(state, walk=WalkSettings.of(**backprop), slide=shown)
        except StudioError as error:
            raise StudioError(f"step {index + 1}, {part}: {error}") from None
        for step in reversed(steps):
            state = step.switched(state)
        if train and self.step[index].trained:
            state = state.with_experiment(train_to_end(state.experiment))
        return state


def one_of(known: Collection[str], name: object, what: str) -> str:
    if not isinstance(name, str) or name not in known:
        remedy = f"Choose {listed(list(known), 30)}." if known else "Leave it out."
        raise StudioError(f'There is no {what} "{name}". {remedy}')
    return name


def _dataset(data: Options) -> tuple[Dataset, ExampleChoice | None]:
    refuse_unknown(data, DataSettings, also=("example", "size", "noise", "columns"))
    if {"test_file", "test_start"} & set(data):
        raise StudioError("A lesson cannot name another file. Give its rows under columns.")
    if "columns" in data:
        table = table_from_columns("Lesson data", data["columns"])
        return Dataset.of(table, pick(DataSettings, data)), None
    key = one_of(EXAMPLES, data.get("example", "moons"), "example")
    choice = ExampleChoice.of(key=key, size=data.get("size"), noise=data.get("noise"))
    usual = choice.example.settings.model_dump(exclude_unset=True)
    return choice.dataset(pick(DataSettings, {**usual, **data})), choice


def _slide(slide: Options) -> Slide:
    kind = SLIDES[one_of(SLIDES, slide.pop("name", "" if slide else "bayes"), "slide")]
    refuse_unknown(slide, kind)
    return kind.of(**slide)


def _race_setup(race: Options) -> RaceSetup:
    entrants = race.pop("entrants", None)
    refuse_unknown(race, RaceSettings)
    settings = RaceSettings.of(**race)
    one_of(PROBLEMS, settings.problem, "problem")
    if entrants is None:
        return RaceSetup(settings)
    if not (isinstance(entrants, list) and all(isinstance(each, dict) for each in entrants)):
        raise StudioError('entrants must be a list, as in [{optimizer = "gd", rate = 0.1}, …].')
    optimizers = []
    for entrant in map(dict, entrants):
        name = one_of(OPTIMIZERS, entrant.pop("optimizer", None), "optimiser")
        refuse_unknown(entrant, OPTIMIZERS[name])
        optimizers.append(racer(name, **entrant))
    return RaceSetup(settings, tuple(optimizers))
