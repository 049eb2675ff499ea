"""Rules of prediction that every standalone export shares."""

import math
from contextlib import suppress

from bpstudio.study.model.model import Model


def missing_codes(model: Model) -> list[float]:
    """The numbers, such as -999, that stood for a missing cell in training."""
    codes = set()
    for token in model.missing:
        with suppress(ValueError):
            codes.add(float(token.replace(",", ".")))
    return sorted(filter(math.isfinite, codes))
