"""One weight's gradient by the chain rule, derived a factor at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.topology import BIAS
from bpstudio.study.walkthrough.arithmetic import Arithmetic
from bpstudio.study.walkthrough.notation import Quantity, Step, number
from bpstudio.study.walkthrough.update import Update, Working

_FORWARD: tuple[Quantity, ...] = ("a", "z")
_MOST_PATHS = 3  # that leave one unit and are each followed
_LONGEST = 330  # characters of the whole chain; past that, a factor stays as it is


class ChainRule(Working):
    """The steps from ∂E/∂w to its factors, then to δ, and then to the number."""

    def __init__(self, update: Update, unit: int | None = None, source: int | None = None) -> None:
        """Derive it for the link from `source` to `unit`, or else for the first not carrying 0."""
        self.update, network = update, update.experiment.network
        topology = self._topology = network.topology
        self._names, ids = update.symbols, topology.unit_ids.tolist()
        self.known = [(kind, each) for each in ids for kind in _FORWARD]
        self._z, self._delta = update.by_unit(update.shown.z), update.by_unit(update.shown.delta)
        units = sorted(ids[topology.inputs :], key=lambda each: each != unit)
        links = next(filter(None, map(network.entering, units)), [])
        links = [s for s in links if topology.sources[s] == source] or links
        self.links = sorted(links, key=lambda s: not self._z[topology.ends(s)[0]])[:1]
        if not self.links:
            self._writers = [lambda: Step("No weight", "", (), np.nan, "Connect some units.")]
            return
        self._E, self._w = "E_{n}" if len(update.rows) > 1 else "E", self._names.w(self.links[0])
        self._chain, self._followed = f"∂{self._E}/∂{self._w}", list[int]()
        with np.errstate(all="ignore"):
            self._derivation = list(self._derive(self.links[0]))
        arithmetic = Arithmetic(update, self.links)
        self._writers = [
            *(partial(self._derivation.__getitem__, n) for n in range(len(self._derivation))),
            *(cache(partial(arithmetic.delta, each)) for each in reversed(self._followed)),
            cache(partial(arithmetic.gradient, self.links[0])),
        ]

    @property
    def heading(self) -> str:
        link = "".join(f" for {self._names.link_name(link)}" for link in self.links)
        row = f"on training row {self.update.row + 1:,}"
        return f"The chain rule{link}, {row}. Click another link to derive its gradient."

    def _step(
        self, title: str, left: str, right: str, note: str, unit: int, links: Sequence[int] = ()
    ) -> Step:
        """Say that `left` is `right`, and put that into the whole chain."""
        whole, chain = f"∂{self._E}/∂{self._w}", self._chain.replace(left, right)
        shown = chain != self._chain and len(chain) <= _LONGEST
        self._chain = chain if shown else self._chain
        working = [f"{whole} = {chain}"] * (shown and left != whole)
        title = title.format(self._names.names[unit])
        return Step(title, f"{left} = {right}", working, np.nan, note, (unit,), tuple(links))

    def _derive(self, link: int) -> Iterator[Step]:
        (source, first), names, w = self._topology.ends(link), self._names, self._w
        whole, own, a = self._chain, f"∂{names.a(first)}/∂{w}", names.a(first)
        back, carried = f"∂{self._E}/∂{a}", "1" if source == BIAS else names.z(source)
        note = "The weight changes the error only through the sum that it enters."
        yield self._step("Via the sum of {}", whole, f"{back} × {own}", note, first, [link])
        note = "The sum holds the weight once, times the value that it carries. A bias carries 1."
        step = self._step("The last factor", own, carried, note, first, [link])
        yield _valued(step, self._z[source])
        due = {first}
        for unit in self._topology.unit_ids.tolist():  # each comes after all that feed it
            if unit in due:
                self._followed.append(unit)
                yield from self._through(unit, due)
        minus, delta = "−" * (self.update.settings.delta_sign < 0), names.delta(first)
        note = "Every weight into this unit shares that factor, so it is found once, outputs first."
        lines = [f"{whole} = {self._chain}", f"= {minus}{delta} × {carried}"]
        title = "Call the shared part δ"
        yield Step(title, f"{delta} = {minus}{back}", lines, np.nan, note, (first,), (link,))

    def _through(self, unit: int, due: set[int]) -> Iterator[Step]:
        """Expand ∂E/∂a of one unit, and add the units that the paths go on to."""
        topology, names, network = self._topology, self._names, self.update.experiment.network
        a, z, error = names.a(unit), names.z(unit), f"∂{self._E}/∂"
        outputs, row = topology.layers[-1].units, self.update.shown_row
        f = topology.activation_of(unit)
        if unit in outputs:
            loss, t = self.update.loss, row.targets[0, outputs.index(unit)]
            miss = loss.derivative_formula.format(r=f"{z} − {names.output('t', unit)}")
            miss = "0" if np.isnan(t) else "c × " * bool(row.sample_weight[0] != 1) + miss
            about = "t is the target." + " c is the weight of this row." * miss.startswith("c")
            if loss.cancels_derivative:
                note = f"With {loss.title}, the output's slope cancels. {about}"
                step = self._step("The error at {}", error + a, miss, note, unit)
                yield _valued(step, self._delta[unit])
                return
        slope, note = f"∂{z}/∂{a}", "The sum changes the error only through the unit's value."
        yield self._step("Via the value of {}", error + a, f"{error}{z} × {slope}", note, unit)
        formula, value = f.derivative_formula.format(z=z) or "1", np.array([self._z[unit]])
        step = self._step("The slope of {}", slope, formula, f"This is a {f.name} unit.", unit)
        yield _valued(step, float(np.mean(f.derivative(value))))
        if unit in outputs:
            size = loss.delta(ACTIVATIONS["linear"], value, np.array([t]))[0] * row.sample_weight[0]
            yield _valued(self._step("The error at {}", error + z, miss, about, unit), float(size))
            return
        leaving = network.leaving(unit)
        paths = {topology.ends(link)[1]: link for link in leaving}
        terms = [f"{error}{names.a(k)} × ∂{names.a(k)}/∂{z}" for k in paths]
        total = f"({' + '.join(terms)})" if len(terms) > 1 else "".join(terms) or "0"
        note = "The value reaches the error through each sum that it feeds, and the paths add up."
        factors = [(names.a(k), names.w(link), [link]) for k, link in paths.items()]
        if many := len(paths) > _MOST_PATHS:
            total = f"(Σ_{{k}} {error}a_{{k}} × ∂a_{{k}}/∂{z})"
            factors = [("a_{k}", f"w_{{k,{names.tag(unit)}}}", leaving)]
            note += f" k runs over {len(paths)} units. Only the first is followed, as all go alike."
        yield self._step("The paths from {}", error + z, total, note, unit, leaving)
        for fed, weight, lit in factors:
            note = "That sum holds the value once, times the weight between them."
            step = self._step("A link from {}", f"∂{fed}/∂{z}", weight, note, unit, lit)
            yield step if many else _valued(step, float(network.weights[lit[0]]))
        due.update(list(paths)[: 1 if many else None])


def _valued(step: Step, value: float) -> Step:
    formula = step.formula.removesuffix(f" = {number(value)}")
    return replace(step, formula=f"{formula} = {number(value)}", value=value)
