"""Between a model's provenance and the `training` part of its file, which nothing checks."""

from dataclasses import replace
from typing import Any, TypeVar, get_args

import numpy as np

from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.core.run import Stop
from bpstudio.data.data_settings import DataSettings
from bpstudio.errors import StudioError
from bpstudio.settings import Settings
from bpstudio.study.experiment.origin import Step, StepKind
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.model.provenance import Provenance

S = TypeVar("S", bound=Settings)


def training_document(provenance: Provenance) -> dict[str, Any]:
    optimizer, decay = provenance.optimizer, provenance.estimated_decay
    return {
        "table": provenance.table,
        "table_rows": provenance.table_rows,
        "file_digests": list(provenance.digests),
        "data": provenance.data.model_dump(mode="json"),
        "recipe": provenance.settings.model_dump(mode="json"),
        "optimizer": optimizer and {"name": optimizer.name, **optimizer.model_dump(mode="json")},
        **({} if decay is None else {"found_decay": decay}),
        "headline": provenance.headline,
        "made_by": [step.text for step in provenance.steps],
        "step_kinds": [step.kind for step in provenance.steps],
        "split_digest": provenance.split_digest,
        "epochs": provenance.epochs,
        "stop": provenance.stop,
        **provenance.scores,
    }


def provenance_from(training: dict[str, Any]) -> Provenance:
    """Read how a model was trained. What is absent or odd takes its default, and never fails."""

    def entry(key: str, kind: type, default: Any = None) -> Any:
        return training[key] if isinstance(training.get(key), kind) else default

    def settings(kind: type[S], key: str) -> S:
        return kind.of(**{n: v for n, v in entry(key, dict, {}).items() if n in kind.model_fields})

    decay, stop = entry("found_decay", float, 0.0), training.get("stop")
    optimizer = OPTIMIZERS.get(str(entry("optimizer", dict, {}).get("name")))
    made_by, given = entry("made_by", list, ()), entry("step_kinds", list, [])
    kinds: list[Any] = [k if k in get_args(StepKind) else "other" for k in given]
    kinds += ["other"] * len(made_by)
    known = Provenance(
        table=entry("table", str),
        table_rows=entry("table_rows", int),
        digests=tuple(map(str, entry("file_digests", list, ()))),
        estimated_decay=decay if 0 < decay < np.inf else None,
        epochs=max(entry("epochs", int, 0), 0),
        stop=stop if stop in get_args(Stop) else None,
        scores={part: entry(part, dict) for part in ("train", "validation", "test")},
        headline=entry("headline", str, ""),
        steps=tuple(Step(k, str(text)) for text, k in zip(made_by, kinds, strict=False)),
        split_digest=entry("split_digest", str),
        known_by_averages=entry("known_by_averages", bool, False),
        as_read=training,
    )
    try:
        return replace(
            known,
            data=settings(DataSettings, "data"),
            settings=settings(TrainingSettings, "recipe"),
            optimizer=settings(optimizer, "optimizer") if optimizer else None,
        )
    except StudioError as error:
        return replace(known, settings_problem=str(error))
