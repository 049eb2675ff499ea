"""An update as a list of steps, each written when it is first asked for."""

from collections.abc import Callable
from functools import cache, partial
from itertools import product

from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.topology import BIAS
from bpstudio.study.walkthrough.arithmetic import Arithmetic
from bpstudio.study.walkthrough.chain import ChainRule
from bpstudio.study.walkthrough.newton import NewtonWalk
from bpstudio.study.walkthrough.notation import Step
from bpstudio.study.walkthrough.update import Update, Working

MOST_WEIGHTS = 120  # of a network that is written out in full
_MOST_LINKS = 40  # of one unit, in a bigger network


class Walk(Working):
    """The steps of one update, forward and then backward."""

    def __init__(
        self, update: Update, selected: int | None = None, source: int | None = None
    ) -> None:
        """List the steps. A big network shows only `selected`, with its link from `source`."""
        self.update, network = update, update.experiment.network
        topology, symbols = network.topology, update.symbols
        units, self.scope = topology.unit_ids.tolist()[topology.inputs :], ""
        if network.size > MOST_WEIGHTS:
            first_output = topology.layers[-1].units[0]
            units = [selected if selected is not None and selected in units else first_output]
            self.scope = f"Too big to write out: this is unit {symbols.names[units[0]]}"
        # From the outputs down, but each layer in its own order.
        back = sorted(units, key=lambda unit: -topology.place(unit)[0])
        links = [weight_index for unit in back for weight_index in network.entering(unit)]
        if self.scope:
            if len(links) > _MOST_LINKS:
                self.scope += f", with {_MOST_LINKS} of its {len(links):,} weights"
                first = sorted(links, key=lambda s: topology.sources[s] not in (source, BIAS))
                links = sorted(first[:_MOST_LINKS])
            self.scope += ". Click another unit to see its arithmetic."
        self.links = links

        arithmetic = Arithmetic(update, links)
        writers: list[Callable[[], Step]] = []
        for layer in topology.layers[1:]:
            here = [unit for unit in layer.units if unit in units]
            pairs = list(product(here, (arithmetic.weighted_sum, arithmetic.activation)))
            if not ACTIVATIONS[layer.activation].elementwise:  # each output needs every sum
                pairs = pairs[::2] + pairs[1::2]
            writers += [partial(write, unit) for unit, write in pairs]
        writers.append(arithmetic.row_error)
        writers += [partial(arithmetic.delta, unit) for unit in back]
        if len(update.rows) > 1:
            writers.append(arithmetic.total_error)
        for write in (arithmetic.gradient, arithmetic.change):
            writers += [partial(write, weight_index) for weight_index in links]
        self._writers = [cache(write) for write in writers]

    @property
    def heading(self) -> str:
        settings, count = self.update.settings, len(self.update.experiment.encoded.train)
        rows = f"Training row {self.update.row + 1:,} of {count:,}"
        if settings.rows != "this-row":
            rows += f"; the update is from all rows, {settings.rows.removeprefix('all-')}"
        return f"{rows}. {settings.definition}. Numbers are shown rounded. {self.scope}".strip()


def walk_of(update: Update, selected: int | None = None, source: int | None = None) -> Working:
    if (method := update.settings.method) == "newton":
        return NewtonWalk(update)
    return (ChainRule if method == "chain" else Walk)(update, selected, source)
