"""The search itself: try the candidates, blend them, distil the blend, and pick the best."""

import math
import time
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.dataset import Dataset
from bpstudio.errors import StudioError
from bpstudio.study.autofit.blending import Blend
from bpstudio.study.autofit.candidates import CANDIDATES, REGRESSION, Candidate, Trained, train
from bpstudio.study.autofit.distilling import USUAL_SIZES, students
from bpstudio.study.autofit.finishing import finished, search_notes
from bpstudio.study.autofit.forecasting import Made, with_forecasts, with_latest_rows
from bpstudio.study.autofit.free_twins import with_promise_cost
from bpstudio.study.autofit.outcome import FitSettings, Fitted, Standing, Trial
from bpstudio.study.autofit.pool import Workers
from bpstudio.study.autofit.sample import Sample, without_validation
from bpstudio.study.autofit.sizing import blends, smallest_as_good
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.wording import counted

_NEARLY = 1.05  # times the best score
_ROWS_PICTURED = 400
_AS_GOOD = "the smallest network that is as good as the best"
_LATEST = "Learning from the latest rows too"
_FIRST_SEARCH = 0.6  # of the time, where a second one learns from the latest rows
_WEIGHTS_A_PREPARATION = 6000  # finishing a network of this size takes as long as preparing did


def auto_fit(
    dataset: Dataset,
    settings: FitSettings,
    report: Callable[[Standing], object],
    stopped: Callable[[], bool],
    effort: float = 1.0,
    pictured: bool = True,
) -> Fitted:
    """Search for the best network, and end early with the best so far once `stopped` says so.

    `effort` scales every count of training steps. Unless `pictured`, no report has `so_far`.
    """
    dataset = dataset.without_equation()
    began, merged = time.monotonic(), without_validation(dataset)
    whole, budget = with_latest_rows(merged), settings.budget or math.inf
    with one_blas_thread(), closing(Workers(settings.workers)) as workers:
        part = (0.0, _FIRST_SEARCH if whole else 1.0)
        begin = partial(_Search, settings, report, stopped, effort, pictured)
        search = begin(merged, began + part[1] * budget, part)
        blend, made = search.run(CANDIDATES, workers)
        latest_notes = []
        if whole:
            again = begin(whole, began + budget, (part[1], 1.0))
            chosen = {REGRESSION, *search.blended}
            final = [] if stopped() else again.run(chosen, workers)[1]
            if final and again.tried_all:
                made = with_forecasts(final, made)
            else:
                latest_notes.append("There was no time left to learn from the latest rows too.")
    allowed = [pair for pair in made if pair[0].weights <= (settings.max_weights or math.inf)]
    if not allowed:
        raise StudioError(
            f"No network of at most {counted(settings.max_weights or 0, 'weight')} was found. The "
            f"smallest has {min(t.weights for t, _ in made):,}. Allow more weights, or more time."
        )
    trials = [trial for trial, _ in allowed]
    lowest = min(trials, key=lambda trial: trial.score)
    best, fitted = allowed[
        trials.index(lowest) if settings.max_weights else smallest_as_good(trials)
    ]
    bar = max(lowest.score + lowest.spread, lowest.score * _NEARLY)
    near = [(t, e) for t, e in allowed if t.score <= bar and t.weights < best.weights]
    small, smallest = min(near, key=lambda pair: pair[0].weights, default=(None, None))
    reason = "the best within the limit" if settings.max_weights else _AS_GOOD
    explained = search_notes(dataset, blend, search.trials, made[0][0], best, reason)
    notes = [*leak_notes(merged), *explained, *latest_notes]
    if search.cut_short:
        notes.append("The search was cut short, so this is the best so far.")
    if small:
        notes.append(f"A network of {small.weights:,} weights is nearly as good.")
    search.trials += [trial for trial, _ in made[1:] if trial.kind == "distilled"]
    standing = search.announce(1.0, "Stopped" if search.cut_short else "Finished")
    beaten = [t for t, _ in made for o, _ in made if o.weights <= t.weights and o.score < t.score]
    by_size = sorted(((t, e) for t, e in made if t not in beaten), key=lambda m: -m[0].weights)
    return Fitted(fitted, made[0][1], smallest, tuple(by_size), standing, tuple(notes))


