"""The moments of a run that a recording shows."""

from bisect import bisect_right
from itertools import islice, product

import numpy as np

from bpstudio.limits import Limit
from bpstudio.progress import check_cancelled
from bpstudio.study.workspace.activities.activity import Activity
from bpstudio.study.workspace.workspace import Workspace

FRAMES = Limit(300, "frames", "Ask for fewer.")
USUAL_FRAMES = 50
_GROWTH = 1.015  # between the steps that are kept, so that the early, fast part is seen


def frames_by_hand(state: Workspace, most: int) -> list[Workspace]:
    """Return the state, and then each weight in turn raised by 1 and lowered by 1."""
    network, frames = state.experiment.network, [state]
    for link, by in islice(product(network.free, (1, -1)), most - 1):
        moved = network.with_weights(network.weights + by * (np.arange(len(network.mask)) == link))
        frames.append(state.with_experiment(state.experiment.with_network(moved)))
    return frames


def recorded_frames(state: Workspace, activity: Activity, most: int) -> list[Workspace]:
    """Run from the start and choose at most so many states, with the first and the last."""
    FRAMES.check(most, "This recording")
    state = activity.resumed(activity.rewound(state))
    kept, steps, due = [state], [0], 1.0
    for step in range(1, activity.most_recorded + 1):
        check_cancelled()
        if activity.finished(state):
            break
        before, state = activity.landmark(state), activity.advance(state)
        if step >= due if before is None else activity.landmark(state) != before:
            kept.append(state)
            steps.append(step)
            due = step * _GROWTH
    kept[-1:] = [kept[0], state] if len(kept) == 1 and state is not kept[0] else [state]
    if len(kept) <= most or most < 2:
        return kept[-most:]
    if activity.landmark(state) is not None:
        return [kept[round(at)] for at in np.linspace(0, len(kept) - 1, most).tolist()]
    chosen = [0]
    for left in range(most - 1, 0, -1):  # each time by the factor that would just reach the end
        here = max(steps[chosen[-1]], 0.5)
        wanted = bisect_right(steps, here * (steps[-1] / here) ** (1 / left) * (1 + 1e-9)) - 1
        chosen.append(min(max(wanted, chosen[-1] + 1), len(kept) - left))
    return [kept[index] for index in chosen]
