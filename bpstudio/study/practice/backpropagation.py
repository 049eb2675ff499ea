"""One update of any network as a calculation, with the slips that students make in it."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from bpstudio.core.topology import BIAS
from bpstudio.study.practice.calculation import Calculation, Quantity, Slip, Values
from bpstudio.study.walkthrough.update import Update


def update_calculation(update: Update) -> Calculation:
    """Name each a, z and δ of the shown row, its error E, each ∂E/∂w, and each new weight w′."""
    chain = _Chain(update)
    return Calculation(chain.given, (*chain.forward(), *chain.backward(), *chain.step()))


class _Chain:
    """The rules of one update, which read earlier quantities by their symbols."""

    def __init__(self, update: Update) -> None:
        self._update, self._network = update, update.experiment.network
        self._topology, self._names = self._network.topology, update.symbols
        self._loss, self._sign = update.loss, update.settings.delta_sign
        layers, row, names = self._network.layers, update.shown_row, self._names
        self._outputs, self._share = layers[-1].units, float(row.sample_weight[0])
        self._back = [unit for layer in reversed(layers[1:]) for unit in layer.units]
        links = (link for unit in self._back for link in self._network.entering(unit))
        self._links = {link: self._topology.ends(link) for link in links}
        self.given = dict(zip(map(names.z, layers[0].units), row.inputs[0].tolist(), strict=True))
        self._targets = [names.output("t", unit) for unit in self._outputs]
        self.given |= zip(self._targets, row.targets[0].tolist(), strict=True)
        self.given |= {names.w(link): float(self._network.weights[link]) for link in self._links}

    def _carried(self, v: Values, link: int) -> Any:
        source = self._links[link][0]
        return 1.0 if source == BIAS else v[self._names.z(source)]

    def _at_outputs(self, v: Values) -> list[Any]:
        """Return the outputs' sums, values and targets, each as units × rows."""
        names = map(self._names.a, self._outputs), map(self._names.z, self._outputs), self._targets
        return [_stacked(v, *each) for each in names]

    def forward(self) -> Iterator[Quantity]:
        def total(unit: int, slip: Slip | None, v: Values) -> Any:
            entering = self._network.entering(unit)
            links = (link for link in entering if not (slip and self._topology.is_bias[link]))
            return sum((v[self._names.w(link)] * self._carried(v, link) for link in links), 0.0)

        def value(unit: int, slip: Slip | None, v: Values) -> Any:
            layer, place = self._topology.place(unit)
            sums = _stacked(v, *map(self._names.a, self._network.layers[layer].units))
            values = sums if slip else self._topology.activation_of(unit).apply(sums)
            return values[place].squeeze()

        def error(v: Values) -> Any:
            return self._share * self._loss.of_rows(*self._at_outputs(v)).squeeze()

        for layer in self._network.layers[1:]:
            for unit in layer.units:
                yield Quantity.of(self._names.a(unit), partial(total, unit), Slip.BIAS)
            for unit in layer.units:
                yield Quantity.of(self._names.z(unit), partial(value, unit), Slip.ACTIVATION)
        halved = self._loss.likelihood == "gaussian"
        yield Quantity("E", error, {Slip.HALF: lambda v: 2 * error(v)} if halved else {})

    def backward(self) -> Iterator[Quantity]:
        for unit in self._back:
            rule = self._output_delta if unit in self._outputs else self._hidden_delta
            has_slope = self._topology.activation_of(unit).elementwise
            slips = [Slip.SLOPE, Slip.SLOPE_AT_OUTPUT] * has_slope
            slips += [Slip.NEW_WEIGHT] * (unit not in self._outputs)
            yield Quantity.of(self._names.delta(unit), partial(rule, unit), Slip.SIGN, *slips)

    def _slope(self, unit: int, slip: Slip | None, v: Values) -> Any:
        f, z = self._topology.activation_of(unit), _stacked(v, self._names.z(unit))
        slope = f.derivative(f.apply(z) if slip is Slip.SLOPE_AT_OUTPUT else z) * np.ones_like(z)
        return 1.0 if slip is Slip.SLOPE else slope.squeeze()

    def _output_delta(self, unit: int, slip: Slip | None, v: Values) -> Any:
        _, y, t = self._at_outputs(v)
        deltas = self._loss.delta(self._topology.activation_of(unit), y, t)
        delta = deltas[self._outputs.index(unit)].squeeze()
        if slip in (Slip.SLOPE, Slip.SLOPE_AT_OUTPUT):
            delta = delta * self._slope(unit, slip, v) / self._slope(unit, None, v)
        return delta * self._share * self._sign * (-1 if slip is Slip.SIGN else 1)

    def _hidden_delta(self, unit: int, slip: Slip | None, v: Values) -> Any:
        total = 0.0
        for link, (source, target) in self._links.items():
            if source == unit:
                weight, delta = v[self._names.w(link)], v[self._names.delta(target)]
                if slip is Slip.NEW_WEIGHT:
                    step = self._update.rates[link] * self._sign * delta * self._carried(v, link)
                    weight = weight - step
                total = total + weight * delta
        return total * self._slope(unit, slip, v) * (-1 if slip is Slip.SIGN else 1)

    def step(self) -> Iterator[Quantity]:
        update, rows = self._update, len(self._update.rows)
        own = Update(update.experiment, update.settings.changed(rows="this-row")).gradient
        others = update.gradient * update.divisor - own  # the other rows' sum, which is given
        besides = update.change + update.rates * update.gradient  # momentum and decay

        def gradient(link: int, slip: Slip | None, v: Values) -> Any:
            carried = 1.0 if slip is Slip.SOURCE else self._carried(v, link)
            total = self._sign * v[self._names.delta(self._links[link][1])] * carried + others[link]
            divisor = 1 if slip is Slip.SUM else rows if slip is Slip.MEAN else update.divisor
            return total / divisor

        def moved(link: int, slip: Slip | None, v: Values) -> Any:
            rate = 1 if slip is Slip.RATE else update.rates[link]
            rate = -rate if slip is Slip.UPHILL else rate
            weight = self._names.w(link)
            return v[weight] - rate * v[f"∂E/∂{weight}"] + besides[link]

        slips = [Slip.SOURCE, *[Slip.SUM, Slip.MEAN] * (rows > 1)]
        for link in self._links:
            yield Quantity.of(f"∂E/∂{self._names.w(link)}", partial(gradient, link), *slips)
        for link in self._links:
            yield Quantity.of(
                f"{self._names.w(link)}′", partial(moved, link), Slip.UPHILL, Slip.RATE
            )


def _stacked(values: Values, *symbols: str) -> Any:
    return np.array(np.broadcast_arrays(*(np.atleast_1d(values[each]) for each in symbols)), float)
