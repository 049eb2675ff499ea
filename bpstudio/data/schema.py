"""What each column of a table is, and is used for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.computed import Formula, as_numbers, name_of, raw_names, reached, with_formulas
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.detection.column_doubts import column_doubts
from bpstudio.data.detection.group_columns import group_column
from bpstudio.data.detection.leaking_flags import leaking_flags
from bpstudio.data.detection.ordered_classes import amount_doubts
from bpstudio.data.doubts import Precaution, Remedy, ranked
from bpstudio.data.filtering import Filtered, filter_of
from bpstudio.data.reading.identifiers import ROW_NUMBER
from bpstudio.data.reading.retyping import UsableType, retype
from bpstudio.data.roles import Role, Task, guess_target, guess_task, is_usable, never_varies
from bpstudio.data.special_cells import SpecialCells
from bpstudio.data.table import Column, Table
from bpstudio.data.times import as_days
from bpstudio.errors import StudioError
from bpstudio.wording import listed, quoted


@dataclass(frozen=True, eq=False)
class Schema:
    """Each column's type and role. It exists even for a table that cannot yet be trained on."""

    source: Table  # as it was read
    settings: DataSettings
    table: Table  # with the types that the settings ask for, and then the formula columns
    roles: tuple[Role, ...]
    task: Task
    logged: tuple[str, ...]  # the columns on a log scale
    special: SpecialCells
    ruled_table: Table  # for filters: numbers stay numbers, even those that are categories
    group: Column | None = None  # it names a specimen or the like, whose rows stay together
    leaks: tuple[str, ...] = ()  # columns that are left out because they make up the target
    formulas: tuple[Formula, ...] = ()
    filters: tuple[Filtered, ...] = ()

    @classmethod
    def of(cls, source: Table, settings: DataSettings) -> Self:
        made = [name for name in map(name_of, settings.column) if not source.find(name)]
        blanks = (Column.of_numbers(name, np.empty(0)) for name in made)
        outline = replace(source, columns=(*source.columns, *blanks))

        def named(names: tuple[str, ...]) -> list[str]:
            return [outline.column(name).name for name in names]

        targets, ignored, wanted = (
            named(names) for names in (settings.target, settings.ignore, settings.input)
        )
        if clash := set(targets) & set(ignored):
            raise StudioError(f"{listed(sorted(clash))} cannot be both a target and ignored.")
        if settings.weight:
            if (weight := outline.column(settings.weight).name) in targets:
                raise StudioError(f'"{weight}" cannot be both a target and the row weights.')
            ignored.append(weight)
        if clash := set(named(settings.categorical)) & set(named(settings.numeric)):
            raise StudioError(f"{listed(sorted(clash))} cannot be both categories and numbers.")
        raw = {
            key: tuple(name for name in named(getattr(settings, key)) if name not in made)
            for key in ("categorical", "numeric")
        }
        special, read = SpecialCells.read(source, settings.model_copy(update=raw))
        types: dict[str, UsableType] = {
            c.name: "category" for c in read if c.type == "text" and c.name in targets + wanted
        }
        types |= dict.fromkeys(named(settings.categorical), "category")
        types |= dict.fromkeys(named(settings.numeric), "number")
        columns = [retype(c, types[c.name]) if c.name in types else c for c in read]
        dates = set(wanted).difference(targets, ignored)
        columns = [as_days(c) if c.type == "date" and c.name in dates else c for c in columns]
        table = replace(source, columns=tuple(columns))
        guess = guess_target(table, ignored + wanted) if made or not targets else None
        targets = targets or ([guess.name] if guess else [])
        table, formulas = with_formulas(table, settings.column)
        appended = table.columns[len(columns) :]
        for column in appended:
            if (is_class := types.get(name := column.name) == "category") and name not in targets:
                raise StudioError(f'"{name}" is a formula, so as an input it must stay a number.')
            columns.append(retype(column, "category") if is_class else column)
        table = replace(table, columns=tuple(columns))

        def role(column: Column) -> Role:
            if column.name in targets:
                return "target"
            used = column.name not in ignored and (is_usable(column) or column.name in wanted)
            return "input" if used else "ignored"

        chosen = [column for column in columns if column.name in targets]
        task = settings.task or (guess_task(chosen) if chosen else "regression")
        logged = tuple(named(settings.log))
        for name in logged:
            numeric = table.column(name).type == "number" and not table.column(name).date
            if not numeric or (name in targets and task != "regression"):
                raise StudioError(
                    f'"{name}" is not used as numbers, so it cannot have a log scale. '
                    "Take the log scale off, or treat it as numbers."
                )
        numbers = {c.name: c for c in (*read, *appended) if c.type == "number"}
        ruled = replace(table, columns=tuple(numbers.get(c.name, c) for c in columns))
        roles, filters = tuple(map(role, columns)), (filter_of(ruled, t) for t in settings.where)
        schema = cls(source, settings, table, roles, task, logged, special, ruled)
        schema = replace(schema, formulas=formulas, filters=tuple(filters))
        schema = schema._without_false_inputs({*wanted, *named(settings.categorical)})
        return schema._without_target_in_inputs(guess, wanted) if formulas else schema

    def _without_target_in_inputs(self, measured: Column | None, chosen: list[str]) -> Self:
        """Refuse an input that reads a target, and leave out the result that a target restates."""
        targets = set(self.target_names)
        reads = {c.name: reached(self.formulas, [c.name]) for c in self.with_role("input")}
        for name, own in reads.items():
            if given := sorted(own & targets):
                raise StudioError(
                    f"The formula column {quoted(name)} reads the target {listed(given)}, so it "
                    "cannot be an input. Ignore it, remove it, or make it the target."
                )
        restated = set[str]()
        for target in targets.intersection(formula.name for formula in self.formulas):
            own = raw_names(self.formulas, [target])
            restated |= own if len(own) == 1 else own.intersection([measured and measured.name])
        leaks = [name for name, own in reads.items() if own & restated and name not in chosen]
        return self._ignoring(set(leaks), leaks=(*self.leaks, *leaks))

    def _ignoring(self, names: set[str], **changes: Any) -> Self:
        """Ignore these inputs, unless that would leave none."""
        if names.issuperset(column.name for column in self.with_role("input")):
            return self
        pairs = zip(self.table.columns, self.roles, strict=True)
        roles = tuple("ignored" if r == "input" and c.name in names else r for c, r in pairs)
        return replace(self, roles=roles, **changes)

    @property
    def raw_columns(self) -> tuple[Column, ...]:
        """The columns that are no formulas."""
        return self.table.columns[: len(self.table.columns) - len(self.formulas)]

    def table_before(self, place: int | None) -> Table:
        """Return the columns that a formula at this place may read."""
        return replace(self.table, columns=self.table.columns[:place])

    def raw_of(self, columns: Sequence[Column]) -> tuple[Column, ...]:
        """Return those of these columns that are no formulas, then others that the rest read."""
        if not self.formulas:
            return tuple(columns)
        names = [column.name for column in columns]
        raw = raw_names(self.formulas, names)
        further = (c for c in self.table.columns if c.name in raw and c.name not in names)
        return (*(column for column in columns if column.name in raw), *map(as_numbers, further))

    def _without_false_inputs(self, chosen: set[str]) -> Self:
        """Leave out the column to split by and any leaking flags, unless the user chose them."""
        settings, inputs, targets = self.settings, self.with_role("input"), self.with_role("target")
        group, leaks = None, []
        if settings.split == "auto" and not settings.split_by:
            weight = settings.weight and self.table.column(settings.weight)
            others = [c for c in self.raw_columns if c not in targets and c is not weight]
            group = group_column(others, self.raw_of(inputs))
        if len(targets) == 1 and targets[0].type != "date":
            rows = np.arange(settings.test_start or self.table.rows)
            flags = leaking_flags(inputs, targets[0], rows)
            leaks = [column.name for column in flags if column.name not in chosen]
        by = self.table.find(settings.split_by) if settings.split_by else group
        false = {*leaks, *([by.name] if by and by.name not in chosen else [])}
        return self._ignoring(false, group=group, leaks=tuple(leaks))

    def with_role(self, role: Role) -> tuple[Column, ...]:
        return tuple(c for c, r in zip(self.table.columns, self.roles, strict=True) if r == role)

    @property
    def target_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.with_role("target"))

    @property
    def row_weights(self) -> Floats | None:
        """Each row's weight, or None if no column is named for them."""
        if not self.settings.weight:
            return None
        column = self.table.column(self.settings.weight)
        weights = (column if column.type == "number" else retype(column, "number")).numbers
        if len(negative := (weights < 0).nonzero()[0]):
            raise StudioError(
                f'"{column.name}" has {weights[negative[0]]:g} on '
                f"{column.source.place(int(negative[0]))}, and a row's weight cannot be negative. "
                "Correct it, or choose another column of weights."
            )
        return weights

    @property
    def guesses(self) -> tuple[str, ...]:
        """The sentences that say which target and task were guessed."""
        names = listed(self.target_names)
        guessed = [] if self.settings.target or not names else [f"{names} is taken as the target."]
        if names and not self.settings.task:
            guessed.append(f"The task is taken to be {self.task}.")
        return tuple(guessed)

    @cached_property
    def _task_doubts(self) -> tuple[str, ...]:
        targets = self.with_role("target")
        if self.settings.task or self.task == "regression" or targets[0].type != "number":
            return ()
        return tuple(amount_doubts(targets[0], self.with_role("input")))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        inputs, targets = self.with_role("input"), self.with_role("target")
        counters = tuple(
            column.name
            for column in self.with_role("ignored")
            if column.unfit == ROW_NUMBER and column.name not in self.settings.ignore
        )
        left_out = [
            f'"{column.name}" is left out: it looks like {column.unfit}.'
            for column in self.with_role("ignored")
            if column.unfit and column.name not in counters
        ]
        if counters:
            text = f"{listed(counters)} is left out: it looks like a row number."
            text = text if len(counters) == 1 else f"Left out {listed(counters)} as row numbers."
            left_out.append(Precaution(text, Remedy("Use Anyway", {"input": counters})))
        if self.leaks:
            they = "it gives" if len(self.leaks) == 1 else "they give"
            text = f"Left out {listed(self.leaks)}: {they} the target away."
            left_out.append(Precaution(text, Remedy("Use Anyway", {"input": self.leaks})))
        constant = [column.name for column in self.with_role("input") if never_varies(column)]
        if constant:
            verb = (
                "is constant, so it tells" if len(constant) == 1 else "are constant, so they tell"
            )
            left_out.append(f"{listed(constant)} {verb} the network nothing.")
        pairs = zip(self.table.columns, self.roles, strict=True)
        own = (str(n) if role == "ignored" else n for c, role in pairs for n in c.notes)
        special = self.special.notes({c.name for c in (*inputs, *targets)}, self.settings)
        asked = column_doubts(inputs, targets, self.settings)
        return ranked(
            (*self._task_doubts, *own, *self.table.file_notes, *left_out, *special, *asked)
        )
