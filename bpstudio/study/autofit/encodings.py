"""The ways in which a search presents the inputs to its networks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, pairwise

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.basis import Basis, Ramp, SoftClip, Term, Values
from bpstudio.data.encoders.encoding import Input, NumberInput
from bpstudio.data.encoders.scaling import quartile_spread, standard_deviation
from bpstudio.data.promises import input_directions

_RAMPS_IN_ALL, _MOST_RAMPS, _LEAST_RAMPS = 240, 16, 4
_MOST_CELLS = 40_000_000  # that the added inputs may take, over the whole table
_MOST_WHITENED, _MOST_FACTORS, _SECOND_ORDER = 600, 12, 0.4


@dataclass(frozen=True, eq=False)
class Encoding:
    """A linear map of some of the features, which can be folded into a first layer."""

    title: str
    columns: Ints
    center: Floats
    mix: Floats  # a factor for each column, or a matrix of columns × components
    directions: tuple[int, ...] = ()  # of its columns: see `input_directions`

    @property
    def width(self) -> int:
        return len(self.mix.T)

    def applied(self, features: Floats) -> Floats:
        centred = features[:, self.columns] - self.center
        return centred * self.mix if self.mix.ndim == 1 else centred @ self.mix

    def folded(self, layer: Floats, features: int) -> Floats:
        """Convert a first layer, with its biases last, to one that reads every feature."""
        mixed = self.mix[:, None] * layer[:-1] if self.mix.ndim == 1 else self.mix @ layer[:-1]
        whole = np.zeros((features + 1, layer.shape[1]))
        whole[self.columns], whole[-1] = mixed, layer[-1] - self.center @ mixed
        return whole


def added_inputs(dataset: Dataset, rows: Ints) -> tuple[Basis, ...]:
    """Make a clip and ramps for each number with over two values, and a few numbers' products."""
    values = {
        encoder.name: encoder.encode(column, rows)[:, 0]
        for encoder, column in zip(dataset.encoders, dataset.inputs, strict=False)
        if isinstance(encoder, NumberInput)
    }
    products = _products(values) if _suits_a_surface(dataset) else []
    values = {name: z for name, z in values.items() if len(np.unique(z)) > 2}
    room = min(_MOST_CELLS // len(dataset.used), limits.BASIS.most // 10)
    products = products if 2 * len(products) <= room else []
    if not 0 < len(values) <= room:
        return tuple(products)
    count = min(max(_RAMPS_IN_ALL // len(values), _LEAST_RAMPS), _MOST_RAMPS, len(rows) // 16)
    shares = np.linspace(0, 1, max(min(count, room // len(values) - 1), 1) + 1)
    clips, ramps = [], []
    for name, z in values.items():
        # Where most rows share one value, the quartiles say little about the rest.
        middle, spread = np.median(z), standard_deviation(z)
        least = 0.1 * spread if middle in np.percentile(z, (25, 75)) else 0
        width = max(quartile_spread(z), least) or spread
        clips.append(SoftClip(name=f"clip({name})", columns=(name,), center=middle, width=width))
        spans = list(pairwise(np.unique(np.quantile(z, shares, method="nearest")).tolist()))
        ramps += [
            Ramp(name=f"ramp {i}/{len(spans)} ({name})", columns=(name,), low=low, width=high - low)
            for i, (low, high) in enumerate(spans, 1)
            if len(spans) > 1
        ]
    return (*clips, *ramps, *products)


def _suits_a_surface(dataset: Dataset) -> bool:
    """Tell whether products may be added. They could not keep a promise."""
    promised = dataset.settings.rising or dataset.settings.falling
    return dataset.task == "regression" and not (dataset.terms or promised)


def _products(values: Values) -> list[Basis]:
    """Make a response surface's terms. A factor with two levels has no square."""
    levels = {name: len(np.unique(z)) for name, z in values.items()}
    names = [name for name in values if levels[name] > 1]
    if len(names) > _MOST_FACTORS or any(np.abs(values[name]).max() > 1e9 for name in names):
        return []
    pairs = ((a, b) for a, b in combinations_with_replacement(names, 2) if a != b or levels[a] > 2)
    return [Term("product", pair).fit(values, scaled=True) for pair in pairs]


def encodings(inputs: Sequence[Input], own: int, features: Floats) -> dict[str, Encoding]:
    """Return the encodings that suit these features, by name. All but the first `own` are added."""
    units = [encoder for encoder in inputs for _ in encoder.labels]
    clipped = {encoder.columns[0] for encoder in units if isinstance(encoder, SoftClip)}
    kinds = np.array([encoder.type for encoder in units])
    replaced = np.array([encoder.type == "number" and encoder.name in clipped for encoder in units])
    spread = features.std(axis=0)
    products = (kinds == "product") & (np.arange(len(kinds)) >= own)
    ramps, varies = kinds == "ramp", (spread > 0) & ~products
    standard = ~np.isin(kinds, ("category", "clip", "ramp"))
    factors = np.where(standard & varies, 1 / np.where(varies, spread, 1), 1.0)

    def made(title: str, chosen: Mask) -> Encoding:
        columns = np.flatnonzero(chosen & varies if (chosen & varies).any() else chosen)
        return Encoding(title, columns, features[:, columns].mean(axis=0), factors[columns])

    plain = made("standardised inputs", ~ramps & (kinds != "clip"))
    found = {"plain": plain, "robust": made("robust inputs", ~ramps & ~replaced)}
    if products.any():
        columns = np.r_[plain.columns, np.flatnonzero(products)]
        # Smaller inputs need larger weights, so decay holds the second order back more.
        mix = np.r_[plain.mix, np.full(products.sum(), _SECOND_ORDER)]
        centers = features[:, columns].mean(axis=0)
        found["quadratic"] = Encoding("a quadratic response surface", columns, centers, mix)
    if ramps.any():
        found["ramps"] = made("ramps", ~replaced)
    if len(steps := np.flatnonzero(varies & ((features >= 0) & (features <= 1)).all(axis=0))):
        found["steps"] = Encoding("ramps", steps, np.zeros(len(steps)), np.ones(len(steps)))
    if (directions := np.array(input_directions(inputs))).any():  # whitening would mix them
        return {
            name: replace(each, directions=tuple(directions[each.columns].tolist()))
            for name, each in found.items()
        }
    if 2 < len(plain.columns) <= _MOST_WHITENED:
        _, sizes, axes = np.linalg.svd(plain.applied(features), full_matrices=False)
        kept = sizes > max(1e-4 * sizes[0], 1e-12)
        kept[len(features) // 8 + 2 :] = False
        mix = plain.mix[:, None] * axes[kept].T / sizes[kept] * len(features) ** 0.5
        if kept.any():
            found["whitened"] = replace(plain, title="whitened components", mix=mix)
    return found
