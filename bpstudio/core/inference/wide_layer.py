"""One very wide hidden layer with its weights integrated out, which is a Gaussian process.

For erf units whose weights are drawn from N(0, Σ), the kernel is exact (Williams, 1998):
k(x, z) = (2/π) asin(2 xᵀΣz / √((1 + 2 xᵀΣx)(1 + 2 zᵀΣz))), with a 1 appended to each row.
Inputs and targets are taken to be standardised.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from bpstudio.arrays import Floats
from bpstudio.core.network_objective import Rows
from bpstudio.core.objective import Objective
from bpstudio.progress import check_cancelled

MOST_ROWS = 500  # that the evidence looks at, since its cost is cubic in them
_ERF_AS_TANH = 1.2028  # tanh of this times a is within 0.02 of erf(a)
_LEAST_NOISE = 1e-6  # of the targets' variance
# The prior's SDs, on the logarithms of variances: of each input's scale about their mean, of that
# mean, and of the bias's scale, the amplitude and the noise.
_SPREAD, _OF_MEAN, _OF_OTHERS = 2.0, 1.0, (1.5, 3.0, 3.0)
_USUAL_OTHERS = (0.0, 1.0, -3.0)


@dataclass(frozen=True, eq=False)
class WideLayer:
    """The prior of such a layer: each input's scale, the amplitude and the noise."""

    variances: Floats  # Σ's diagonal, with the bias's last
    amplitude: float  # the variance of the output weights, times the number of units
    noise: float  # a variance

    @classmethod
    def fit(cls, inputs: Floats, targets: Floats, epochs: int = 60) -> Self:
        """Choose the prior that makes the first rows most probable. Targets are rows × outputs."""
        from scipy.optimize import minimize

        evidence = NegativeLogEvidence(inputs[:MOST_ROWS], targets[:MOST_ROWS])
        # SciPy brings a BLAS of its own, which a limit set before its import does not reach.
        with threadpool_limits(1):
            found = minimize(
                evidence.value_and_gradient,
                evidence.usual,
                jac=True,
                method="L-BFGS-B",
                bounds=[(-16, 10)] * evidence.size,
                options={"maxiter": epochs, "ftol": 1e-6},
            )
        return cls.of_logarithms(found.x)

    @classmethod
    def of_logarithms(cls, logs: Floats) -> Self:
        return cls(np.exp(logs[:-2]), math.exp(logs[-2]), math.exp(logs[-1]) + _LEAST_NOISE)

    def directions(self, inputs: Floats) -> Floats:
        """Map rows into the unit ball, where the kernel is the arcsine of an inner product."""
        scaled = np.column_stack([inputs, np.ones(len(inputs))]) * np.sqrt(2 * self.variances)
        inside: Floats = scaled / np.sqrt(1 + np.square(scaled).sum(axis=1, keepdims=True))
        return inside

    def kernel(self, first: Floats, second: Floats) -> Floats:
        """Return the prior covariance of the answers for two sets of rows, without the noise."""
        products = self.directions(first) @ self.directions(second).T
        return self.amplitude * 2 / math.pi * np.arcsin(products)

    def variances_at(self, inputs: Floats) -> Floats:
        """Return the kernel's diagonal."""
        lengths: Floats = np.square(self.directions(inputs)).sum(axis=1)
        return self.amplitude * 2 / math.pi * np.arcsin(lengths)

    def answers(self, rows: Rows, inputs: Floats) -> Floats:
        """Return the posterior's mean for these inputs, once the layer has learned from `rows`."""
        covariance = self.kernel(rows.inputs, rows.inputs) + 1
        covariance[np.diag_indices(len(rows))] += self.noise / rows.sample_weight
        pulls = np.linalg.solve(covariance, rows.targets)
        mean: Floats = (self.kernel(inputs, rows.inputs) + 1) @ pulls
        return mean

    def drawn_units(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw tanh units from the prior, as (inputs + 1) × units with the biases last.

        Their directions come in orthogonal sets, which match the kernel with fewer units.
        """
        size = len(self.variances)
        sets = [np.linalg.qr(rng.normal(size=(size, size)))[0] for _ in range(-(-count // size))]
        units = np.hstack(sets)[:, :count] * np.sqrt(rng.chisquare(size, count))
        drawn: Floats = _ERF_AS_TANH * np.sqrt(self.variances)[:, None] * units
        return drawn


class NegativeLogEvidence(Objective):
    """−ln p(targets, prior), over the logarithms of Σ's diagonal, the amplitude and the noise."""

    def __init__(self, inputs: Floats, targets: Floats) -> None:
        super().__init__(inputs.shape[1] + 3)
        self._inputs, self._targets = inputs, targets
        self.usual = np.r_[np.full(self.size - 3, -math.log(2 * inputs.shape[1])), _USUAL_OTHERS]

    def value_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        from scipy.linalg import cho_factor, lapack

        check_cancelled()
        layer, outputs = WideLayer.of_logarithms(weights), self._targets.shape[1]
        z = layer.directions(self._inputs)
        products, factor = z @ z.T, layer.amplitude * 2 / math.pi
        kernel = factor * np.arcsin(products)
        # The 1 is the prior variance of the output's bias.
        root = cho_factor(kernel + 1 + layer.noise * np.eye(len(z)), lower=True)[0]
        inverse = np.tril(lapack.dpotri(root, lower=True)[0])
        inverse += np.tril(inverse, -1).T
        alpha = inverse @ self._targets
        value = np.vdot(alpha, self._targets) / 2 + outputs * np.log(root.diagonal()).sum()
        # The slope along a change dC of the covariance is Σ pull ∘ dC.
        pull = (outputs * inverse - alpha @ alpha.T) / 2
        through = pull * factor / np.sqrt(1 - np.square(products))
        scales = (z * (through @ z)).sum(axis=0) - (through * products).sum(axis=1) @ np.square(z)
        noise = (layer.noise - _LEAST_NOISE) * pull.trace()
        penalty, slopes = self._prior(weights)
        return float(value + penalty), np.r_[scales, np.vdot(pull, kernel), noise] + slopes

    def _prior(self, logs: Floats) -> tuple[float, Floats]:
        offsets = logs - self.usual
        own, mean = offsets[:-3], offsets[:-3].mean()
        slopes = (own - mean) / _SPREAD**2 + mean / _OF_MEAN**2 / len(own)
        slopes = np.r_[slopes, offsets[-3:] / np.square(_OF_OTHERS)]
        return float(offsets @ slopes) / 2, slopes
