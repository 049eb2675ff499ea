"""The document at the root of a project. What several parts share is stored once."""

from typing import Literal, Self, TypeVar

from pydantic import Field

from bpstudio.data.examples import EXAMPLES
from bpstudio.files.project.archive import Archive
from bpstudio.files.project.experiments import Count, ExperimentRecord, Named
from bpstudio.files.project.tables import DatasetRecord, TableRecord
from bpstudio.settings import Settings
from bpstudio.study.evaluation.scores import score
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.race.problems import PROBLEMS
from bpstudio.study.race.race import RaceSettings, RaceSetup
from bpstudio.study.reshaping import METHODS
from bpstudio.study.reshaping.method import Stage, StepState
from bpstudio.study.reshaping.session import Session
from bpstudio.study.workspace.workspace import ExampleChoice, KeptRun, Workspace

T = TypeVar("T")

FORMAT_VERSION = 1


class _StageRecord(Settings):
    experiment: Count
    parent: Count | None
    change: str
    changes: tuple[float | None, float | None, float | None]  # predicted, measured, retrained


class _KeptRecord(Settings):
    name: str
    experiment: Count
    example: ExampleChoice | None


class WorkspaceRecord(Settings):
    format: Literal["bpstudio-project"]
    format_version: int
    tables: list[TableRecord]
    datasets: list[DatasetRecord]
    experiments: list[ExperimentRecord] = Field(min_length=1)  # the first is the open one
    example: ExampleChoice | None
    race: RaceSettings
    entrants: list[Named]
    method: Named
    timeline: list[_StageRecord]
    stage: Count | None
    kept: tuple[_KeptRecord, ...] = ()

    @classmethod
    def saved(cls, state: Workspace, archive: Archive) -> Self:
        stages = _numbered(*(state.session.stages if state.session else ()))
        experiments = _numbered(
            state.experiment,
            *(run.experiment for run in state.kept),
            *(stage.work.experiment for stage in stages),
        )
        datasets = _numbered(*(experiment.dataset for experiment in experiments))
        tables = _numbered(*(dataset.schema.source for dataset in datasets))
        timeline = [
            _StageRecord(
                experiment=experiments[stage.work.experiment],
                parent=stages[stage.parent] if stage.parent else None,
                change=stage.change,
                changes=(stage.predicted, stage.measured, stage.retrained),
            )
            for stage in stages
        ]
        return cls(
            format="bpstudio-project",
            format_version=FORMAT_VERSION,
            tables=[TableRecord.saved(t, archive, f"data/{i}.csv") for t, i in tables.items()],
            datasets=[DatasetRecord.saved(d, archive, tables[d.schema.source]) for d in datasets],
            experiments=[
                ExperimentRecord.saved(e, archive, datasets[e.dataset]) for e in experiments
            ],
            example=state.example,
            race=state.race_setup.settings,
            entrants=[Named.saved(each.name, each) for each in state.race_setup.optimizers],
            method=Named.saved(state.method.name, state.method),
            timeline=timeline,
            kept=tuple(
                _KeptRecord(
                    name=run.name, experiment=experiments[run.experiment], example=run.example
                )
                for run in state.kept
            ),
            stage=stages[state.session.stage] if state.session and state.session.stage else None,
        )

    def workspace(self, archive: Archive) -> Workspace:
        examples = filter(None, (self.example, *(run.example for run in self.kept)))
        if self.race.problem not in PROBLEMS or any(e.key not in EXAMPLES for e in examples):
            raise ValueError("it names a problem or an example that does not exist")
        tables = [record.table(archive) for record in self.tables]
        datasets = [record.dataset(archive, tables[record.table]) for record in self.datasets]
        experiments: list[Experiment] = []
        for record in self.experiments:
            earlier = experiments[-1].encoded if experiments else None
            experiments.append(record.experiment(archive, datasets[record.dataset], earlier))
        method = METHODS[self.method.name].model_validate(self.method.settings)
        stages = self._stages(experiments)
        session = None
        if stages:
            stage = stages[-1 if self.stage is None else self.stage]
            session = Session(method, stage.work, stages, stage)
        return Workspace(
            experiment=experiments[0],
            example=self.example,
            race_setup=RaceSetup(self.race, tuple(each.optimizer() for each in self.entrants)),
            method=method,
            session=session,
            kept=tuple(KeptRun(k.name, experiments[k.experiment], k.example) for k in self.kept),
        )

    def _stages(self, experiments: list[Experiment]) -> tuple[Stage, ...]:
        """They belong to no method, so whichever is chosen starts afresh from them."""
        stages: list[Stage] = []
        for record in self.timeline:
            experiment = experiments[record.experiment]
            parts = experiment.encoded
            train, validation = (
                score(experiment, rows) for rows in (parts.train, parts.validation)
            )
            assert train is not None
            parent = None if record.parent is None else stages[record.parent]
            work = StepState(experiment, settled=True)
            stages.append(
                Stage(work, train, validation, "", record.change, parent, *record.changes)
            )
        return tuple(stages)


def _numbered(*things: T) -> dict[T, int]:
    return {thing: index for index, thing in enumerate(dict.fromkeys(things))}
