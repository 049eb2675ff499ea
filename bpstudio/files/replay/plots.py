"""Which plots replay a training or a race, and the numbers that each is given."""

from collections.abc import Mapping, Sequence

import numpy as np

from bpstudio.colours import ENTRANT_PLACES, NEGATIVE, PART_COLOURS, SERIES
from bpstudio.core.backprop import outputs
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.files.html_text import tagged
from bpstudio.files.replay.error_plots import add_curves, add_surface
from bpstudio.files.replay.film import MOVING, Film, moving_layer
from bpstudio.files.replay.fit_plots import add_fit
from bpstudio.files.svg_charts import GREY, Axes, svg_network
from bpstudio.study.experiment.names import link_name, names_of
from bpstudio.study.pictures.score_charts import span_of
from bpstudio.study.race.problems import NETWORK
from bpstudio.study.race.race import Race
from bpstudio.study.workspace.activities.activity import Activity
from bpstudio.study.workspace.activities.race import Racing
from bpstudio.study.workspace.workspace import Workspace


def plotted(states: Sequence[Workspace], activity: Activity) -> Film:
    film = Film.of(map(activity.progress, states))
    with np.errstate(all="ignore"):
        (_add_race if isinstance(activity, Racing) else _add_training)(film, states)
    return film


def _add_training(film: Film, states: Sequence[Workspace]) -> None:
    frames, reshaping = [each.experiment for each in states], states[-1].session
    _add_diagram(film, "Network", [each.network for each in frames], list(map(names_of, frames)))
    add_fit(film, "Fit", frames)
    errors = [each.run.history.errors_at(each.run.kept_epoch) for each in frames]
    epochs = np.array([each.run.epoch for each in frames], float)
    by_epoch = not reshaping and bool((np.diff(epochs) >= 0).all())
    name, across = ("epoch", epochs) if by_epoch else ("frame", np.arange(float(len(frames))))
    colours, counts = {part: PART_COLOURS[part] for part in errors[-1]}, range(1, len(frames) + 1)
    curves = [(across, np.array([each.get(part, np.nan) for each in errors])) for part in colours]
    add_curves(film, (name, "error"), curves, [counts] * len(curves), colours)
    last = frames[-1]
    if not reshaping and (free := last.network.free.tolist()):
        names = [link_name(last, each) for each in free] if len(free) <= 2 else []
        path, objective = np.array([each.run.weights for each in frames]), last.setup.objective
        add_surface(film, objective, [path], [counts], {"path": NEGATIVE}, names)


def _add_race(film: Film, states: Sequence[Workspace]) -> None:
    races = [each.race for each in states]
    colours = {label: SERIES[ENTRANT_PLACES[i]] for i, label in enumerate(races[-1].labels)}
    problem, objective = races[-1].problem, races[-1].problem.objective
    curves, paths, counts = [], [], []
    for index, entrant in enumerate(races[-1].entrants):
        # Each trail passes through every frame's own point.
        heads = (race.entrants[index].marks[-1] for race in races)
        by_step = {mark.step: mark for mark in (*entrant.marks, *heads)}
        steps = np.array(sorted(by_step))
        curves.append((steps, np.array([by_step[step].value for step in steps])))
        paths.append(np.array([by_step[step].weights for step in steps]))
        counts.append([int(steps.searchsorted(race.step, "right")) for race in races])
    add_surface(film, objective, paths, counts, colours, problem.names, problem.box)
    add_curves(film, ("step", objective.quantity), curves, counts, colours)
    if not isinstance(objective, NetworkObjective):
        return
    network, label, experiment = objective.network, races[-1].labels[0], states[0].experiment
    firsts = [network.with_free_weights(r.entrants[0].marks[-1].weights) for r in races]
    on_own_data = states[0].race_setup.settings.problem == NETWORK
    names = names_of(experiment) if on_own_data else {0: "x", 1: "y"}
    _add_diagram(film, f"Network: {label}", firsts, [names] * len(races))
    if on_own_data:
        add_fit(film, f"Fit: {label}", [experiment.with_network(each) for each in firsts])
    else:
        _add_entrants_fits(film, objective, races, colours)


def _add_entrants_fits(
    film: Film, objective: NetworkObjective, races: Sequence[Race], colours: Mapping[str, str]
) -> None:
    """Plot each entrant's fit to a built-in problem, which has one input and one output."""
    x, t = objective.rows.inputs[:, 0], objective.rows.targets[:, 0]
    axes, xs = Axes(span_of(x), span_of(t)), np.linspace(x.min(), x.max(), 50)
    topology = objective.network.topology
    shapes = (
        [
            axes.line(xs, outputs(topology, each.marks[-1].weights, xs[:, None])[:, 0], colour)
            for each, colour in zip(race.entrants, colours.values(), strict=True)
        ]
        for race in races
    )
    film.add(axes.figure("Fit", ("x", "y"), colours, moving_layer(axes.dots(x, t, GREY))), shapes)


def _add_diagram(
    film: Film, title: str, networks: Sequence[Network], names: Sequence[Mapping[int, str]]
) -> None:
    note = "<figcaption>Blue weights are positive, and orange ones negative.</figcaption>"
    drawn = f'<figure>{tagged("h3", title)}<svg viewBox="0 0 420 325">{MOVING}</svg>{note}</figure>'
    film.add(drawn, ([svg_network(*each, width=420)] for each in zip(networks, names, strict=True)))
