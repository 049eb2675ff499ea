"""Each step takes a model file from one version to the next. A released step never changes."""

import math

from bpstudio.files.formats.released_defaults import kind_of_step, with_earlier_defaults
from bpstudio.files.formats.versions import Document, Migration


def _only_additions(model: Document) -> Document:
    """Change nothing, since each field that version 2 added may be absent."""
    return model


def _to_version_3(model: Document) -> Document:
    if not model.get("seen_rows"):  # the two came together, in version 2
        model = model | {"widen_for_missing": False}
    if isinstance(seen := model.get("seen_rows"), dict):
        model = model | {"seen_rows": seen | {"precision": {}}}  # that of 32-bit floats throughout
    if isinstance(training := model.get("training"), dict):
        model = model | {"training": _explicit_training(training)}
    if model.get("noise") and not model.get("intervals"):
        # Such a file gave even a log target's noise in raw units, at the target's centre.
        noise = list(model["noise"])
        for index, target in enumerate(model["outputs"].get("targets", ())[: len(noise)]):
            if target.get("log_shift") is not None:
                noise[index] /= math.exp(target["center"])
        model = model | {"intervals": "noise-only", "noise": noise}
    return model


def _explicit_training(training: Document) -> Document:
    if isinstance(training.get("data"), dict):
        training = training | {"data": with_earlier_defaults(training["data"])}
    if isinstance(training.get("made_by"), list):
        training = training | {"step_kinds": list(map(kind_of_step, training["made_by"]))}
    if training.get("table_rows") and not training.get("split_digest"):
        training = training | {"known_by_averages": True}
    return training


STEPS: tuple[Migration, ...] = (_only_additions, _to_version_3)
