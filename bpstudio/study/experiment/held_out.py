"""What was measured on rows that were held out from training."""

import zlib
from dataclasses import dataclass

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.inference.noise import NoiseShape
from bpstudio.core.network import Network
from bpstudio.data.dataset import Dataset

NO_ROWS: Ints = np.empty(0, np.int64)


@dataclass(frozen=True, eq=False)
class HeldOutAnswers:
    """Answers for training rows, from networks that had not learned from those rows."""

    rows: Ints  # of the table, in ascending order
    folds: Ints  # each row's. One network answered for each fold, having learned from the others.
    answers: Floats  # rows × targets, or each class's probability
    stamp: int  # of the weights and the targets that they speak for

    @property
    def is_forecast(self) -> bool:
        """Tell whether one fold was held out, which is the latest rows."""
        return not self.folds.any()

    def speak_for(self, network: Network, dataset: Dataset) -> bool:
        """Tell whether neither the weights nor the rows have changed since."""
        trains = np.isin(self.rows, dataset.split.train).all()
        return bool(trains) and self.stamp == stamp_of(network, dataset, self.rows)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The noise and the answers that held-out rows gave. The noise outlasts further training."""

    # Each target's SD, in the outputs' units. Where too few rows are held out now, the intervals
    # keep at least this.
    noise: tuple[float, ...] = ()
    noise_shapes: tuple[NoiseShape, ...] = ()
    out_of_fold: bool = False  # whether the noise came from cross-validation
    output_doubt: bool = False  # whether the doubt about the output weights is to be added to it
    answers: HeldOutAnswers | None = None  # from a search's folds
    forecast: HeldOutAnswers | None = None  # for the latest rows, from before they trained
    # The stamp of some weights, and their `fold_answers` for rows that were not recorded.
    unplaced: tuple[int, Floats] | None = None

    def fold_answers(self, network: Network, dataset: Dataset) -> Floats | None:
        """Return each row's out-of-fold probability of the later of two classes, and its class.

        Return None if there are none for these weights.
        """
        if (held := self.answers) and held.speak_for(network, dataset):
            return np.column_stack([held.answers[:, 1], dataset.targets[0].codes[held.rows]])
        return self.unplaced_for(network, dataset)

    def unplaced_for(self, network: Network, dataset: Dataset) -> Floats | None:
        """Return the unplaced answers, unless the weights have changed since."""
        if self.unplaced and self.unplaced[0] == stamp_of(network, dataset, NO_ROWS):
            return self.unplaced[1]
        return None


def stamp_of(network: Network, dataset: Dataset, rows: Ints) -> int:
    """Return a checksum of a network's weights and of these rows' targets."""
    parts = [network.weights, *(column.values(rows) for column in dataset.targets)]
    return zlib.crc32((np.nan_to_num(np.concatenate(parts)) + 0.0).astype("<f8").tobytes())
