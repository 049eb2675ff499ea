"""What a command reports, as the JSON that `--json` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from bpstudio.core.inference.evidence import Posterior
from bpstudio.data.decision import Decision
from bpstudio.data.doubts import Doubt, with_flags
from bpstudio.data.encoders.outputs import NumberOutputs
from bpstudio.data.roles import Role
from bpstudio.data.schema import Schema
from bpstudio.data.table import Column
from bpstudio.study.evaluation.caveats import caveats
from bpstudio.study.evaluation.coefficients import coefficients
from bpstudio.study.evaluation.cross_validation import held_out_answers
from bpstudio.study.evaluation.headline import headline
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.evaluation.promise_cost import promise_cost
from bpstudio.study.evaluation.scores import scores
from bpstudio.study.evaluation.uncertainty import error_bars
from bpstudio.study.experiment.advice import training_notes, why_stopped
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.wording import figure

Report = dict[str, Any]


def table_report(schema: Schema) -> Report:
    def describe(column: Column, role: Role) -> Report:
        has_mean = column.type == "number" and not column.missing.all()
        return {
            "name": column.name,
            "type": column.type,
            "role": role,
            "missing": int(column.missing.sum()),
            "levels": len(column.levels) if column.type == "category" else None,
            "unit": column.unit,
            "mean": _mean(column) if has_mean else None,
        }

    return {
        "rows": schema.table.rows,
        "task": schema.task,
        "columns": list(map(describe, schema.table.columns, schema.roles)),
        "notes": [*map(with_flags, schema.notes), *schema.guesses],
        "doubts": [with_flags(note) for note in schema.notes if isinstance(note, Doubt)],
    }


def _mean(column: Column) -> float:
    values = column.numbers[~column.missing]
    with np.errstate(over="ignore", invalid="ignore"):
        mean = values.mean()
    return float(mean if np.isfinite(mean) else (values / len(values)).sum())


def decision_report(decision: Decision, classes: Sequence[str]) -> Report:
    """Say how a class is chosen. `decision` is there only if that is not simply the likeliest."""
    found: Report = {} if decision == Decision() else {"decision": decision.sentence(classes)}
    if len(classes) == 2:
        found |= {"threshold": decision.threshold, "positive": classes[decision.positive]}
    if decision.weights:
        found["class_weights"] = dict(zip(classes, decision.weights, strict=True))
    return found


def promise_report(experiment: Experiment) -> Report:
    if not (found := experiment.predictor.promises):
        return {}
    rising, falling = ([name for name in found if found[name] == way] for way in (1, -1))
    sentence, cost = experiment.predictor.promise, promise_cost(experiment)
    return {"rising": rising, "falling": falling, "sentence": sentence, "cost": cost}


def training_report(experiment: Experiment) -> Report:
    dataset, network = experiment.dataset, experiment.network
    with one_blas_thread():
        fitted = [asdict(coefficient) for coefficient in coefficients(experiment)]
        notes = [*training_notes(experiment), why_stopped(experiment)]
        evidence, noise = _evidence_report(experiment), _noise_report(experiment)
        main, promise = headline(experiment), promise_report(experiment)
    by_folds = dataset.is_small and held_out_answers(experiment) and main.score
    if evidence:
        notes.insert(
            -1,
            f"The evidence set the weight decay to {figure(evidence['decay'])}. The effective "
            f"number of weights is {evidence['effective_weights']:.1f} of {network.size:,}.",
        )
    return {
        "task": dataset.task,
        "optimizer": experiment.setup.optimizer.name,
        "made_by": list(experiment.made_by),
        "epochs": experiment.run.epoch,
        "stop": experiment.run.stop,
        "weights": network.size,
        "hidden_units": sum(network.topology.hidden),
        **{part: score and score.as_json() for part, score in scores(experiment).items()},
        "cross_validated": by_folds.as_json() if by_folds else None,
        "split": {"kind": dataset.plan.kind, "by": dataset.plan.by},
        "headline": main.sentence,
        **({"untested": list(main.untested)} if dataset.task == "classification" else {}),
        **({"promise": promise} if promise else {}),
        **noise,
        **decision_report(experiment.setup.decision, dataset.targets[0].levels),
        **({"evidence": evidence} if evidence else {}),
        **({"coefficients": fitted} if fitted else {}),
        "notes": [
            *map(with_flags, dataset.notes),
            *dataset.schema.guesses,
            *leak_notes(dataset),
            *caveats(experiment),
            *(step.text for step in experiment.steps if step.kind == "threshold"),
            *notes,
        ],
    }


def _evidence_report(experiment: Experiment) -> dict[str, float]:
    """Report the evidence, if it chose the decay. α and β are in the network's own units."""
    setup = experiment.setup
    found = Posterior.at(setup.objective, experiment.run.weights) if setup.estimates_decay else None
    if found is None:
        return {}
    return {
        "decay": setup.decay,
        "alpha": setup.decay * len(setup.encoded.train) * found.beta,
        "beta": found.beta,
        "effective_weights": found.gamma,
    }


def _noise_report(experiment: Experiment) -> dict[str, object]:
    """Report each regression target's noise SD, in its own units or its logarithm's."""
    bars, target_encoder = error_bars(experiment), experiment.encoded.outputs
    if not (bars and isinstance(target_encoder, NumberOutputs)):
        return {}
    pairs = zip(target_encoder.targets, bars.noise, strict=True)
    return {"noise": {t.name: sd * t.scale for t, sd in pairs}, "intervals": bars.kind}
