"""Each input's share in an answer: Shapley values against the average training row."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bpstudio.arrays import Floats, Mask
from bpstudio.data.table import Column, Table
from bpstudio.progress import check_cancelled
from bpstudio.settings import Settings, setting
from bpstudio.study.evaluation.report import Report
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import as_columns, as_rows, named, quantities, quantity_names

MOST_EXACT = 12  # columns
_ORDERS, _ROWS_IN_ALL = 64, 8192  # pairs of opposite orders; fewer where the columns are many

Shares = Callable[[Floats], Floats]  # from each coalition's value to each player's share


class ExplainSettings(Settings):
    """Which answer is explained, and the seed."""

    answer: str | None = setting(
        None,
        "Explain",
        "A target, or p_<class>. Unless given: the first target, the positive of two classes, or "
        "the class that each row is given.",
    )
    seed: int = setting(0, "Seed", "For the sampling of orders.", ge=0)


@dataclass(frozen=True)
class Explanation:
    """Each input's contribution to one answer. They add up to prediction − baseline."""

    of: str
    baseline: float
    prediction: float
    contributions: dict[str, float]
    exact: bool


def explain(
    model: Model, columns: Sequence[Column], settings: ExplainSettings
) -> Iterator[Explanation]:
    """Explain each row's answer. A missing cell counts as average, unless a formula reads it."""
    encoders, names = model.input_encoders, quantity_names(model)
    chosen = None if settings.answer is None else names.index(named(settings.answer, names))
    needed = np.array([encoder.name in model.needed_columns for encoder in encoders])
    needed &= [encoder.type == "number" or not encoder.constant for encoder in encoders]
    # A category's average is that of a missing level.
    average = np.array(
        [(c.minimum if c.constant else c.fill) if c.type == "number" else np.nan for c in encoders]
    )
    matrix = as_rows(model, columns)
    in_formulas = np.array([encoder.name in model.read_by_formulas for encoder in encoders])

    @lru_cache(maxsize=8)
    def game(players: tuple[int, ...]) -> tuple[Mask, Shares]:
        """Mark the inputs that each coalition takes from the row, and give the sharing rule."""
        count = len(players)
        coalitions, shares = (
            _every_coalition(count) if count <= MOST_EXACT else _along_orders(count, settings.seed)
        )
        present = np.zeros((len(coalitions), len(encoders)), bool)
        present[:, players] = coalitions
        return present, shares

    for number, row in enumerate(matrix):
        check_cancelled(number / len(matrix))
        differs = np.where(np.isnan(row), in_formulas, row != average)
        players = np.flatnonzero(differs & needed)
        exact, (own, shares) = len(players) <= MOST_EXACT, game(tuple(players.tolist()))
        with np.errstate(all="ignore"):
            mixed = model.encode(as_columns(model, np.where(own, row, average)))
        values = model.answers(mixed)
        index = chosen if chosen is not None else _default_answer(model, values[-1])
        contributions = np.zeros(len(encoders))
        explained = quantities(model, values)[names[index]]
        contributions[players] = shares(explained)
        by_name = {c.name: float(x) for c, x in zip(encoders, contributions, strict=True)}
        yield Explanation(names[index], float(explained[0]), float(explained[-1]), by_name, exact)


def explanation_report(model: Model, table: Table, settings: ExplainSettings) -> Report:
    """Return what `explain --json` prints."""
    found, notes = model.predict(table), []
    rows = [vars(each).copy() for each in explain(model, model.input_columns(table), settings)]
    if not all(row["exact"] for row in rows):
        notes.append(f"With over {MOST_EXACT} columns, the shares are sampled. They still add up.")
    for row, unfamiliar in zip(rows, found.details["unfamiliar"].tolist(), strict=True):
        del row["exact"]
        row["unfamiliar"] = bool(unfamiliar)
    return {"rows": rows, "notes": [*found.notes, *notes]}


def _default_answer(model: Model, answers: Floats) -> int:
    if not model.classes:
        return 0
    return model.decision.positive if len(answers) == 2 else int(model.decision.classes(answers))


@lru_cache(maxsize=4)
def _every_coalition(count: int) -> tuple[Mask, Shares]:
    """List every coalition, empty to full. One of size s weighs s! (n − s − 1)! / n!."""
    coalitions: Mask = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    weights = np.array([*(1 / (count * math.comb(count - 1, s)) for s in range(count)), 0])
    sizes = coalitions.sum(axis=1, keepdims=True)
    signed = np.where(coalitions, weights[sizes - 1], -weights[sizes])
    return coalitions, lambda values: (values - values[0]) @ signed


@lru_cache(maxsize=4)
def _along_orders(count: int, seed: int) -> tuple[Mask, Shares]:
    """Sample coalitions as players join one by one, in random orders and their reverses."""
    pairs = min(max(_ROWS_IN_ALL // (2 * count), 1), _ORDERS)
    places = np.random.default_rng(seed).permuted(np.tile(np.arange(count), (pairs, 1)), axis=1)
    places = np.vstack([places, count - 1 - places])

    def shares(values: Floats) -> Floats:
        gains = np.diff(values.reshape(len(places), -1), axis=1)
        means: Floats = np.take_along_axis(gains, places, axis=1).mean(axis=0)
        return means

    return (places[:, None] < np.arange(count + 1)[:, None]).reshape(-1, count), shares
