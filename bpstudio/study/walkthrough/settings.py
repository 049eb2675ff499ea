"""Which update is written out, and in which convention."""

from typing import Literal

from bpstudio.settings import Settings, setting


class WalkSettings(Settings):
    """The rows, rate, momentum and sign convention of the written update."""

    method: Literal["backprop", "newton"] = setting(
        "backprop",
        "Method",
        "One update by gradient descent, or one step of Newton's method, which with no hidden "
        "layer is IRLS.",
    )
    row: int = setting(1, "Training row", "The row to work through, counted from 1.", ge=1)
    rows: Literal["this-row", "all-averaged", "all-summed"] = setting(
        "this-row",
        "Update from",
        "One row is online learning. With all rows, their errors are averaged, as in training, "
        "or summed, as in many textbooks.",
    )
    sign: Literal["∂E/∂a", "−∂E/∂a"] = setting(
        "∂E/∂a",
        "δ stands for",
        "Textbooks use both: ∂E/∂a gives y − t at an output, and −∂E/∂a gives t − y. "
        "The weights change alike.",
    )
    # These stand in while the experiment's optimiser is not gradient descent.
    rate: float | None = None
    momentum: float | None = None

    @property
    def delta_sign(self) -> int:
        """What ∂E/∂a is multiplied by to give δ."""
        return 1 if self.sign == "∂E/∂a" else -1

    @property
    def row_by_row(self) -> bool:
        return (self.method, self.rows) == ("backprop", "this-row")
