"""A campaign as numbers: its factors, the runs done and under way, and the rows to choose among."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Self

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats, Mask
from bpstudio.data.computed import Formula, raw_names, slips_in, worked_out
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.detection.habits import Habit, habits
from bpstudio.data.encoders.encoding import CategoryInput, ColumnInput, NumberInput
from bpstudio.data.levels import level_places, place_of
from bpstudio.data.reading.retyping import retype
from bpstudio.data.roles import is_usable
from bpstudio.data.schema import Schema
from bpstudio.data.table import Column, Table, loose_name
from bpstudio.errors import StudioError
from bpstudio.study.planning.brief import Brief, Factor
from bpstudio.study.prediction.rows import named
from bpstudio.wording import listed, quoted, typed_number

_LARGEST = 1e100  # of a result, which leaves room to square it


@dataclass(frozen=True, eq=False)
class Campaign:
    """Rows have a number for each factor. A category's is its level's index, and NaN is missing."""

    brief: Brief  # with its names spelled as the table spells them
    factors: tuple[ColumnInput, ...]
    formulas: tuple[Formula, ...]
    rows: Floats  # of the table
    results: dict[str, Floats]  # for each answer; NaN in a run that is under way
    candidates: Floats | None
    habits: tuple[Habit, ...]  # of the table, lifted ones too
    notes: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(factor.name for factor in self.factors)

    @cached_property
    def done(self) -> Mask:
        """The runs that have some result."""
        known = (~np.isnan(values) for values in self.results.values())
        return reduce(np.logical_or, known, np.zeros(len(self.rows), bool))

    def values(self, rows: Floats, answers: Mapping[str, Floats]) -> dict[str, Floats]:
        """Give the values of all that an aim or a rule may name."""
        return worked_out(self.formulas, {**dict(zip(self.names, rows.T, strict=True)), **answers})

    @classmethod
    def of(
        cls, brief: Brief, table: Table | None, settings: DataSettings, candidates: Table | None
    ) -> Self:
        """Settle which columns are factors and which are answers, and read them."""
        limits.CANDIDATES.check(candidates.rows if candidates else 0, "The list of candidates")
        limits.FORMULAS.check(len(brief.formulas), "This plan")
        schema = _schema(brief, table, settings, candidates) if table else None
        answers = list(schema.with_role("target")) if schema else []
        own = list(schema.with_role("input")) if schema else []
        if candidates:
            offered = _offered(candidates, schema, brief, settings)
            own = [schema.table.column(each.name) for each in offered] if schema else []
            names = [each.name for each in own or offered]
        else:
            offered, names = [], [each.name for each in own] if schema else list(brief.factors)
        limits.FACTORS.check(len(names), "This plan")
        if not names:
            raise StudioError(
                "A plan needs a factor. Give a table of runs, or name each factor with its range "
                "or its levels."
            )
        said = {named(name, names): factor for name, factor in brief.factors.items()}
        given = [[*own[i : i + 1], *offered[i : i + 1]] for i in range(len(names))]
        factors = tuple(
            _encoder(name, columns, said.get(name, Factor()))
            for name, columns in zip(names, given, strict=True)
        )
        results = {column.name: _numbers(column) for column in answers}
        numbers = [factor.name for factor in factors if factor.type == "number"]
        if not schema:  # nothing is measured yet, so an aim may name a column that is to come
            taken = set(map(loose_name, [*names, *(Formula.of(t).name for t in brief.formulas)]))
            coming = [*(aim.name for aim in brief.aims), *settings.target]
            results = {name: np.empty(0) for name in coming if loose_name(name) not in taken}
        known, formulas = [*numbers, *results], []
        for text in brief.formulas:
            with slips_in("formula", text):
                formulas.append(formula := Formula.of(text, known, set(names) - set(numbers)))
            if formula.name in (*known, *names):
                raise StudioError(f"The name {quoted(formula.name)} is taken. Choose another.")
            known.append(formula.name)
        aims = tuple(aim.changed(name=named(aim.name, known)) for aim in brief.aims)
        lifted = tuple(named(name, names) for name in brief.lifted)
        rows = _rows(factors, own)
        if table:
            kept = ~np.isin(np.arange(table.rows) + 1, settings.leave_out)
            for each in Schema.of(table, settings).filters if settings.where else ():
                kept &= ~each.fails
            rows, results = rows[kept], {name: values[kept] for name, values in results.items()}
        plain = {f.name: rows[:, i] for i, f in enumerate(factors) if f.type == "number"}
        notes = list(map(str, schema.notes)) if schema else []
        if labels := candidates and [c.name for c in candidates.columns if c.type == "text"]:
            notes.append(f"The plan leaves out the candidates' labels, {listed(labels)} (--input).")
        return cls(
            brief.changed(aims=aims, factors=said, lifted=lifted),
            factors,
            tuple(formulas),
            rows,
            results,
            _rows(factors, offered) if candidates else None,
            () if candidates else habits(plain),
            tuple(notes),
        )


def _schema(brief: Brief, table: Table, settings: DataSettings, candidates: Table | None) -> Schema:
    """Give the columns their roles. An aim names an answer, unless that is set like a factor."""
    formulas = [Formula.of(text) for text in brief.formulas]
    aimed, made = [aim.name for aim in brief.aims], {formula.name for formula in formulas}
    direct = [table.column(name).name for name in aimed if name not in made]
    set_by_hand = set(map(loose_name, brief.factors))
    if candidates:  # a list of candidates may have the answers too, but cannot have only factors
        others = [name for name in direct if not candidates.find(name)]
        set_by_hand |= {loose_name(name) for name in direct if others and name not in others}
    targets = [*settings.target, *(n for n in direct if loose_name(n) not in set_by_hand)]
    wanted = [table.column(name).name for name in brief.factors]
    wanted += [c.name for c in table.columns if candidates and candidates.find(c.name)]
    wanted += [table.column(name).name for name in sorted(raw_names(formulas, made))]
    targets = list(dict.fromkeys(table.column(name).name for name in targets))
    # An answer with no result yet, or one that is not aimed at, is empty in the runs under way.
    if targets:
        waiting = np.all([table.column(name).missing for name in targets], axis=0)
        targets += [
            column.name
            for column in table.columns
            if column.name not in (*targets, *wanted, *settings.ignore, *settings.input)
            if column.type == "number" and waiting.any() and column.missing[waiting].all()
            if is_usable(column)
        ]
    inputs = (*settings.input, *(name for name in wanted if name not in targets))
    changes = {"column": (), "where": (), "split": "random", "task": "regression"}
    return Schema.of(table, settings.changed(target=tuple(targets), input=inputs, **changes))


def _offered(
    candidates: Table, schema: Schema | None, brief: Brief, settings: DataSettings
) -> list[Column]:
    """Return the candidates' columns that are factors."""
    answers = [c.name for c in schema.with_role("target")] if schema else list(settings.target)
    answers += [aim.name for aim in brief.aims if not schema]
    left_out = set(map(loose_name, [*answers, *settings.ignore]))
    columns = [c for c in candidates.columns if is_usable(c) and loose_name(c.name) not in left_out]
    if schema and (lacking := [c.name for c in columns if not schema.table.find(c.name)]):
        raise StudioError(
            f"The candidates have {listed(lacking)}, which the table lacks. Add it, or ignore it."
        )
    return columns


