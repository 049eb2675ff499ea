"""Test error against training-set size, over repeated splits (Ng and Jordan, 2002)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.dataset import Dataset
from bpstudio.errors import StudioError
from bpstudio.study.compare.cases import Cases
from bpstudio.study.compare.models import TITLES, CompareSettings, Models
from bpstudio.wording import counted, joined, listed

_SIZES, _MOST_TEST_ROWS = 8, 10_000
_WORK = 8_000_000  # splits × rows × inputs × classes: a few seconds' worth


@dataclass(frozen=True, eq=False)
class Curves:
    """Each classifier's test error at each training-set size, for the splits done so far."""

    dataset: Dataset
    cases: Cases
    settings: CompareSettings
    sizes: tuple[int, ...]
    errors: tuple[Floats, ...] = ()  # for each split, models × sizes
    singular: frozenset[int] = frozenset()  # the sizes at which a covariance was

    @classmethod
    def of(cls, dataset: Dataset, settings: CompareSettings) -> Self:
        cases = Cases.of(dataset)
        classes, most = len(cases.classes), 2 * len(cases) // 3
        if most <= classes:
            raise StudioError(
                f"{counted(len(cases), 'row')} are too few to both fit and test {classes} classes. "
                f"Add rows: it takes at least {(3 * classes + 4) // 2}."
            )
        least = max(10, classes + 1) if most > 12 else classes + 1
        sizes = np.unique(np.geomspace(least, most, _SIZES).round().astype(int))
        return cls(dataset, cases, settings, tuple(sizes.tolist()))

    @property
    def splits(self) -> int:
        work = len(self.cases) * self.cases.width * len(self.cases.classes)
        return self.settings.splits or min(max(_WORK // work, 3), 50)

    @property
    def finished(self) -> bool:
        return len(self.errors) >= self.splits

    def advance(self) -> Self:
        """Score one more split. All sizes and models share test rows from other groups."""
        rng = np.random.default_rng((self.settings.seed, len(self.errors)))
        order = rng.permutation(len(self.cases))
        plan, rows = self.dataset.plan, np.sort(self.dataset.used)
        groups = rows if plan.kind == "time" else plan.keys_of(rows)
        _, first, group = np.unique(groups[order], return_index=True, return_inverse=True)
        order = order[np.argsort(first[group], kind="stable")]  # each group's rows come together
        _, firsts = np.unique(self.cases.labels[order], return_index=True)
        order = np.concatenate([order[firsts], np.delete(order, firsts)])  # one of each class leads
        trained, rest = np.split(order, [self.sizes[-1]])
        new = rest[~np.isin(groups[rest], groups[trained])]
        test = self.cases.take((new if len(new) else rest)[:_MOST_TEST_ROWS])
        errors, singular = [], set(self.singular)
        for size in self.sizes:
            models = Models(self.cases.take(order[:size]), self.settings.shared_variances)
            errors.append(models.errors(test))
            if models.discriminant.ridge:
                singular.add(size)
        errors_so_far = (*self.errors, np.array(errors).T)
        return replace(self, errors=errors_so_far, singular=frozenset(singular))

    @property
    def mean(self) -> Floats:
        return np.asarray(np.mean(self.errors, axis=0))

    @property
    def standard_error(self) -> Floats:
        return _standard_error(np.array(self.errors))

    def leaders(self, place: int) -> list[str]:
        """Name the best model at one size, and any within two paired standard errors of it."""
        errors = np.array(self.errors)[:, :, place]
        gaps = errors - errors[:, [errors.mean(axis=0).argmin()]]
        behind = gaps.mean(axis=0) > 2 * _standard_error(gaps)
        return [name for name, lost in zip(TITLES, behind, strict=True) if not lost]

    @property
    def verdict(self) -> str:
        def at(place: int) -> str:
            names = [TITLES[name] for name in self.leaders(place)]
            result = "wins" if len(names) == 1 else "are too close to call"
            return f"With {self.sizes[place]:,} rows: {joined(names)} {result}."

        return " ".join(dict.fromkeys((at(0), at(-1))))

    def notes(self) -> Iterator[str]:
        counts = np.bincount(self.cases.labels)
        if lone := [self.cases.classes[k] for k in np.flatnonzero(counts == 1)]:
            yield f"A class with one row always trains and is never tested: {listed(lone)}."
        if (tested := len(self.cases) - self.sizes[-1]) < 10:
            yield f"Each split tests only {counted(tested, 'row')}. Add rows before you trust it."
        if self.singular:
            yield (
                f"The discriminant's covariance was singular at up to {max(self.singular):,} rows "
                "(from too few rows, categories, or constant or repeated columns), "
                "so a small ridge was added."
            )
        if self.dataset.terms or self.dataset.schema.logged:
            yield "These models read the original columns, without log scales or basis functions."


def _standard_error(values: Floats) -> Floats:
    """Return the standard error of the mean over the first axis, or NaN for one value."""
    if len(values) < 2:
        return np.full(values.shape[1:], np.nan)
    return np.asarray(values.std(axis=0, ddof=1) / np.sqrt(len(values)))
