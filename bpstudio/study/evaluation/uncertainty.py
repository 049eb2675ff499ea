"""How far a network's answers can be trusted: the noise, and the doubt about the weights."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.backprop import outputs
from bpstudio.core.inference.applicability_domain import ApplicabilityDomain
from bpstudio.core.inference.evidence import Posterior, covered_links, output_variances
from bpstudio.core.inference.noise import (
    ANSWER,
    Z_95,
    NoiseShape,
    calibrated_deviation,
    student_factor,
)
from bpstudio.core.inference.output_posterior import output_factor
from bpstudio.core.measured import measured_counts, measured_mean, measured_sum, measured_variance
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.data.encoders.encoding import CategoryInput, column_inputs, input_labels
from bpstudio.data.encoders.outputs import NumberOutputs
from bpstudio.data.encoders.scaling import logged_name
from bpstudio.study.evaluation.cross_validation import FoldOutputs, fold_outputs
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.prediction.intervals import DRIFT_OF_TARGET, ErrorBars, IntervalKind
from bpstudio.study.prediction.predictor import Predictor
from bpstudio.wording import figure, joined

MOST_WEIGHTS = 500  # for a posterior, whose factor grows as their square
_COMMON_LEVEL = 0.02  # a rarer level takes no part in what is familiar
_ROWS_TO_SHAPE, _MOST_TO_SHAPE, _ROWS_A_WEIGHT = 150, 2500, 10
_ENOUGH_HELD_OUT = 30  # validation rows, to overrule an earlier measure of the noise
_DRAWS = 12  # curves from the posterior
_KINDS: dict[IntervalKind, str] = {
    "laplace": "Laplace: noise and doubt about the weights",
    "noise-only": "Noise, and distance from the training rows",
    "out-of-fold": "Out-of-fold errors, and distance from the training rows",
}

_domains: WeakKeyDictionary[Encoded, dict[frozenset[str], ApplicabilityDomain]] = (
    WeakKeyDictionary()
)
_bars: WeakKeyDictionary[Experiment, ErrorBars] = WeakKeyDictionary()
_posteriors: WeakKeyDictionary[Experiment, Posterior | None] = WeakKeyDictionary()


def applicability_domain(experiment: Experiment) -> ApplicabilityDomain:
    """Fit the applicability domain on the numbers and common levels that the network reads."""
    encoded = experiment.encoded
    linked = experiment.predictor.needed_columns
    if linked not in (known := _domains.setdefault(encoded, {})):
        counts = [
            encoder.name in linked and not encoder.constant and share >= _COMMON_LEVEL
            for encoder in column_inputs(encoded.inputs)
            for share in (encoder.fill if isinstance(encoder, CategoryInput) else [1])
        ]
        with np.errstate(all="ignore"):
            known[linked] = ApplicabilityDomain.fit(encoded.train.inputs, np.flatnonzero(counts))
    return known[linked]


def posterior(experiment: Experiment) -> Posterior | None:
    """Return the posterior of every link, frozen ones too, or None if it would mean nothing."""
    network = experiment.network
    if _keeps_out_of_fold(experiment) or not 0 < network.size <= MOST_WEIGHTS:
        return None
    if experiment not in _posteriors:
        given = experiment.setup.objective
        thawed = replace(network, frozen=np.zeros_like(network.frozen))
        objective = NetworkObjective(thawed, given.loss, given.rows, given.decay)
        _posteriors[experiment] = Posterior.at(objective, network.weights[thawed.free])
    return _posteriors[experiment]


def error_bars(experiment: Experiment, quick: bool = False) -> ErrorBars | None:
    """Fit a regression's error bars. If `quick`, a small table is not cross-validated for them.

    Training rows alone may widen what held-out rows found, never narrow it.
    """
    if experiment.dataset.task != "regression":
        return None
    careful = experiment.dataset.settings.small_table_care
    folds = fold_outputs(experiment, quick) if careful else None
    if experiment not in _bars or (folds and _bars[experiment].kind != "out-of-fold"):
        bars = _fold_bars(experiment, folds) if folds else _level_bars(experiment)
        targets = experiment.encoded.train.targets
        drift = DRIFT_OF_TARGET * np.sqrt(measured_variance(targets, targets))
        # A regression's own intervals are the textbook's, which widen by themselves.
        textbook = bars.kind == "laplace" and not experiment.network.topology.hidden
        shapes = _noise_shapes(experiment)
        if not (shapes or experiment.origin.held_out.noise):
            bars = replace(bars, noise=tuple((bars.noise * _dilutions(experiment)).tolist()))
        _bars[experiment] = replace(
            bars, shapes=shapes, drift=() if textbook else tuple(drift.tolist())
        )
    return _bars[experiment]


def _dilutions(experiment: Experiment) -> Floats:
    """Give the factor by which readings at a floor or ceiling, which hide their noise, lower it."""
    dataset, train = experiment.dataset, experiment.encoded.train
    factors = np.ones(len(dataset.targets))
    for index, column in enumerate(dataset.targets):
        if ends := [end for end in dataset.bounds[column.name] if end is not None]:
            errors = _squared_errors(experiment, train)[:, index]
            readings = column.numbers[dataset.split.train]
            known = ~np.isnan(readings)
            if (free := known & ~np.isin(readings, ends)).any():
                with np.errstate(all="ignore"):
                    factors[index] = np.fmax(errors[free].mean() / errors[known].mean(), 1) ** 0.5
    return factors


def _noise_shapes(experiment: Experiment) -> tuple[NoiseShape, ...]:
    """Fit the noise's shapes on validation rows, and training rows if too many to memorise."""
    encoded, network = experiment.encoded, experiment.network
    rows, earlier = encoded.validation, experiment.origin.held_out
    if earlier.noise and len(rows) < _ROWS_TO_SHAPE:
        return earlier.noise_shapes
    parts = [rows[:_MOST_TO_SHAPE]]
    if len(encoded.train) >= _ROWS_A_WEIGHT * network.size and not earlier.noise:
        parts.append(encoded.train[:_MOST_TO_SHAPE])
    has_curved_fit = network.topology.hidden and experiment.trained
    if sum(map(len, parts)) < _ROWS_TO_SHAPE or not has_curved_fit:
        return ()
    inputs, targets = np.vstack([p.inputs for p in parts]), np.vstack([p.targets for p in parts])
    width = len(input_labels(column_inputs(encoded.inputs)))
    with np.errstate(all="ignore"):
        answers = experiment.predictor.network_outputs(inputs)
        pairs = zip(answers.T, targets.T, strict=True)
        shapes = tuple(NoiseShape.fit(inputs[:, :width], y, y - t) for y, t in pairs)
    return shapes if any(shape.terms for shape in shapes) else ()