def _encoder(name: str, columns: Sequence[Column], said: Factor) -> ColumnInput:
    """Describe a factor from its columns, if it has any, and from what is said of it."""
    listed_values = [*said.levels, *([] if said.fixed is None else [str(said.fixed)])]
    if not (columns or listed_values) and None in (said.low, said.high):
        raise StudioError(f"Give both ends of the range of {quoted(name)}, or its levels.")
    if not columns or all(column.type == "number" for column in columns):
        with suppress(*([] if columns else [StudioError])):  # levels that are words
            values = [typed_number(text, quoted(name)) for text in listed_values]
            values += [end for end in (said.low, said.high) if end is not None]
            whole = Column.of_numbers(name, np.concatenate([*(c.numbers for c in columns), values]))
            encoder = NumberInput.fit(whole, np.arange(len(whole.numbers)), scaled=True)
            return encoder.changed(date=columns[0].date if columns else None)
    if (said.low, said.high, said.step) != (None, None, None):
        raise StudioError(f"{quoted(name)} is a category, so it has no range or step. Give levels.")
    held = [level for column in columns for level in retype(column, "category").levels]
    levels = tuple(_distinct(held + listed_values))
    return CategoryInput(name=name, levels=levels, fill=(1 / len(levels),) * len(levels))


def _distinct(levels: Sequence[str]) -> Iterator[str]:
    """Leave out each level that only spells an earlier one differently."""
    seen: list[str] = []
    for level in levels:
        if place_of(level, level_places(tuple(seen))) < 0:
            seen.append(level)
            yield level


def _numbers(column: Column) -> Floats:
    if column.missing.all():
        return np.full(len(column.missing), np.nan)
    if column.type != "number":
        raise StudioError(
            f"{quoted(column.name)} is no column of numbers, so a plan cannot improve it. Give "
            "each run a score, such as 1 for a pass and 0 for a failure."
        )
    if (largest := np.nanmax(np.abs(column.numbers))) > _LARGEST:
        raise StudioError(
            f"{quoted(column.name)} has {largest:g}, too large to plan with. Use a larger unit."
        )
    return column.numbers


def _rows(factors: Sequence[ColumnInput], columns: Sequence[Column]) -> Floats:
    if not columns:
        return np.empty((0, len(factors)))
    pairs = zip(factors, columns, strict=True)
    return np.column_stack([f.values_in(f.read(replace(c, name=f.name))) for f, c in pairs])
