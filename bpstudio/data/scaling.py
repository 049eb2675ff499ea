"""The spread and the log scale of a column of numbers, whether an input or a target."""

import numpy as np

from bpstudio.arrays import Floats


def is_constant(values: Floats) -> bool:
    # Not by the spread, whose rounding error is tiny but not zero.
    return bool(values.min() == values.max())


def standard_deviation(values: Floats) -> float:
    """Without overflow or underflow in the squares."""
    size = np.abs(values).max()
    return float((values / size).std() * size)


def quartile_spread(values: Floats) -> float:
    """The standard deviation of a normal with these quartiles, which wild values hardly move."""
    return float(np.ptp(np.percentile(values, (25, 75)))) / 1.349


def log_shift_for(values: Floats) -> float:
    """0 for positive values; otherwise what lifts the least of them to 1."""
    least = float(np.nanmin(values))
    # The second term keeps the sum positive where rounding would swallow the 1.
    return 0.0 if least > 0 else max(1.0, -least * 1e-12) - least


def logged(values: Floats, shift: float | None) -> Floats:
    """ln(value + shift), NaN where there is none. With no shift, the values as they are."""
    return values if shift is None else np.log(np.where(values + shift > 0, values + shift, np.nan))


def unlogged(values: Floats, shift: float | None) -> Floats:
    return values if shift is None else np.exp(values) - shift


def logged_name(name: str, shift: float | None) -> str:
    if shift is None:
        return name
    return f"ln({name} + {shift:.12g})" if shift else f"ln({name})"
