"""What a promise costs a search, from free twins of its leading candidates."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bpstudio.arrays import Floats
from bpstudio.data.encoders.encoding import encode_inputs
from bpstudio.data.table import Column
from bpstudio.study.autofit.blending import Blend
from bpstudio.study.autofit.candidates import Trained, train
from bpstudio.study.autofit.forecasting import Made
from bpstudio.study.autofit.pool import Workers
from bpstudio.study.evaluation.promise_cost import cost_sentences
from bpstudio.study.experiment.origin import Step


def with_promise_cost(
    made: list[Made],
    blend: Blend,
    trained: Sequence[Trained],
    workers: Workers,
    stopped: Callable[[], bool],
    effort: float,
) -> list[Made]:
    """Record in each network's history what its promise cost, if it makes one."""
    sample, first = blend.sample, made[0][1]
    if not first.predictor.promises:
        return made
    # A promise that the data contradict may leave only a straight line in the blend.
    curved = [each for each in trained if each.candidate.hidden]
    curved.sort(key=lambda each: sample.losses(each.logits).mean())
    kept = list(dict.fromkeys([*list(blend.shares)[:2], *curved[:1]]))
    jobs = (
        sample.job(each.candidate, replace(each.shape, directions=()), seed, effort)
        for seed, each in enumerate(kept)
    )
    found = dict(workers.results(train, jobs, stopped))
    twins = [twin for _, twin in sorted(found.items()) if not isinstance(twin, str)]
    text = "The search ended before it could measure what the promise costs."
    if len(twins) == len(kept):
        own, free = Blend.of(sample, kept), Blend.of(sample, twins)

        def logits(columns: Sequence[Column]) -> Floats:
            return free.logits(encode_inputs(sample.inputs, columns))

        pair = sample.answers(own.fair_logits), sample.answers(free.fair_logits)
        text = cost_sentences(first, sample.table_rows, pair, logits, "Auto Fit's leading networks")
    step = Step("promise", text)
    return [
        (trial, replace(e, origin=replace(e.origin, steps=(step, *e.origin.steps))))
        for trial, e in made
    ]