def _fold_bars(experiment: Experiment, folds: FoldOutputs) -> ErrorBars:
    dataset, residuals = experiment.dataset, folds.outputs - experiment.encoded.train.targets
    cases = dataset.plan.count(dataset.split.train)
    return ErrorBars(
        "out-of-fold", tuple(calibrated_deviation(each, cases) for each in residuals.T)
    )


def _level_bars(experiment: Experiment) -> ErrorBars:
    train, validation = experiment.encoded.train, experiment.encoded.validation
    least = _least_variances(experiment)
    if (found := posterior(experiment)) is None:
        held_out = _mean_squared_errors(experiment, validation)
        if (unmeasured := measured_counts(validation.targets) == 0).any():
            held_out[unmeasured] = _mean_squared_errors(experiment, train)[unmeasured]
        variances = np.fmax(held_out, least)
        if not _keeps_out_of_fold(experiment):
            return ErrorBars("noise-only", _roots(variances))
        doubt = None
        if experiment.origin.held_out.output_doubt and np.isfinite(variances).all():
            doubt = output_factor(experiment.network, train.inputs, np.sqrt(variances))
        return ErrorBars("out-of-fold", _roots(variances), doubt)
    # Training residuals flatter: the fit has used up γ of their degrees of freedom.
    errors = _squared_errors(experiment, train)
    counts = measured_counts(train.targets)
    used = np.full(len(counts), found.gamma / len(counts))
    if counts.min() < len(train):  # a target's own part of γ is the sum of its rows' leverages
        with np.errstate(all="ignore"):
            leverages = output_variances(experiment.network, found.root, train.inputs)
            used = measured_sum(leverages * train.sample_weight[:, None], train.targets)
    variances = measured_sum(errors, train.targets) / np.maximum(counts - used, 1)
    if len(validation):
        # A new row's error has variance noise² × (1 + leverage).
        with np.errstate(all="ignore"):
            leverages = output_variances(experiment.network, found.root, validation.inputs)
            errors = _squared_errors(experiment, validation) / (1 + leverages)
            held_out = measured_mean(errors, validation.targets)
        variances = np.fmax(variances, held_out)
    variances = np.fmax(variances, least)
    factor = found.root * np.sqrt(variances.mean())
    if (partial := counts < len(train)).any():
        # Few rows may be left to measure such a target's noise, so its interval is Student's.
        spare = counts - used + measured_counts(validation.targets)
        widened = variances * np.square([student_factor(each) for each in spare])
        variances = np.where(partial & (variances > least), widened, variances)
    return ErrorBars("laplace", _roots(variances), factor)


