"""A table with its roles, its task and its split decided."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bpstudio import limits
from bpstudio.arrays import Ints
from bpstudio.data.bounds import Bounds, bound_notes, target_bounds
from bpstudio.data.checks import checked_columns
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.encoders.basis import Term
from bpstudio.data.encoders.basis_families import Family, terms_of
from bpstudio.data.encoders.cycles import Cycle, cycles_among, date_notes, helpful_cycles, sines_of
from bpstudio.data.encoders.encoding import (
    CategoryInput,
    Input,
    NumberInput,
    input_labels,
    with_terms,
)
from bpstudio.data.encoders.scaling import log_shift_for, logged_name
from bpstudio.data.fingerprints import fingerprints
from bpstudio.data.levels import recode
from bpstudio.data.promises import check_promises, input_directions, with_promises
from bpstudio.data.roles import Task
from bpstudio.data.schema import Schema
from bpstudio.data.split import PARTS, Split
from bpstudio.data.split_plan import SplitPlan
from bpstudio.data.splitting import is_too_small, is_truth_table, split_rows
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.wording import counted, listed


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table made ready for training: its inputs and targets, its split and its encoders."""

    schema: Schema
    inputs: tuple[Column, ...]
    targets: tuple[Column, ...]  # one category, or numbers
    split: Split
    plan: SplitPlan
    encoders: tuple[Input, ...]  # one for each input column, then for each cycle and each term
    families: tuple[Family, ...]
    terms: tuple[Term, ...]
    row_notes: tuple[str, ...]  # on the rows left out, and on the split
    known: Ints | None = None  # each row's set when the network that goes on here last met it
    bounds: Mapping[str, Bounds] = field(default_factory=dict)  # of each target of numbers
    carried_sources: tuple[NumberInput, ...] = ()  # the `formula_sources` of that network

    @classmethod
    def of(cls, table: Table, settings: DataSettings, known: Ints | None = None) -> Self:
        schema = Schema.of(table, settings)
        inputs, targets = checked_columns(schema)
        split, plan, dealt = split_rows(schema, schema.raw_of(inputs), targets, known)
        rules = dict.fromkeys(schema.logged, settings.log_shift)
        encoders = tuple(
            NumberInput.fit(column, split.train, settings.scale_inputs, rules.get(column.name))
            if column.type == "number"
            else CategoryInput.fit(column, split.train)
            for column in inputs
        )
        check_promises(schema, inputs, targets[0])
        encoders = with_promises(encoders, schema, encoders)
        families = tuple(Family.parse(text).named_as_in(schema.table) for text in settings.basis)
        terms = terms_of(families, _varying_numbers(encoders))
        sines = sines_of(helpful_cycles(encoders, inputs, targets, split.train), encoders)
        width = len(input_labels(encoders)) + len(sines) + len(terms)
        limits.ENCODED_CELLS.check(sum(map(len, split)) * width, "The encoded table")
        every = with_terms(encoders, terms, inputs, split.train, settings.scale_inputs, sines)
        input_directions(every)  # refuses a basis function that would break a promise
        bounds = target_bounds(schema, inputs, targets, split.train)
        return cls(
            schema, inputs, targets, split, plan, every, families, terms, dealt, known, bounds
        )

    @classmethod
    def afresh(cls, table: Table, settings: DataSettings) -> Self:
        """Make the dataset for a new network, which lacks what the last model added."""
        settings = settings.changed(validation_trains=False)
        if settings.before_equation:
            with suppress(StudioError):  # the terms stay if the user has built on them
                return cls.of(table, settings.without_equation())
        return cls.of(table, settings.changed(before_equation=None))

    def without_equation(self) -> Self:
        settings = self.settings
        return self.afresh(self.schema.source, settings) if settings.before_equation else self

    def changed(self, **settings: object) -> Self:
        """Return the same rows under other settings, with the encoders fitted again."""
        return self.of(self.schema.source, self.settings.changed(**settings), self.known)

    @property
    def own_encoders(self) -> tuple[Input, ...]:
        """The encoders that the settings ask for, without those that Auto Fit added."""
        return self.encoders[: len(self.inputs) + len(self.cycles) + len(self.terms)]

    @cached_property
    def raw_inputs(self) -> tuple[Column, ...]:
        """The columns that a prediction asks for: the inputs, with formulas' columns for them."""
        places = {encoder.name: place for place, encoder in enumerate(self.carried_sources)}
        return tuple(sorted(self.schema.raw_of(self.inputs), key=lambda c: places.get(c.name, -1)))

    @cached_property
    def formula_sources(self) -> tuple[NumberInput, ...]:
        """The ranges of the columns that the network reads only through formulas."""
        further = (column for column in self.raw_inputs if column not in self.inputs)
        fitted = [NumberInput.fit(column, self.split.train, True) for column in further]
        return self.carried_sources or with_promises(fitted, self.schema, self.encoders)

    @property
    def row_columns(self) -> tuple[Column, ...]:
        """The columns by which a model knows a row again."""
        return (*self.raw_inputs, *self.targets)

    @cached_property
    def fingerprints(self) -> Ints:
        """The fingerprint of each row's inputs and targets."""
        return fingerprints(self.row_columns)

    @property
    def used_names(self) -> tuple[str, ...]:
        return tuple(sorted(column.name for column in self.row_columns))

    @property
    def set_names(self) -> NDArray[np.str_]:
        """Each row's set, or "" if it is left out."""
        return np.array([*PARTS, ""])[self.split.sets(self.table.rows)]

    @property
    def dealt_sets(self) -> Ints:
        """Each row's set, as it was before any model trained on the held-out rows too."""
        lacks_a_set = self.known is not None and not all(map(len, self.split))
        if self.settings.validation_trains or lacks_a_set:
            return self.of(
                self.schema.source, self.settings.changed(validation_trains=False)
            ).dealt_sets
        return self.split.sets(self.table.rows)

    @cached_property
    def basis_columns(self) -> tuple[str, ...]:
        """The columns that a basis function can be made from."""
        return _varying_numbers(self.encoders)

    @cached_property
    def is_truth_table(self) -> bool:
        """Whether the training rows are all the cases that there can be."""
        return is_truth_table(self.raw_inputs, self.targets, self.split.train)

    @cached_property
    def training_cases(self) -> int:
        """The number of training rows, without their copies, which are no further evidence."""
        train = self.split.train
        return self.plan.count(train) if self.plan.noun == "case" else len(train)

    @cached_property
    def is_small(self) -> bool:
        """Whether the table is too small to have test rows, so that folds take their place."""
        few = not len(self.split.test) and is_too_small(self.plan, self.used)
        return few and not self.is_truth_table

    @cached_property
    def cycles(self) -> tuple[Cycle, ...]:
        """The cycles of the date inputs, whose encoders follow the columns' own."""
        return cycles_among(self.encoders)

    @cached_property
    def used(self) -> Ints:
        """The rows of all three sets."""
        return np.concatenate(list(self.split))

    def _log_notes(self) -> Iterator[str]:
        for encoder, column in zip(self.encoders, self.inputs, strict=False):
            if isinstance(encoder, NumberInput) and encoder.log_shift is not None:
                yield f"The network reads {logged_name(encoder.name, encoder.log_shift)}."
                if low := int(encoder.has_no_logarithm(column.numbers[self.used]).sum()):
                    yield (
                        f'"{encoder.name}": {counted(low, "held-out value")} too low for its log '
                        "scale, treated as missing."
                    )
        for column in self.targets:
            if (shift := self.target_shift(column)) is not None:
                yield (
                    f"The network learns {logged_name(column.name, shift)}. The loss and any "
                    "coefficients are on that scale; predictions and RMSE are in its own units."
                )
                if low := int((column.numbers[self.used] + shift <= 0).sum()):
                    yield (
                        f'"{column.name}": {counted(low, "held-out value")} too low for its log '
                        "scale. The loss takes the least training value instead."
                    )

    def target_shift(self, column: Column) -> float | None:
        if column.name not in self.schema.logged:
            return None
        rule = self.settings.log_shift
        return log_shift_for(
            column.numbers[self.split.train if rule == "auto" else self.used], rule
        )

    @property
    def table(self) -> Table:
        return self.schema.table

    @property
    def settings(self) -> DataSettings:
        return self.schema.settings

    @property
    def task(self) -> Task:
        return self.schema.task

    @cached_property
    def notes(self) -> tuple[str, ...]:
        notes, used = [*self.schema.notes, *self.row_notes, *self._log_notes()], self.used
        notes += [*bound_notes(self.bounds, self.schema), *date_notes(self.encoders, self.inputs)]
        if gaps := sum(int(c.missing[used].sum()) for c in self.inputs if c.missing.any()):
            notes.append(f"Filled {counted(gaps, 'missing cell')} with the training rows' average.")
        for encoder, column in zip(self.encoders, self.inputs, strict=False):
            if isinstance(encoder, CategoryInput) and self.known is not None:
                train = self.split.train
                codes = np.unique(column.codes[train][recode(column, encoder.levels)[train] < 0])
                if new := [column.levels[index] for index in codes if index >= 0]:
                    notes.append(
                        f'"{encoder.name}": the network has no input for {listed(new)}, which is '
                        "treated as missing. Reset, and train afresh, to give it one."
                    )
        for family in self.families:
            if unusable := [name for name in family.columns if name not in self.basis_columns]:
                notes.append(
                    f'The basis "{family.kind}" leaves out {listed(unusable)}: '
                    "it takes only inputs that are numbers and that vary."
                )
            elif not family.count(self.basis_columns):
                notes.append(f'The basis "{family.kind}" adds nothing: too few number inputs.')
        return tuple(notes)


def _varying_numbers(encoders: Sequence[Input]) -> tuple[str, ...]:
    return tuple(c.name for c in encoders if isinstance(c, NumberInput) and not c.constant)
