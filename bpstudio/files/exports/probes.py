"""Made-up rows across the training ranges, on which an export is checked against the studio."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.encoders.cycles import cycles_among
from bpstudio.data.encoders.encoding import CategoryInput, NumberInput
from bpstudio.data.encoders.outputs import ClassOutputs
from bpstudio.data.encoders.scaling import logged, unlogged
from bpstudio.errors import StudioError
from bpstudio.formulas.program import Program
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import cell_of, estimate, typical
from bpstudio.wording import figure, quoted

_ROWS = 300  # of each kind
TOLERANCES = {"double": 1e-9, "float": 1e-4, "fixed": 5e-3}  # as shares of an answer's range


@dataclass(frozen=True, eq=False)
class Probes:
    """Raw rows with the studio's answers. The first is typical, and the second all missing."""

    model: Model
    rows: Floats
    answers: Floats
    ranges: Floats  # of each answer

    @classmethod
    def of(cls, model: Model, seed: int = 0) -> Self:
        """Draw the rows. If some have guided an export, another seed gives those that check it."""
        rows = _rows(model, np.random.default_rng(seed))
        answers = _answers(model, rows)
        usable = np.isfinite(answers.sum(axis=1))
        if isinstance(model.outputs, ClassOutputs):
            return cls(model, rows, answers, np.ones(answers.shape[1]))
        for index, (low, high) in enumerate(model.target_ranges):
            # On a log scale, rows that never occur can give answers of any size.
            if model.outputs.targets[index].log_shift is not None:
                usable &= answers[:, index] <= 3 * high - 2 * low
        usable[:2] = True
        rows, answers = rows[usable], answers[usable]
        with np.errstate(all="ignore"):
            ranges = np.ptp(model.target_ranges or answers.T, axis=1)
        return cls(model, rows, answers, np.where(ranges > 0, ranges, np.abs(answers[0]) + 1e-300))

    def share(self, found: Floats) -> float:
        """Return the largest difference from the studio, as a share of an answer's range."""
        with np.errstate(all="ignore"):
            shares = np.abs(found - self.answers) / self.ranges
        return float(np.nan_to_num(shares, nan=np.inf).max())

    def verdict(self, found: Floats, how: str, precision: str = "double") -> str:
        """Say how far these answers are from the studio's. `how` says what really gave them."""
        share = self.share(found)
        with np.errstate(all="ignore"):
            errors = np.abs(found - self.answers).max(axis=0)
        worst = int(np.argmax(errors / self.ranges))
        what = f"{figure(errors[worst], 2)} in a probability"
        if not self.model.classes:
            name = quoted(self.model.targets[worst])
            what = (
                f"{figure(errors[worst], 2)} in {name}, or {figure(100 * share, 2)}% of its range"
            )
        return (
            f"{how} on {len(self.rows):,} made-up rows across the training ranges. The answers "
            f"differ from the studio's by at most {what}."
            + " That is more than usual: check that it will do."
            * (share > TOLERANCES[precision])
        )

    def refuse_lossy(
        self, rows: Floats, answers: Floats, precision: str, found: Floats | None = None
    ) -> None:
        """Refuse if rounding, as in these rows and answers, passes the tolerance.

        `found` has an export's own answers for the rounded rows, if they are known.
        """
        if self.share(answers) > TOLERANCES[precision] and not self.model.classes:
            with np.errstate(all="ignore"):
                shares = np.abs(answers - self.answers).max(axis=0) / self.ranges
            raise _too_coarse(self.model.targets[int(shares.argmax())], precision)
        if (
            self.share(_answers(self.model, rows) if found is None else found)
            <= TOLERANCES[precision]
        ):
            return
        if found is not None:  # a value that a float holds still meets a rounded mean
            rows = rows + np.spacing(rows.astype(np.float32)) / 2
        encoders = self.model.input_encoders

        def loss(index: int) -> float:
            mixed = np.where(np.arange(len(encoders)) == index, rows, self.rows)
            is_number = isinstance(encoders[index], NumberInput)
            return self.share(_answers(self.model, mixed)) if is_number else -1

        worst = encoders[max(range(len(encoders)), key=loss)]
        raise _too_coarse(worst.name, precision, bool(worst.date))

    def refuse_lossy_floats(self, program: Program | None = None) -> None:
        """Refuse if floats cannot hold the columns, or cannot follow this program's steps."""
        with np.errstate(all="ignore"):
            rows, answers = (
                each.astype(np.float32).astype(float) for each in (self.rows, self.answers)
            )
        found = program.answer(rows, np.float32) if program else None
        self.refuse_lossy(rows, answers, "float", found)

    def cells(self) -> list[dict[str, float | str | None]]:
        """Return the rows as cells, with dates as days so that no precision is lost."""
        encoders = self.model.input_encoders
        return [
            {
                c.name: None if math.isnan(n) else n if c.type == "number" else cell_of(c, n)
                for c, n in zip(encoders, row, strict=True)
            }
            for row in self.rows.tolist()
        ]


def _too_coarse(name: str, precision: str, is_date: bool = False) -> StudioError:
    other = "" if is_date else ", or subtract a round number from that column and train again"
    return StudioError(
        f"{precision.capitalize()} precision cannot hold {quoted(name)} finely enough: its values "
        "are too large beside their differences. Export in double precision "
        f"(--precision double){other}."
    )


def _answers(model: Model, rows: Floats) -> Floats:
    categories = [isinstance(encoder, CategoryInput) for encoder in model.input_encoders]
    plain = replace(model, bars=None, familiar=None)
    return estimate(plain, np.where(np.isnan(rows) & categories, -1, rows)).answers


def _rows(model: Model, rng: np.random.Generator) -> Floats:
    """Draw rows evenly, at the corners, and like the training rows, with a few cells missing."""
    columns = []
    hourly = {cycle.column for cycle in cycles_among(model.inputs) if cycle.period == "hour"}
    width = model.network.topology.inputs
    like = (
        model.familiar.drawn(_ROWS, width, rng)
        if model.familiar
        else np.full((_ROWS, width), np.nan)
    )
    for encoder in model.input_encoders:
        if isinstance(encoder, CategoryInput):
            values = rng.integers(len(encoder.levels), size=3 * _ROWS).astype(float)
        else:
            lowest = (
                encoder.fill
                if encoder.has_no_logarithm(np.array(encoder.minimum))
                else encoder.minimum
            )
            low, high = logged(np.array([lowest, encoder.maximum]), encoder.log_shift)
            shares = np.concatenate([rng.random(2 * _ROWS), rng.choice([0, 1, 0.5], _ROWS)])
            spread = low + shares * (high - low)
            if units := model.units_of.get(encoder.name):
                drawn = encoder.center + (encoder.scale or 0) * like[:, units.start]
                spread[:_ROWS] = np.where(np.isnan(drawn), spread[:_ROWS], drawn)
            values = unlogged(spread.clip(low, high), encoder.log_shift)
            values = values.clip(encoder.minimum, encoder.maximum)
            are_days = encoder.minimum % 1 == encoder.maximum % 1 == 0 and high - low > 2
            if encoder.date and are_days and encoder.name not in hourly:
                values = values.round()
        values[rng.random(len(values)) < 0.02] = np.nan
        columns.append([typical(encoder), np.nan, *values])
    return np.array(columns).T
