"""What the walks through backpropagation and through Newton's method share."""

from collections.abc import Callable, Sequence

import numpy as np

from bpstudio.study.walkthrough.notation import Step


class Working:
    """Steps in order, each written only when it is asked for."""

    _writers: Sequence[Callable[[], Step]]

    def __len__(self) -> int:
        return len(self._writers)

    def steps(self, count: int | None = None) -> list[Step]:
        with np.errstate(all="ignore"):
            return [write() for write in self._writers[:count]]
