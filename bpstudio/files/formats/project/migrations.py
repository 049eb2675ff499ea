"""Each step takes a project from one version to the next. A released step never changes."""

from bpstudio.files.formats.released_defaults import kind_of_step, with_earlier_defaults
from bpstudio.files.formats.versions import Document, Migration


def _name_every_field(project: Document) -> Document:
    for dataset in project["datasets"]:
        _rename(dataset, codes="encoders")
        _unpack(dataset, "split", "train", "validation", "test")
    for experiment in project["experiments"]:
        _rename(experiment, recipe="settings", found_decay="estimated_decay")
        _rename(experiment, champion="best_restart", start_scores="restart_scores")
        if noise := experiment.pop("held_out_noise", ()):  # only Auto Fit left this
            made = {"steps": ["Made by Auto Fit."], "epoch": experiment["run"]["epoch"]}
            experiment["origin"] = made | {
                "learned": True,
                "shaped": True,
                "noise": noise,
                "out_of_fold": True,
            }
        _rename(network := experiment["network"], live="mask")
        names = ("units", "activation", "first_source")
        network["layers"] = [dict(zip(names, each, strict=True)) for each in network["layers"]]
        for run in filter(None, (experiment["run"], experiment["best_restart"])):
            _rename(run, memory="optimizer_state", signature="objective_key")
            _unpack(run, "seed", "seed", "restart")
            run["values"] = [run["values"] | {"index": index} for index in range(3)]
            _unpack(run, "values", "value", "first_value", "best_validation")
    for stage in project["timeline"]:
        _unpack(stage, "changes", "predicted", "measured", "retrained")
    return project | {"compare_settings": {}, "walk": {}}


def _to_version_3(project: Document) -> Document:
    for experiment in project["experiments"]:
        origin = experiment.get("origin", {})
        origin["steps"] = [{"kind": kind_of_step(s), "text": s} for s in origin.get("steps", ())]
        for name in filter(origin.get, ("seen", "shaped_by")):
            origin[name] = origin[name] | {"precision": {}}  # that of 32-bit floats throughout
    for dataset in project["datasets"]:
        settings = with_earlier_defaults(dataset["settings"])
        # An input that is named is never left out, whatever is now held against it.
        inputs = [e["name"] for e in dataset["encoders"] if e["type"] in ("number", "category")]
        dataset["settings"] = settings | {"input": inputs}
    return project


def _rename(record: Document, **new_names: str) -> None:
    record.update({new: record.pop(old) for old, new in new_names.items() if old in record})


def _unpack(record: Document, key: str, *names: str) -> None:
    record.update(zip(names, record.pop(key), strict=True))


STEPS: tuple[Migration, ...] = (_name_every_field, _to_version_3)
