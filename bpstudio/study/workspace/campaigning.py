"""The open work as a campaign: what a plan is asked, and adding runs and results to its table."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from bpstudio.data.appending import with_runs
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.mending import Cells, with_cells
from bpstudio.data.schema import Schema
from bpstudio.data.table import Column, Table, loose_name
from bpstudio.errors import StudioError
from bpstudio.study.planning.brief import Brief
from bpstudio.study.planning.campaign import Campaign
from bpstudio.study.planning.draft import CAMPAIGN, Draft, FactorTexts, between_commas
from bpstudio.study.planning.planner import Plan
from bpstudio.study.workspace.mending import with_cells_written, with_mended_table
from bpstudio.study.workspace.workspace import Workspace

_LEAST_RESULTS = 4  # before the table becomes the open data


class Asked(NamedTuple):
    """All that a plan depends on. A proposal holds for as long as this stays equal."""

    draft: Draft
    table: Table | None
    settings: DataSettings
    candidates: Table | None
    inputs: tuple[str, ...]  # of the table

    @classmethod
    def of(cls, state: Workspace) -> Self:
        own, dataset = state.planning, state.experiment.dataset
        if own.apart:
            return cls(own.draft, own.runs, own.settings, own.candidates, own.settings.input)
        table, inputs = dataset.schema.source, tuple(c.name for c in dataset.raw_inputs)
        targets = [column.name for column in dataset.schema.raw_of(dataset.targets)]
        settings = dataset.settings.changed(target=targets, validation_trains=False)
        return cls(own.draft, table, settings, own.candidates, inputs)

    @property
    def usual_aim(self) -> str:
        return self.settings.target[0] if self.settings.target else "result"

    @property
    def columns(self) -> list[Column]:
        """The factors' columns. With no table and no candidates, there are none."""
        if not (source := self.candidates or self.table):
            return []
        aimed = [name for name, _, _ in self.draft.aim_texts(self.usual_aim)]
        answers = set(map(loose_name, [*aimed, *self.settings.target, *self.settings.ignore]))
        answers -= {loose_name(name) for name, *texts in self.draft.factors if any(texts)}
        columns = source.columns if self.candidates else map(source.column, self.inputs)
        return [column for column in columns if loose_name(column.name) not in answers]

    @property
    def factors(self) -> list[FactorTexts]:
        """A line for each factor, with what was typed for it."""
        if not (self.table or self.candidates):
            return list(self.draft.factors)
        typed = {loose_name(each[0]): each[1:] for each in self.draft.factors}
        return [(c.name, *typed.get(loose_name(c.name), ("", "", "", ""))) for c in self.columns]

    def campaign(self) -> Campaign:
        factors, settings = list(filter(any, self.factors)), self.settings
        if not factors:
            raise StudioError("Name each factor, and give its range or its levels.")
        if not self.table:
            settings = settings.changed(target=between_commas(self.draft.others))
        brief = self.draft.brief(factors, self.usual_aim)
        if self.candidates:  # some of its columns may be no factors
            brief = brief.changed(factors={n: brief.factors[n] for n, *t in factors if any(t)})
        return Campaign.of(brief, self.table, settings, self.candidates)


def new_campaign() -> Workspace:
    blank = Workspace.of_example("xor")
    return with_planning(replace(blank, example=None, own_table=True), apart=True)


def with_planning(state: Workspace, **changes: Any) -> Workspace:
    return replace(state, planning=replace(state.planning, **changes))


def with_draft(state: Workspace, **changes: object) -> Workspace:
    return with_planning(state, draft=state.planning.draft.changed(**changes))


def with_plan_added(state: Workspace, plan: Plan) -> Workspace:
    """Append a plan's runs to the campaign's table, with their results empty."""
    asked = Asked.of(state)
    state = _with_aim_to_explore(state, asked.campaign().brief)
    table = with_runs(asked.table, [run.inputs for run in plan.runs], plan.answers)
    if state.planning.apart:
        settings = DataSettings(
            target=plan.answers, input=tuple(plan.runs[0].inputs), task="regression"
        )
        return with_planning(state, runs=replace(table, name=CAMPAIGN), settings=settings)
    if name := state.experiment.dataset.settings.test_file:
        raise StudioError(f"The last rows are those of {name}. Remove that test file first.")
    # The aim is written down, which marks the work as a campaign.
    return with_draft(with_mended_table(state, table), aims=asked.draft.aim_texts(asked.usual_aim))


def _with_aim_to_explore(state: Workspace, brief: Brief) -> Workspace:
    """Give Explore and the report the plan's aims and rules, unless they have their own."""
    # A model does not know a plan's formulas, so it could not follow what names them.
    if brief.formulas or state.guest or state.question.has_aim:
        return state
    first, *others = brief.aims
    aim = {"aim": first.kind, "target": first.name, "value": first.value}
    return replace(state, question=state.question.changed(**aim, against=others, rules=brief.rules))


def with_results(state: Workspace, cells: Cells) -> Workspace:
    """Write cells of the campaign's table, which becomes the open data once it can be learned."""
    own = state.planning
    if not own.runs:
        return with_cells_written(state, cells)
    table = with_cells(Schema.of(own.runs, own.settings), cells)
    counts = [np.sum(~table.column(name).missing) for name in own.settings.target]
    if min(counts, default=0) >= _LEAST_RESULTS:
        with suppress(StudioError):  # such as a result that has not varied yet
            opened = Workspace.of_table(table, own.settings)
            planning = replace(own, apart=False, runs=None, settings=DataSettings())
            return replace(opened, planning=planning, question=state.question, own_table=True)
    return with_planning(state, runs=table)
