"""The race command."""

from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from bpstudio.cli import printing
from bpstudio.cli.flags import data_argument, flags, json_flag
from bpstudio.core.optimizers import OPTIMIZERS, Optimizer
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.reading import ReadOptions
from bpstudio.errors import StudioError
from bpstudio.study.evaluation.report import Report
from bpstudio.study.experiment.advice import training_notes
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.options import experiment_from, optimizer_settings_in
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.race.problems import NETWORK, RaceSettings
from bpstudio.study.race.race import Race, RaceSetup, racer
from bpstudio.wording import listed


@click.command()
@data_argument
@click.option(
    "--optimizers",
    default="gd,newton",
    metavar="NAME,NAME",
    help=f"Two or more of {', '.join(OPTIMIZERS)}. "
    "Each may carry its own settings, as in gd:rate=0.5:momentum=0.",
)
@flags(
    ReadOptions,
    DataSettings,
    Architecture,
    TrainingSettings,
    *OPTIMIZERS.values(),
    but=("restarts", "patience"),
)
@json_flag
def race(data: Path, optimizers: str, **options: Any) -> None:
    """Race optimisers from the same starting weights."""
    shared = {name: options.pop(name) for name in optimizer_settings_in(options)}
    entrants = tuple(_entrant(text, shared) for text in optimizers.split(",") if text.strip())
    if unused := [n for n in sorted(shared) if not any(n in dict(each) for each in entrants)]:
        raise StudioError(f"No entrant has the setting {listed(unused)}. Leave it out.")
    setup = RaceSetup(RaceSettings(problem=NETWORK), entrants)
    experiment = experiment_from(data, options)
    contest = Race.of(setup.changed(steps=experiment.setup.settings.epochs), experiment)
    for entrant in contest.entrants:
        if entrant.refusal:
            raise StudioError(entrant.refusal)
    with one_blas_thread(), tqdm(unit=" steps", leave=False, disable=None) as bar:
        while not contest.finished:
            contest = contest.advance()
            bar.update()
    notes = [*experiment.dataset.notes, *experiment.dataset.schema.guesses]
    notes += training_notes(experiment)
    if any(entrant.run.stop == "separation" for entrant in contest.entrants):
        notes.append("The classes are separable, so no finite weights are best. Add --decay 0.01.")
    printing.show({"runs": _runs(contest), "notes": notes}, _text)


def _entrant(text: str, shared: dict[str, Any]) -> Optimizer:
    name, *pairs = (part.strip().lower() for part in text.split(":"))
    if name not in OPTIMIZERS:
        raise StudioError(f'There is no optimiser "{name}". Choose {", ".join(OPTIMIZERS)}.')
    known = OPTIMIZERS[name].model_fields
    own = {key.replace("-", "_"): value for key, _, value in (p.partition("=") for p in pairs)}
    if foreign := sorted(set(own).difference(known)):
        raise StudioError(f"{name} has no setting {listed(foreign)}. It has {listed(list(known))}.")
    return racer(name, **{**{key: v for key, v in shared.items() if key in known}, **own})


def _runs(contest: Race) -> list[Report]:
    return [
        {
            "optimizer": entrant.optimizer.name,
            "title": title,
            "epochs": entrant.run.epoch,
            "loss": entrant.marks[-1].value,
            "cost": entrant.marks[-1].cost,
            "seconds": entrant.marks[-1].seconds,
            "stop": entrant.run.stop,
        }
        for entrant, title in zip(contest.entrants, contest.titles, strict=True)
    ]


def _text(report: Report) -> list[str]:
    return printing.records(report["runs"], "title", "epochs", "cost", "seconds", "loss", "stop")