class _Search:
    """The trials so far, and the clock."""

    def __init__(
        self,
        settings: FitSettings,
        report: Callable[[Standing], object],
        stopped: Callable[[], bool],
        effort: float,
        pictured: bool,
        dataset: Dataset,
        deadline: float,
        part: tuple[float, float],  # the shares of all the work that are done before and after it
    ) -> None:
        began = time.monotonic()
        self._sample, self._settings = Sample.of(dataset, settings.seed), settings
        self._report, self._stopped, self._effort = report, stopped, effort
        self._pictured, self._deadline, self._part = pictured, deadline, part
        self._preparing = time.monotonic() - began
        self._found: dict[int, tuple[Trained, Trial]] = {}
        self._so_far: tuple[Floats, Floats] | None = None
        self.trials: list[Trial] = []
        self.blended: set[Candidate] = set()  # the parts of the blends, of any size
        self.cut_short = self.tried_all = False

    def run(self, candidates: Collection[Candidate], workers: Workers) -> tuple[Blend, list[Made]]:
        """Try these candidates and blend them. Of the networks made, the full blend comes first."""
        self.try_candidates(candidates, workers)
        settings, most = self._settings, self._settings.max_weights
        smaller = bool(most) or (settings.smaller and not self._out_of_time())
        self.announce(0.78, "Blending")
        found = blends(self._sample, self.trained, smaller, most)
        made = [_of_blend(blend, settings.seed, blend is found[0]) for blend in found]
        self.blended = {each.candidate for blend in found for each in blend.shares}
        shares = {trial.title: found[0].shares.get(t, 0.0) for t, trial in self._found.values()}
        self.trials = [replace(t, share=shares.get(t.title, 0.0)) for t in self.trials]
        self.trials += [t for (t, _), b in zip(made, found, strict=True) if len(b.shares) > 1]
        if smaller:
            teacher = min(found, key=lambda blend: blend.losses.mean())
            kept = made[smallest_as_good([trial for trial, _ in made])][0]
            made += self.students(teacher, made[found.index(teacher)][0], kept, workers)
        made = with_promise_cost(made, found[0], self.trained, workers, self._over, self._effort)
        return found[0], made

    @property
    def trained(self) -> list[Trained]:
        """The trained candidates, in the order in which they were started."""
        return [self._found[index][0] for index in sorted(self._found)]

    def announce(self, done: float, doing: str) -> Standing:
        ranked = sorted(self.trials, key=lambda t: (bool(t.failure), t.score, t.title))
        start, end = self._part
        if done < 1:
            done, doing = start + done * (end - start), _LATEST if start else doing
        standing = Standing(tuple(ranked), self._sample.measure, done, doing, self._so_far)
        self._report(standing)
        return standing

    def _out_of_time(self) -> bool:
        # Scoring the result is a pass over every row of the table, as preparing them was.
        weights = sum(trial.weights for _, trial in self._found.values())
        share = 1 - len(self._sample.rows) / len(self._sample.setup.encoded.train)
        finishing = self._preparing * (1 + share * weights / _WEIGHTS_A_PREPARATION)
        return time.monotonic() + finishing > self._deadline

    def _over(self) -> bool:
        late = self._stopped() or self._out_of_time()
        self.cut_short |= late and bool(self._found)
        return self.cut_short

    def try_candidates(self, candidates: Collection[Candidate], workers: Workers) -> None:
        sample = self._sample
        shapes = {
            c: sample.shape(way.width, c.hidden, c.activation, way.directions)
            for c in CANDIDATES
            if c in candidates and (way := sample.encodings.get(c.encoding))
        }
        chosen = [c for c, shape in shapes.items() if c.can_learn(shape, sample.rows)]
        seed = self._settings.seed * len(CANDIDATES)
        jobs = (sample.job(c, shapes[c], seed + i, self._effort) for i, c in enumerate(chosen))
        self.announce(0, "Trying families of network")
        for index, outcome in workers.results(train, jobs, self._over):
            title = sample.title_of(chosen[index])
            if isinstance(outcome, str):
                self.trials.append(Trial(title, 0, math.nan, math.nan, outcome))
            else:
                title += f", {outcome.best.setting}"
                self.trials.append(sample.trial(title, outcome.size, sample.losses(outcome.logits)))
                self._found[index] = outcome, self.trials[-1]
                self._so_far = _so_far(sample, self.trained) if self._pictured else None
            self.announce(0.75 * len(self.trials) / len(chosen), "Trying families of network")
        self.tried_all = len(self.trials) == len(chosen)
        if not self._found:
            raise StudioError(f"Every trial failed: {self.trials[0].failure}.")

    def students(self, blend: Blend, own: Trial, kept: Trial, workers: Workers) -> list[Made]:
        """Distil the best blend. `kept` is the smallest that is as good."""
        seed, most = self._settings.seed, self._settings.max_weights or math.inf
        self.announce(0.8, "Making smaller networks")
        owed = most < own.weights  # without one there might be no answer
        sizes = [int(most) >> halvings for halvings in range(4)] if owed else USUAL_SIZES
        sizes = [size for size in sizes if 0 < size < (own if owed else kept).weights]
        if not sizes or (blend.is_regression and not owed):
            return []
        made, stopped = [], (lambda: False) if owed else self._over
        for each in students(blend, sizes, seed, workers, stopped, self._effort):
            units = counted(sum(each.network.topology.hidden), "tanh unit")
            title, held_out = f"Distilled: {units}, pruned", (each.losses, each.logits)
            made.append(
                finished(blend, each.network, "distilled", title, *held_out, each.epochs, seed)
            )
        return made


def _so_far(sample: Sample, trained: list[Trained]) -> tuple[Floats, Floats]:
    """Return the points that picture the best blend's held-out answers: see `Standing`."""
    some = np.arange(len(sample.rows))[:_ROWS_PICTURED]
    logits = Blend.chosen_on(sample, trained, math.inf, some).held_out[some]
    targets = sample.rows.targets[some]
    if sample.classes:
        given = np.exp(-sample.shape(1, (), "linear").losses(logits, targets))
        return np.arange(1.0, len(given) + 1), np.sort(given)
    return sample.answers(targets)[:, 0], sample.answers(logits)[:, 0]


def _of_blend(blend: Blend, seed: int, is_full: bool) -> Made:
    leader, count = next(iter(blend.shares)).candidate, len(blend.shares)
    epochs = max(each.best.epochs for each in blend.shares)
    title = f"{'Full' if is_full else 'Small'} blend of {count}"
    if count == 1:
        title = leader.title if blend.is_regression else blend.sample.title_of(leader)
    # A regression is fitted again on every row only if its decay means the same on the model's own
    # inputs as on the standardised ones. Otherwise the weights that were validated are kept.
    refits = blend.is_regression and np.allclose(blend.sample.encodings["plain"].mix, 1, rtol=0.2)
    network = None if refits else blend.network()
    return finished(blend, network, "blend", title, blend.losses, blend.fair_logits, epochs, seed)
