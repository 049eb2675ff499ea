"""The next runs of a campaign, each with its prediction and the reason for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.computed import raw_names
from bpstudio.data.detection.habits import Habit
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import names_in, verdicts
from bpstudio.study.evaluation.report import Report
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.planning.brief import Factor
from bpstudio.study.planning.campaign import Campaign
from bpstudio.study.planning.choices import Choices
from bpstudio.study.planning.improving import MOST_RESULTS, Outlook
from bpstudio.study.planning.spreading import spread_out
from bpstudio.study.prediction.rows import Cell, cell_of
from bpstudio.wording import counted, listed

_POOL, _LEAST_RESULTS, _RESULTS_A_FACTOR = 3000, 3, 4
_NOT_WORTH_IT = 0.01  # of the results' spread: the expected gain of a batch
_ALL_NOISE = 0.7  # of the results' variance
_NO_EFFECT = "No factor shows an effect above the noise yet. Widen the ranges, or do more runs."
_WAIT = "Wait for the results of the runs under way: these runs would add little to them."
_EXHAUSTED = "More runs are unlikely to pay: these should gain under 1% of the results' spread."


class PlannedRun(NamedTuple):
    """One run to do."""

    inputs: dict[str, Cell]
    predicted: dict[str, tuple[float, float, float]]  # the value, and the 95% interval's ends
    why: str
    candidate: int | None  # its row among the candidates, from 1


@dataclass(frozen=True, eq=False)
class Plan:
    """A batch of runs, in the random order in which to do them."""

    runs: tuple[PlannedRun, ...]
    answers: tuple[str, ...]  # the columns in which the results go
    kept: tuple[Habit, ...]
    exhausted: bool  # whether more runs are unlikely to pay
    notes: tuple[str, ...]

    def report(self) -> Report:
        """Return what `plan --json` prints."""
        keys, runs = ("value", "lower", "upper"), [run._asdict() for run in self.runs]
        for r in runs:
            r["predicted"] = {n: dict(zip(keys, v, strict=True)) for n, v in r["predicted"].items()}
        return {"runs": runs, "notes": list(self.notes)}


def plan(campaign: Campaign) -> Plan:
    with one_blas_thread():
        return _plan(campaign, Choices.of(campaign))


def _plan(campaign: Campaign, choices: Choices) -> Plan:
    # Each batch draws afresh, so that it does not choose among the last one's leftovers.
    rng = np.random.default_rng([campaign.brief.seed, len(campaign.rows)])
    listing, outlook, exhausted = campaign.candidates, None, False
    pool = choices.drawn(_POOL, rng) if listing is None else listing
    places = _untried(pool, campaign.rows)
    places = places if listing is None else rng.permutation(places[choices.holds(pool[places])])
    if not len(places):
        what = "run" if listing is None else "candidate"
        raise StudioError(
            f"No {what} is left that meets the rules and has not been tried. Add candidates, widen "
            "the limits, or stop here."
        )
    pool, count = pool[places], min(campaign.brief.runs, len(places))
    notes = [*_notes(campaign, choices, count), *campaign.notes]
    if reason := _why_not_learn(campaign, choices):
        is_category = np.array([factor.type == "category" for factor in campaign.factors])
        chosen = spread_out(pool[:_POOL], campaign.rows[-_POOL:], is_category, count)
        notes.insert(0, reason)
    else:
        outlook = Outlook.of(campaign, choices, pool, rng)
        for reach in (0.2, 0.05) if listing is None else ():
            leads = np.vstack([pool[outlook.promising(pool, 20, rng)], _best_rows(campaign)])
            pool = np.vstack([pool, choices.near(leads, _POOL // 3, reach, rng)])
            pool = pool[_untried(pool, campaign.rows)]
        chosen, gain = outlook.batch(pool, count, rng)
        enough = campaign.done.sum() >= max(_RESULTS_A_FACTOR * len(campaign.factors), 12)
        aimed = [outlook.beliefs[name] for name in _aimed(campaign)]
        if aimed and all(belief.prior.noise > _ALL_NOISE for belief in aimed):
            notes.insert(0, _NO_EFFECT)
        elif exhausted := bool(enough and gain < _NOT_WORTH_IT):
            notes.insert(0, _EXHAUSTED if campaign.done.all() else _WAIT)
    rows = pool[chosen := rng.permutation(chosen).tolist()]
    inputs = outlook.inputs(rows) if outlook else rows
    predicted = {n: b.intervals(inputs) for n, b in outlook.beliefs.items()} if outlook else {}
    reasons = _reasons(outlook, rows, pool) if outlook else ["It helps to fill the space."] * count
    runs = []
    for i, row in enumerate(rows):
        values = zip(campaign.factors, row, strict=True)
        cells = {f.name: cell_of(f, float(f"{v:.14g}") + 0.0) for f, v in values}
        ends = {
            n: (float(v[i]), float(lo[i]), float(hi[i])) for n, (v, lo, hi) in predicted.items()
        }
        candidate = None if listing is None else int(places[chosen[i]]) + 1
        runs.append(PlannedRun(cells, ends, reasons[i], candidate))
    return Plan(tuple(runs), tuple(campaign.results), choices.kept, exhausted, tuple(notes))


def best_so_far(campaign: Campaign) -> tuple[Floats, Floats]:
    """Return the first aim's value in each run, and the best up to it that met the rules."""
    aim, count = campaign.brief.aims[0], len(campaign.rows)
    values = campaign.values(campaign.rows, campaign.results)
    own = np.where(campaign.done, values[aim.name], np.nan)
    merit = np.nan_to_num(aim.merit(own), nan=-np.inf)
    merit[~(choices := Choices.of(campaign)).admits(campaign.rows)] = -np.inf
    for rule in choices.on_answers:
        merit[~verdicts(rule, values)[0]] = -np.inf
    records = np.maximum.accumulate(merit)
    holders = np.maximum.accumulate(np.where(merit == records, np.arange(count), 0))
    return own, np.where(np.isfinite(records), own[holders], np.nan)


