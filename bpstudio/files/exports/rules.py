"""Rules of prediction that every standalone export shares."""

import math
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeVar

from bpstudio.core.activations.base import Activation
from bpstudio.errors import StudioError
from bpstudio.study.model.model import Model

T = TypeVar("T")


def written_as(table: Mapping[str, T], activation: Activation, format: str) -> T:
    """An exporter's own code for this activation."""
    if activation.name not in table:
        raise StudioError(
            f"The {format} export cannot write a {activation.title} unit. "
            "Choose another activation, or export the model file or the weights."
        )
    return table[activation.name]


def missing_codes(model: Model) -> list[float]:
    """The numbers, such as -999, that stood for a missing cell in training."""
    codes = set()
    for token in model.missing:
        with suppress(ValueError):
            codes.add(float(token.replace(",", ".")))
    return sorted(filter(math.isfinite, codes))
