"""How to train, and what is chosen when the user leaves it open."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from bpstudio.core.inference.noise_ratio import noise_ratio
from bpstudio.core.network import Network
from bpstudio.core.optimizers import Optimizer
from bpstudio.core.optimizers.adam import Adam
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.optimizers.lbfgs import Lbfgs
from bpstudio.core.optimizers.levenberg_marquardt import LevenbergMarquardt
from bpstudio.core.optimizers.newton import Newton
from bpstudio.core.run import Stopping
from bpstudio.data.levels import level_places, place_of
from bpstudio.data.splitting import TINY_TABLE
from bpstudio.errors import StudioError
from bpstudio.settings import Settings, setting
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.wording import quoted

_NEWTON_WEIGHTS = 2_000
_LM_WEIGHTS, _LM_WORK = 300, 2e8  # work is rows × outputs × weights², the cost of one matrix
_WHOLE_SET_WORK = 2e7  # rows × weights; past it, hundreds of passes take too long
# With few cases, decay × cases is this for classes, and for numbers this times the noise ratio.
_PRIOR_OF_CLASSES, _PRIOR_OF_NUMBERS = 0.2, 1.5


class TrainingSettings(Stopping):
    """Stopping, weight decay, restarts and the starting weights."""

    decay: Annotated[float, Field(ge=0)] | Literal["auto"] | None = setting(
        None,
        "Weight decay",
        "Adds decay/2 × Σw² to the error, which keeps weights small and the fit smooth. "
        "Biases are left out. 0 is none. 'auto' finds it from the training rows, by the Bayesian "
        "evidence.",
    )
    restarts: int = setting(
        1,
        "Starts",
        "Train this many times from different random weights, and keep the best.",
        ge=1,
        le=1000,
        advanced=True,
    )
    seed: int = setting(
        0,
        "Seed",
        "The same seed gives the same starting weights and shuffles.",
        ge=0,
        advanced=True,
    )
    start_size: float = setting(
        1.0,
        "Start size",
        "Starting weights are uniform within ± this × √(6 / (links in + links out)).",
        ge=0,
        le=100,
        advanced=True,
    )


class DecisionSettings(Settings):
    """The positive class, and the probability from which it is the answer."""

    positive: str | None = setting(
        None,
        "Positive class",
        "Of two classes, the one that a threshold and its goal speak of. Unless given, it is the "
        "rarer with a goal, and otherwise the later.",
    )
    threshold: float | None = setting(
        None,
        "Threshold",
        "The positive class is the answer when its probability is above this. Unless given, it is "
        "0.5, or that class's share if the classes are balanced.",
        ge=0,
        le=1,
    )

    @field_validator("positive", mode="before")
    @classmethod
    def _as_text(cls, label: object) -> str | None:
        """Accept a label as Python has it, such as 0 or True."""
        return None if label is None else str(label)

    def named_among(self, classes: Sequence[str]) -> int | None:
        """Find the positive class, if one is given. Refuse what does not suit these classes."""
        if len(classes) != 2 and (self.positive is not None or self.threshold not in (None, 0.5)):
            what = "threshold" if self.positive is None else "positive class"
            raise StudioError(f"A {what} needs a target with two classes. Leave it out.")
        if self.positive is None:
            return None
        if (place := place_of(self.positive, level_places(classes))) < 0:
            raise StudioError(
                f"There is no class {quoted(self.positive)}. "
                f"Choose {quoted(classes[0])} or {quoted(classes[1])}."
            )
        return place


class ThresholdGoal(Settings):
    """What a threshold is to achieve for the positive class, on held-out rows."""

    min_recall: float | None = setting(
        None,
        "Recall at least",
        "Set the threshold to catch this share of the positive class.",
        gt=0,
        le=1,
    )
    min_precision: float | None = setting(
        None,
        "Precision at least",
        "Set the threshold so that this share of its alarms is right.",
        gt=0,
        le=1,
    )
    miss_cost: float | None = setting(
        None,
        "A miss costs",
        "Set the threshold of least cost, where a false alarm costs 1 and a miss this.",
        gt=0,
    )

    @model_validator(mode="after")
    def _is_one_goal(self) -> Self:
        if sum(value is not None for _, value in self) > 1:
            raise ValueError(
                "Choose the threshold by one of min-recall, min-precision and miss-cost."
            )
        return self


def suggested_optimizer(network: Network, encoded: Encoded, decay: object = None) -> Optimizer:
    """Choose an optimiser for this network, given the decay that the user asked for."""
    rows, weights = len(encoded.train), len(network.free)
    classes = encoded.dataset.task == "classification"
    if not network.topology.hidden and weights <= _NEWTON_WEIGHTS:
        return Newton()
    if rows * weights > _WHOLE_SET_WORK:
        return Adam()
    # With no decay, the faster methods would fit a handful of rows exactly, with huge weights.
    decays = decay != 0 and _has_few_cases(encoded)
    can_memorise = rows < 2 * weights and not len(encoded.validation)
    if rows < TINY_TABLE and (classes or can_memorise) and not decays:
        return GradientDescent()
    if classes:
        return Lbfgs()
    return LevenbergMarquardt() if suits_levenberg_marquardt(network, rows) else Lbfgs()


def suits_levenberg_marquardt(network: Network, rows: int) -> bool:
    weights = len(network.free)
    return weights <= _LM_WEIGHTS and rows * network.topology.outputs * weights**2 <= _LM_WORK


def completed(
    settings: TrainingSettings, network: Network, encoded: Encoded, optimizer: Optimizer
) -> TrainingSettings:
    """Fill in each setting that was left open."""
    usual = {
        "decay": _usual_decay(network, encoded),
        "patience": _usual_patience(network, len(encoded.train), optimizer),
    }
    if settings.decay == "auto" or (settings.decay is None and _has_few_cases(encoded)):
        usual["patience"] = 0  # the evidence takes the place of early stopping
    return settings.changed(**{k: v for k, v in usual.items() if getattr(settings, k) is None})


def light_decay(encoded: Encoded) -> float:
    prior = 0.2 if encoded.dataset.task == "classification" else 0.02
    return prior / encoded.dataset.training_cases


def epochs_per_round(optimizer: Optimizer) -> int:
    """Count the epochs between estimates of the decay, which need weights near a minimum."""
    if isinstance(optimizer, Newton | LevenbergMarquardt):
        return 10
    return 50 if isinstance(optimizer, Lbfgs) else 200


def _usual_decay(network: Network, encoded: Encoded) -> float:
    """Return the default decay. Every optimiser has the same, so all minimise one error."""
    rows, classes = len(encoded.train), encoded.dataset.task == "classification"
    if not network.topology.hidden:
        return 0.0
    if _has_few_cases(encoded):
        return _decay_for_few_cases(encoded)
    if len(encoded.validation) or len(encoded.test):
        return light_decay(encoded)
    # With nothing held out the aim is to fit these very rows. But with no decay at all,
    # cross-entropy saturates the units, which traps training and leaves little to prune.
    layered = all(layer.first_source == i for i, layer in enumerate(network.layers[1:]))
    return 0.1 / rows if classes and layered and rows >= TINY_TABLE else 0.0


def _has_few_cases(encoded: Encoded) -> bool:
    """Tell whether decay must do what too few held-out rows cannot, and was not declined."""
    dataset = encoded.dataset
    if not dataset.settings.small_table_care:
        return False
    if (dataset.settings.validation, dataset.settings.test) == (0, 0):
        return False  # the aim is to fit these very rows
    repeated = dataset.plan.noun == "case" and dataset.training_cases < TINY_TABLE
    return repeated or (dataset.is_small and not len(encoded.validation))


@lru_cache(maxsize=1)
def _decay_for_few_cases(encoded: Encoded) -> float:
    prior, rows = _PRIOR_OF_CLASSES, encoded.train
    if encoded.dataset.task == "regression":
        known = ~np.isnan(rows.targets.T)
        ratios = [
            noise_ratio(rows.inputs[k], t[k]) for k, t in zip(known, rows.targets.T, strict=True)
        ]
        prior = _PRIOR_OF_NUMBERS * float(np.exp(np.log(ratios).mean()))
    return float(f"{prior / encoded.dataset.training_cases:.2g}")


def _usual_patience(network: Network, rows: int, optimizer: Optimizer) -> int:
    """Return the default patience, which falls with stronger epochs and with more rows."""
    if isinstance(optimizer, Newton) and not network.topology.hidden:
        return 0  # the minimum is the answer, and standard errors hold only there
    if isinstance(optimizer, Newton | LevenbergMarquardt):
        return 30
    if isinstance(optimizer, Lbfgs):
        return min(max(500_000 // rows, 20), 100)
    if isinstance(optimizer, GradientDescent | Adam) and optimizer.batch_size:
        return min(max(500_000 // rows, 10), 200)
    return 200
