"""One row's numbers at each unit, for writing on the diagram."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.study.walkthrough.notation import Quantity
from bpstudio.study.walkthrough.update import Update


@dataclass(frozen=True, eq=False)
class RowFlow:
    """Each unit's sum a, activation z and δ, by the unit's id. What is not yet known is absent."""

    a: dict[int, float]
    z: dict[int, float]
    delta: dict[int, float]
    curves: bool = False  # whether each unit shows its activation curve
    letters: tuple[str, str] = ("a", "z")  # what the first two are called

    @classmethod
    def of(
        cls, update: Update, known: Collection[tuple[Quantity, int]] | None, curves: bool = False
    ) -> Self:
        """Gather the inputs and the `known` numbers, or all numbers if that is None."""
        network = update.experiment.network
        topology, ids = network.topology, network.topology.unit_ids.tolist()
        z = update.shown.z[:, 0]
        with np.errstate(all="ignore"):
            a = [np.append(z[b.sources], 1) @ b.matrix(network.weights) for b in topology.blocks]
        sign, first = update.settings.delta_sign, topology.inputs

        def shown(name: Quantity, values: Floats) -> dict[int, float]:
            pairs = zip(ids[first:], values.tolist(), strict=True)
            return {unit: v for unit, v in pairs if known is None or (name, unit) in known}

        return cls(
            shown("a", np.concatenate(a)),
            dict(zip(ids[:first], z.tolist(), strict=False)) | shown("z", z[first:]),
            shown("delta", sign * update.shown.delta[first:, 0]),
            curves,
            (update.settings.formula("a"), update.settings.formula("z")),
        )