def _least_variances(experiment: Experiment) -> Floats:
    """Return the earlier noise's variances, lowered as far as the validation rows prove."""
    noise, validation = experiment.origin.held_out.noise, experiment.encoded.validation
    earlier = np.square(noise or 0.0)
    if not noise or len(validation) < _ENOUGH_HELD_OUT:
        return earlier
    errors, targets = _squared_errors(experiment, validation), validation.targets
    counts = measured_counts(targets)
    luck = Z_95 * np.sqrt(measured_variance(errors, targets)) / np.maximum(counts, 1) ** 0.5
    most = np.where(counts < _ENOUGH_HELD_OUT, np.inf, measured_mean(errors, targets) + luck)
    return np.fmin(earlier, most)


def _keeps_out_of_fold(experiment: Experiment) -> bool:
    few = len(experiment.encoded.validation) < _ENOUGH_HELD_OUT
    return experiment.origin.held_out.out_of_fold and few


def with_intervals(experiment: Experiment, quick: bool = False) -> Predictor:
    """Give an experiment's predictor its error bars and its measure of what is familiar."""
    bars = error_bars(experiment, quick)
    return replace(experiment.predictor, bars=bars, familiar=applicability_domain(experiment))


def posterior_curves(experiment: Experiment, inputs: Floats, quick: bool = False) -> Floats | None:
    """Return the linearised network's answers, with weights drawn from the posterior."""
    bars = error_bars(experiment, quick)
    if bars is None or bars.factor is None:
        return None
    network, small = experiment.network, 1e-5
    shifts = np.zeros((_DRAWS, len(network.weights)))
    drawn = np.random.default_rng(0).normal(size=(_DRAWS, len(bars.factor)))
    shifts[:, covered_links(network, bars.factor)] = drawn @ bars.factor
    with np.errstate(all="ignore"):
        middle = outputs(network.topology, network.weights, inputs)
        moved = (outputs(network.topology, network.weights + small * s, inputs) for s in shifts)
        decode = experiment.encoded.outputs.decode
        return np.array([decode(middle + (each - middle) / small) for each in moved])


def noise_summary(experiment: Experiment, quick: bool = False) -> list[tuple[str, str]]:
    """Describe the noise, as pairs of a name and a value."""
    lines, target_encoder, setup = [], experiment.encoded.outputs, experiment.setup
    if (bars := error_bars(experiment, quick)) and isinstance(target_encoder, NumberOutputs):
        errors = _mean_squared_errors(experiment, experiment.encoded.train)
        for target, error, noise in zip(target_encoder.targets, errors, bars.noise, strict=True):
            name = logged_name(target.name, target.log_shift)
            with np.errstate(all="ignore"):
                beta = float(1 / error / target.scale / target.scale)
            lines.append((f"β by maximum likelihood, {name}", figure(beta)))
            lines.append((f"SD that this β means, {name}", figure(error**0.5 * target.scale)))
            lines.append((f"Noise SD for intervals, {name}", figure(noise * target.scale)))
    if found := posterior(experiment):
        size = experiment.network.size
        lines.append(("Effective number of weights", f"{found.gamma:.1f} of {size:,}"))
    if setup.estimates_decay:
        lines.append(("Weight decay from the evidence", figure(setup.decay)))
    if bars:
        lines.append(("Intervals", _KINDS[bars.kind]))
        labels = input_labels(experiment.encoded.inputs)
        sources = dict.fromkeys(term.source for shape in bars.shapes for term in shape.terms)
        if names := ["the answer" if source == ANSWER else labels[source] for source in sources]:
            lines.append(("The noise varies with", joined(names)))
    return lines


def _squared_errors(experiment: Experiment, rows: Rows) -> Floats:
    with np.errstate(all="ignore"):
        return np.square(experiment.predictor.network_outputs(rows.inputs) - rows.targets)


def _mean_squared_errors(experiment: Experiment, rows: Rows) -> Floats:
    return measured_mean(_squared_errors(experiment, rows), rows.targets)


def _roots(variances: Floats) -> tuple[float, ...]:
    return tuple(np.sqrt(variances).tolist())
