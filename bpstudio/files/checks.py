"""What is asked of both a model file and a project when they are opened."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field, ValidationError

from bpstudio.core.topology import Layer
from bpstudio.errors import StudioError
from bpstudio.study.experiment.architecture import LossName, matched_output

UnitId = Annotated[int, Field(ge=0, lt=10**7)]


def check_format(document: object, name: str, kind: str, version: int) -> None:
    """`name` is the file's, and `kind` is "model" or "project"."""
    if not isinstance(document, dict) or document.get("format") != f"bpstudio-{kind}":
        raise StudioError(f"{name} is not a Backprop Studio {kind} file.")
    if (found := document.get("format_version")) != version:
        raise StudioError(
            f"{name} has format version {found}, and this release reads version "
            f"{version}. If a newer release saved it, update Backprop Studio."
        )


def check_layers(layers: Sequence[Layer], loss: LossName) -> None:
    ids = [unit for layer in layers for unit in layer.units]
    if len(set(ids)) < len(ids):
        raise ValueError("two units have the same id")
    for index, layer in enumerate(layers):
        if index == len(layers) - 1 and loss == "cross-entropy":
            fits = layer.activation == matched_output(len(layer.units))
        else:
            fits = layer.activation != "softmax"
        if not fits:
            raise ValueError(f"layer {index} cannot be {layer.activation} under this loss")


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    reason = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {reason}" if place else reason
