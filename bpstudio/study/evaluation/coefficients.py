"""A model with no hidden layer, as regression coefficients in the columns' own units."""

from dataclasses import dataclass

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats
from bpstudio.core.linear_algebra import generalised_inverse
from bpstudio.core.separation import separation
from bpstudio.data.encoders.basis import Product, Term
from bpstudio.data.encoders.encoding import NumberInput
from bpstudio.data.encoders.outputs import NumberOutputs
from bpstudio.data.encoders.scaling import logged_name
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.raw_weights import input_mixes, output_scaling

_NEAR_OPTIMUM = 0.01  # in standard errors


@dataclass(frozen=True)
class Coefficient:
    """One regression coefficient, with its standard error where it has one."""

    name: str
    value: float
    std_error: float | None  # None where the usual formula does not hold
    degrees_of_freedom: int | None = None  # where the noise was estimated from the residuals

    def interval(self) -> tuple[float, float] | None:
        """Return the 95% interval: Student's if the noise was estimated, and else Wald's."""
        from scipy.special import stdtrit

        if self.std_error is None:
            return None
        reach = float(stdtrit(self.degrees_of_freedom or np.inf, 0.975)) * self.std_error
        return self.value - reach, self.value + reach


def is_regression(experiment: Experiment) -> bool:
    """Tell whether there is one coefficient for each input."""
    topology = experiment.network.topology
    return not topology.hidden and topology.outputs == 1


def in_log_odds(experiment: Experiment) -> bool:
    """Tell whether e to the power of a coefficient is an odds ratio."""
    output = experiment.setup.objective.output
    return experiment.dataset.task == "classification" and output.output_range == (0, 1)


def coefficients(experiment: Experiment, raw: bool = True) -> list[Coefficient]:
    """Return the intercept and each linked input's coefficient, if the model is a regression.

    Unless `raw`, they are the network's own weights, for its scaled inputs.
    """
    network, encoded = experiment.network, experiment.encoded
    if not is_regression(experiment):
        return []
    (center,), (scale,) = output_scaling(experiment) if raw else ((0.0,), (1.0,))
    uncertainty = _uncertainty(experiment)
    places = {int(link): place for place, link in enumerate(network.free)}

    def std_error(mix: dict[int, float]) -> float | None:
        free = [link for link in mix if link in places and mix[link]]
        if not (uncertainty and free):
            return None
        covariance, null, _ = uncertainty
        at, shares = [places[link] for link in free], np.array([mix[link] for link in free])
        if np.linalg.norm(shares @ null[at]) >= 1e-6 * np.linalg.norm(shares):
            return None
        return float(scale * np.sqrt(shares @ covariance[np.ix_(at, at)] @ shares))

    names = _names(encoded)
    mixes = input_mixes(encoded.inputs) if raw else [{i: 1.0} for i in range(len(names))]
    freedom = uncertainty[2] if uncertainty else None
    intercept, found = len(names) - 1, []
    for link in (intercept, *range(intercept)):
        value = scale * sum(share * network.weights[i] for i, share in mixes[link].items())
        value += center if link == intercept else 0
        if network.mask[link] or value:
            error = std_error(mixes[link]) if link in places else None
            found.append(Coefficient(names[link], float(value), error, freedom))
    return found


def _names(encoded: Encoded) -> list[str]:
    """Name each input and then the intercept, with any logarithm spelled out."""
    numbers = [encoder for encoder in encoded.inputs if isinstance(encoder, NumberInput)]
    shown = {encoder.name: logged_name(encoder.name, encoder.log_shift) for encoder in numbers}
    names: list[str] = []
    for encoder in encoded.inputs:
        if isinstance(encoder, Product):
            names.append(Term("product", tuple(shown[name] for name in encoder.columns)).name)
        else:
            names += [shown[encoder.name]] if isinstance(encoder, NumberInput) else encoder.labels
    target = encoded.outputs.targets[0] if isinstance(encoded.outputs, NumberOutputs) else None
    if target and target.log_shift is not None:
        return [*names, f"intercept of {logged_name(target.name, target.log_shift)}"]
    return [*names, "intercept"]


def _uncertainty(experiment: Experiment) -> tuple[Floats, Floats, int | None] | None:
    """Return the weights' covariance, its undetermined directions and the degrees of freedom.

    Return None except at the finite optimum of a plain, unweighted likelihood.
    """
    objective, run = experiment.setup.objective, experiment.run
    unweighted = (objective.rows.sample_weight == 1).all()
    plain = objective.canonical and not objective.decay and unweighted
    if not plain or run.stop == "diverged" or not 0 < objective.size <= limits.HESSIAN.most:
        return None
    rows = len(objective.rows)
    with np.errstate(all="ignore"):
        at, hessian = objective.at(run.weights), objective.hessian(run.weights)
    if not (np.isfinite(hessian).all() and np.isfinite(at.value)):
        return None
    inverse, null = generalised_inverse(hessian)
    noise, spare_rows = 1.0, None
    if objective.loss.likelihood == "gaussian":
        spare_rows = rows - objective.size + null.shape[1]
        if spare_rows <= 0:
            return None
        noise = 2 * rows * at.value / spare_rows
    gradient = objective.gradient_at(at)
    # The second term lets an exact fit pass, whose noise is rounding error.
    if rows * (gradient @ inverse @ gradient) > _NEAR_OPTIMUM**2 * noise + 1e-20 * rows:
        return None
    if separation(objective, at, thorough=True):
        return None
    return noise / rows * inverse, null, spare_rows
