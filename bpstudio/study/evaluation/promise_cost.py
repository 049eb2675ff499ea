"""What a promise costs in held-out error, and whether the data disagree with it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from weakref import WeakKeyDictionary

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.doubts import Doubt
from bpstudio.data.encoders.encoding import NumberInput, encode_inputs
from bpstudio.data.table import Column
from bpstudio.study.evaluation.baselines import true_answers
from bpstudio.study.evaluation.cross_validation import held_out_answers
from bpstudio.study.evaluation.headline import headline
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.origin import Origin
from bpstudio.study.experiment.status import status_of
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.experiment.warm_start import resumed_at
from bpstudio.wording import figure, listed

# The data disagree if the free twin gains this many standard errors, and this share of the way
# that it moves with a column is against the promise.
_CLEAR_GAIN, _AGAINST = 2.0, 0.25
_MOST_ROWS = 1000

Twin = Callable[[Sequence[Column]], Floats]  # from the columns that are encoded to the outputs

_found: WeakKeyDictionary[Experiment, str] = WeakKeyDictionary()


def promise_cost(experiment: Experiment, quick: bool = False) -> str:
    """Say what the promise cost, or return "". Unless `quick`, a free twin is trained to see."""
    steps = {step.kind: step.text for step in experiment.steps}
    if not experiment.predictor.promises or "search" in steps:
        return steps.get("promise", "")
    ended = experiment.finished or experiment.origin.learned
    if experiment not in _found and ended and not quick and status_of(experiment).kind == "current":
        _found[experiment] = _against_a_twin(experiment)
    return _found.get(experiment, "")


def _against_a_twin(experiment: Experiment) -> str:
    setup, main = experiment.setup, headline(experiment)
    if main.rows is None or experiment.run.stop == "diverged":
        return "No held-out score shows what the promise costs."
    kept = setup.encoded.inputs
    inputs = tuple(c.changed(direction=0) if isinstance(c, NumberInput) else c for c in kept)
    setup = replace(setup, encoded=replace(setup.encoded, inputs=inputs))
    twin = Experiment(setup, setup.fresh_run(0))
    if experiment.origin.learned:  # a shape that pruning chose may not train well from the start
        network = experiment.network
        promised = list(compress(network.layers[0].units, experiment.encoded.directions))
        # The promise may be why their links were pruned, so the twin has them back.
        network = network.with_links(network.mask | np.isin(network.topology.sources, promised))
        twin = resumed_at(replace(setup, structure=network), 0, Origin())
    twin = train_to_end(twin)

    def answers(each: Experiment) -> Floats:
        parts = zip(each.dataset.split, each.encoded.parts.values(), strict=True)
        if main.folds is not None and (held := held_out_answers(each)):
            return held.answers
        rows = next((rows for own, rows in parts if own is main.rows), each.encoded.train)
        return each.predictor.answers(rows.inputs)

    def outputs(columns: Sequence[Column]) -> Floats:
        return twin.predictor.network_outputs(encode_inputs(twin.encoded.inputs, columns))

    pair = answers(experiment), answers(twin)
    return cost_sentences(experiment, main.rows, pair, outputs, "this network")


def cost_sentences(
    experiment: Experiment, rows: Ints, answers: tuple[Floats, Floats], twin: Twin, what: str
) -> str:
    """Compare the answers for held-out rows with the promise and without. `what` gave them."""
    actual, classes = true_answers(experiment.dataset, rows), experiment.predictor.classes
    if classes:
        kept, free = (-np.log(np.maximum((a * actual).sum(axis=1), 1e-15)) for a in answers)
        measure, scores = "log loss", np.array([kept.mean(), free.mean()])
    else:
        several = actual.shape[1] > 1
        unit = np.nanstd(true_answers(experiment.dataset, experiment.dataset.used), 0) ** several
        kept, free = (np.nanmean(np.square((a - actual) / unit), axis=1) for a in answers)
        measure, scores = "scaled " * several + "RMSE", np.sqrt([kept.mean(), free.mean()])
    rise = scores[0] / max(scores[1], 1e-300) - 1
    clear = (kept - free).mean() > _CLEAR_GAIN * (kept - free).std() / len(rows) ** 0.5
    cost = f"adds {rise:,.0%} to the error" if rise >= 0.005 else "costs nothing"
    cost = f"makes the error {figure(rise + 1, 3)} times as large" if rise >= 1 else cost
    cost += ", which may be chance" * bool(rise >= 0.005 and not clear)
    sentence = (
        f"The promise {cost}: the held-out {measure} of {what} is {figure(scores[0], 3)} with it, "
        f"and {figure(scores[1], 3)} without."
    )
    if clear and (names := list(_contradicted(experiment, twin))):
        return Doubt(f"The data disagree with the promise on {listed(names)}. {sentence}")
    return sentence


def _contradicted(experiment: Experiment, twin: Twin) -> Iterator[str]:
    """Name the columns against whose promise the twin moves, when rows swap their values."""
    predictor, dataset, rng = experiment.predictor, experiment.dataset, np.random.default_rng(0)
    rows = rng.choice(dataset.split.train, _MOST_ROWS)
    given = {column.name: column for column in dataset.raw_inputs}
    raw = [c.column_of(c.values_in(given[c.name])[rows]) for c in predictor.input_encoders]
    worked = predictor.network_columns(raw)
    before = twin(worked)
    for name, way in predictor.promises.items():
        columns = raw if name in given else worked
        old = next(column.numbers for column in columns if column.name == name)
        new = Column.of_numbers(name, rng.permutation(old))
        columns = [new if column.name == name else column for column in columns]
        after = twin(predictor.network_columns(columns) if name in given else columns)
        moves = np.nan_to_num(way * np.sign(new.numbers - old)[:, None] * (after - before))
        if (-moves.clip(max=0).sum(axis=0) > _AGAINST * np.abs(moves).sum(axis=0)).any():
            yield name