def _best_rows(campaign: Campaign) -> Floats:
    values = campaign.values(campaign.rows, campaign.results)
    whole = ~np.isnan(campaign.rows).any(axis=1)
    best = [np.argsort(-aim.merit(values[aim.name][whole]))[:3] for aim in campaign.brief.aims]
    return np.asarray(campaign.rows[whole][np.concatenate(best)])


def _untried(pool: Floats, tried: Floats) -> Ints:
    """Return the first place of each row of the pool that is complete, and not among the tried."""
    both = np.vstack([tried, pool])
    sizes = np.abs(np.nan_to_num(both)).max(axis=0)
    keys = np.round(both / np.where(sizes > 0, sizes, 1), 11) + 0.0
    first = np.sort(np.unique(keys, axis=0, return_index=True)[1]) - len(tried)
    return np.intersect1d(first, np.flatnonzero(~np.isnan(pool).any(axis=1)))


def _aimed(campaign: Campaign, *more: str) -> list[str]:
    """Name the answers that the aims, and these other names, depend on."""
    named = [*(aim.name for aim in campaign.brief.aims), *more]
    return sorted(raw_names(campaign.formulas, named) & campaign.results.keys())


def _why_not_learn(campaign: Campaign, choices: Choices) -> str:
    """Say why the runs fill the space, or return "" if they can follow a model."""
    aimed = _aimed(campaign)
    needed = _aimed(campaign, *(name for rule in choices.on_answers for name in names_in(rule)))
    known = {name: (v := campaign.results[name])[~np.isnan(v)] for name in needed}
    if not campaign.done.any():
        return "There are no results yet, so these runs fill the space."
    if not campaign.brief.aims:
        raise StudioError("Give an aim: maximize, minimize or match.")
    if few := [name for name in needed if len(known[name]) < _LEAST_RESULTS]:
        return f"{listed(few)} has too few results to learn from, so these runs fill the space."
    if aimed and not any(np.ptp(known[name]) for name in aimed):
        return f"{listed(aimed)} is the same in every run, so these runs try new places."
    return ""


def _notes(campaign: Campaign, choices: Choices, count: int) -> Iterator[str]:
    if count < campaign.brief.runs:
        yield f"Only {counted(count, 'run')} could be found that the table does not have yet."
    if choices.kept:
        kept = "; ".join(habit.text for habit in choices.kept)
        yield f"As in every row of the table: {kept}. Lift a column's rules with --lift."
    said = {n for n, f in campaign.brief.factors.items() if f.changed(step=None) != Factor()}
    unsaid = [f.name for f in campaign.factors if f.name not in said]
    if unsaid and campaign.candidates is None:
        yield (
            f"The runs keep within the table's own values of {listed(unsaid)}. "
            "Allow others with --bound or --levels."
        )
    done = int(campaign.done.sum())
    if waiting := len(campaign.rows) - done:
        yield f"The plan allows for {counted(waiting, 'run')} under way, with no result yet."
    if done > MOST_RESULTS:
        yield f"Of {done:,} results, {MOST_RESULTS} were used: the extremes and a sample."


def _reasons(outlook: Outlook, rows: Floats, pool: Floats) -> list[str]:
    aims, inputs = outlook.campaign.brief.aims, outlook.inputs(rows)
    means, others = outlook.means(rows), outlook.inputs(pool[:_POOL])
    unknown = np.zeros(len(rows), bool)
    for belief in outlook.beliefs.values():
        unknown |= belief.at(inputs)[1] > np.median(belief.at(others)[1])
    for aim in aims:
        bar = np.nanmax(aim.merit(outlook.means(outlook.tried)[aim.name]))
        unknown &= aim.merit(means[aim.name]) < bar
    usual = "It is a promising trade-off." if len(aims) > 1 else "It may beat the best so far."
    reasons = ["Little is known here." if each else usual for each in unknown]
    for aim in aims:
        best = np.nan_to_num(aim.merit(means[aim.name]), nan=-np.inf).argmax()
        reasons[best] = f"It is the likely best{f' for {aim.name}' * (len(aims) > 1)}."
    return reasons
