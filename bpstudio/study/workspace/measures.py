"""The named numbers of a workspace that a lesson can speak of."""

import math
import re
from collections.abc import Callable, Iterable

from bpstudio.study.evaluation.scores import score
from bpstudio.study.slides import SLIDES
from bpstudio.study.slides.slide import drawing_of
from bpstudio.study.workspace.workspace import Workspace


def _scored(part: str, field: str) -> Callable[[Workspace], float | None]:
    return lambda s: getattr(score(s.experiment, s.experiment.encoded.parts[part]), field, None)


def _figure(name: str) -> Callable[[Workspace], float | None]:
    return lambda s: drawing_of(s.slide).figures[name] if name in s.slide.measures else None


# A yes is 1 and a no is 0. A race's measures are those of its first entrant.
MEASURES: dict[str, Callable[[Workspace], float | None]] = {
    "accuracy": _scored("train", "accuracy"),
    "validation_accuracy": _scored("validation", "accuracy"),
    "test_accuracy": _scored("test", "accuracy"),
    "error": _scored("train", "loss"),
    "validation_error": _scored("validation", "loss"),
    "test_error": _scored("test", "loss"),
    "epoch": lambda s: s.experiment.run.epoch,
    "finished": lambda s: s.experiment.finished,
    "weights": lambda s: s.experiment.network.size,
    "hidden_units": lambda s: sum(s.experiment.network.topology.hidden),
    "by_hand": lambda s: s.experiment.origin.by_hand and not s.experiment.trained,
    "steps": lambda s: s.race.entrants[0].run.epoch,
    "converged": lambda s: s.race.entrants[0].run.stop == "converged",
    "race_error": lambda s: s.race.entrants[0].run.point.value,
    "race_rate": lambda s: getattr(s.race.entrants[0].optimizer, "rate", None),
    **{name: _figure(name) for kind in SLIDES.values() for name in kind.measures},
}
_YES_OR_NO = ("finished", "by_hand", "converged")
_LABELS = {  # where a name is more than its words
    "by_hand": "set by hand",
    "race_error": "error",
    "race_rate": "learning rate",
    "first_gradient": "first layer's gradient",
    "first_to_last": "ratio of the first layer's gradient to the last's",
}


def in_words(rule: str) -> str:
    """Rewrite a rule over the measures with their labels, and with yes and no for 1 and 0."""
    yes_or_no = rf"\b({'|'.join(_YES_OR_NO)})\s*=\s*([01])(?!\.?\d)"
    rule = re.sub(yes_or_no, lambda m: f"{m[1]} = {'yes' if m[2] == '1' else 'no'}", rule)
    return re.sub(r"\w+", lambda m: _LABELS.get(m[0], m[0].replace("_", " ")), rule)


def measured(names: Iterable[str], state: Workspace) -> dict[str, float]:
    """Work out these measures. One that does not apply is NaN, which meets no rule."""
    found = {name: MEASURES[name](state) for name in names}
    return {name: math.nan if value is None else float(value) for name, value in found.items()}
