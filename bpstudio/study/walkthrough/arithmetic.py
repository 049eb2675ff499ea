"""Each kind of step, as a formula and then with its numbers."""

from functools import cached_property

import numpy as np

from bpstudio.core.backprop import row_blocks
from bpstudio.core.topology import BIAS
from bpstudio.study.walkthrough.notation import MOST_TERMS, Step, abridged, factor, number, product
from bpstudio.study.walkthrough.update import NUDGE, Update

_FACTORS = {0.5: "½{times}", 1: "", -1: "−"}


class Arithmetic:
    """Writes out the steps of one update."""

    def __init__(self, update: Update, links: list[int]) -> None:
        """Prepare to write the steps, with gradients for the weights in `links`."""
        self.update, self._symbols, self._links = update, update.symbols, links
        self._network = update.experiment.network
        topology = self._topology = self._network.topology
        self._at = {unit: index for index, unit in enumerate(topology.unit_ids.tolist())}
        self._outputs = topology.layers[-1].units
        self._sign = update.settings.delta_sign
        self._weight = float(update.shown_row.sample_weight[0])
        self._row_weight = (("c", self._weight),) * (self._weight != 1)
        self._z = update.by_unit(update.shown.z)
        self._delta = update.by_unit(self._sign * update.shown.delta)
        self._error, self._loss = float(update.shown.errors[0]), update.loss

    def _a(self, unit: int) -> float:
        weights, entering = self._network.weights, self._network.entering(unit)
        return float(sum(weights[s] * self._z[self._topology.ends(s)[0]] for s in entering))

    def weighted_sum(self, unit: int) -> Step:
        names = self._symbols
        entering, w, a = self._network.entering(unit), self._network.weights, self._a(unit)
        links = [(s, self._topology.ends(s)[0]) for s in entering if not self._topology.is_bias[s]]
        terms = [w[weight_index] * self._z[source] for weight_index, source in links]
        symbols = [" + ".join(f"{names.w(s)} {names.z(i)}" for s, i in links) or "0"]
        if len(links) > MOST_TERMS:
            symbols = [f"Σ_{{i}} w_{{{self._symbols.tag(unit)},i}} z_{{i}}"]
        numbers = [abridged(lambda n: product(w[links[n][0]], self._z[links[n][1]]), terms)]
        for bias in entering[len(links) :]:
            symbols.append(self._symbols.w(bias))
            numbers.append(factor(w[bias]))
        renamed = [i for _, i in links[:MOST_TERMS] if names.tag(i) != names.names[i]]
        note = "".join(f"{names.tag(i)} is {names.names[i]}. " for i in renamed)
        reads_inputs = any(self._at[i] < self._topology.inputs for _, i in links)
        if reads_inputs and self.update.experiment.dataset.settings.scale_inputs:
            note += "Inputs are scaled, as the network sees them."
        return Step(
            f"Weighted sum of {self._symbols.names[unit]}",
            f"{names.a(unit)} = {' + '.join(symbols)}",
            (f"= {' + '.join(numbers)}", f"= {number(a)}"),
            a,
            note.strip(),
            (unit,),
            tuple(entering),
            finds="a",
            symbol=self._symbols.a(unit),
        )

    def activation(self, unit: int) -> Step:
        f, a, z = self._topology.activation_of(unit), self._a(unit), self._z[unit]
        symbol = self._symbols.a(unit)
        formula = f.formula.format(a=symbol, factor=symbol)
        filled = f.formula.format(a=number(a), factor=factor(a))
        if not f.elementwise:
            logits = [self._a(each) for each in self._outputs]
            powers = np.exp(logits).tolist()
            below = abridged(lambda k: f.formula.format(a=number(logits[k])), powers)
            formula += " / Σ_{k} " + f.formula.format(a="a_{k}")
            filled += f" / ({below})"
        return Step(
            f"Activation of {self._symbols.names[unit]}",
            f"{self._symbols.z(unit)} = {formula}",
            tuple(dict.fromkeys((f"= {filled}", f"= {number(z)}"))),
            z,
            f"This is a {f.name} unit.",
            (unit,),
            finds="z",
            symbol=self._symbols.z(unit),
        )

    def row_error(self) -> Step:
        t = self.update.shown_row.targets[0]
        y, a = np.array([(self._z[unit], self._a(unit)) for unit in self._outputs]).T
        size, term = self._loss.formula(len(y))
        values = self._loss.terms(a[:, None], y[:, None], t[:, None])[:, 0] / size
        # A logarithm needs more digits, and terms of 0 × ln are left out.
        probabilities = self._loss.likelihood == "categorical"
        shown = np.flatnonzero(t) if probabilities and len(y) > 1 else np.flatnonzero(~np.isnan(t))
        numbers = [(number(y[k], 8 if probabilities else 5), factor(t[k])) for k in shown]
        filled = abridged(
            lambda k: term.format(y=numbers[k][0], t=numbers[k][1], times=" × "),
            values[shown].tolist(),
        )
        formula = term.format(y="y", t="t", times=" ")
        if len(y) > 1:
            formula, filled = "Σ_{k} " + term.format(y="y_{k}", t="t_{k}", times=" "), f"({filled})"
        formula = _FACTORS[size].format(times=" ") + formula
        filled = _FACTORS[size].format(times=" × ") + filled
        note = "t is the target, in the network's units."
        if np.isnan(t).any():
            note += " The sum leaves out any target that this row lacks."
        if self._weight != 1:
            formula, filled = f"c × ({formula})", f"{factor(self._weight)} × ({filled})"
            note += " c is the weight of this row."
        symbol = "E_{n}" if len(self.update.rows) > 1 else "E"
        working = (f"= {filled}", f"= {number(self._error)}")
        return Step(
            "Error of this row",
            f"{symbol} = {formula}",
            working,
            self._error,
            note,
            self._outputs,
            symbol="E",
            given=self._row_weight,
        )

    def delta(self, unit: int) -> Step:
        z, w, tag = self._z[unit], self._network.weights, self._symbols.tag(unit)
        slope = self._topology.activation_of(unit).derivative_formula
        note = f"δ = {self.update.settings.sign}."
        leaving = self._network.leaving(unit)
        if unit in self._outputs:
            t = self.update.shown_row.targets[0, self._outputs.index(unit)]
            if np.isnan(t):
                title = f"δ of {self._symbols.names[unit]}"
                note = "This row lacks that target, so the output has no error to pass back."
                return Step(title, f"δ_{{{tag}}} = 0", ("= 0",), 0.0, note, (unit,), finds="delta")
            symbols = (self._symbols.z(unit), self._symbols.output("t", unit))[:: self._sign]
            first, second = (z, t)[:: self._sign]
            formula = self._loss.derivative_formula.format(r=" − ".join(symbols))
            filled = self._loss.derivative_formula.format(r=f"{number(first)} − {factor(second)}")
            if self._loss.cancels_derivative:
                slope, note = "", f"{note} With {self._loss.title}, the output's slope cancels."
            if self._weight != 1:
                formula, filled = f"c × {formula}", f"{factor(self._weight)} × {filled}"
        else:
            pairs = [(w[i], self._delta[self._topology.ends(i)[1]]) for i in leaving]
            formula = f"(Σ_{{k}} w_{{k,{tag}}} δ_{{k}})"
            filled = f"({abridged(lambda k: product(*pairs[k]), [a * b for a, b in pairs])})"
            note += " k runs over the units that this one feeds."
        if slope:
            slope = f" × {slope}"
            note += " After the first bracket comes the activation's slope."
        return Step(
            f"δ of {self._symbols.names[unit]}",
            f"δ_{{{tag}}} = {formula}{slope.format(z=self._symbols.z(unit))}",
            (f"= {filled}{slope.format(z=factor(z))}", f"= {number(self._delta[unit])}"),
            self._delta[unit],
            note,
            (unit,),
            tuple(leaving),
            finds="delta",
            symbol=f"δ_{{{tag}}}",
            given=self._row_weight * (unit in self._outputs),
        )

    @cached_property
    def _by_row(self) -> tuple[list[float], dict[int, list[float]], dict[int, list[float]]]:
        """Each row's error, and the z and δ at the ends of the links that are written out."""
        rows, errors = self.update.rows, []
        z: dict[int, list[float]] = {self._topology.ends(s)[0]: [] for s in self._links}
        delta: dict[int, list[float]] = {self._topology.ends(s)[1]: [] for s in self._links}
        for block in row_blocks(self._topology, len(rows)):
            done = self.update.over(rows[block])
            errors += done.errors.tolist()
            for unit, kept in z.items():
                kept += [1.0] * len(done.errors) if unit == BIAS else list(done.z[self._at[unit]])
            for unit, kept in delta.items():
                kept += list(self._sign * done.delta[self._at[unit]])
        return errors, z, delta

    def _over_rows(self, symbols: str, numbers: str) -> tuple[str, str]:
        if len(self.update.rows) == 1:
            return symbols, numbers
        if self.update.divisor == 1:
            return f"Σ_{{n}} {symbols}", f"({numbers})"
        return f"(Σ_{{n}} {symbols}) / N", f"({numbers}) / {self.update.divisor}"

    def total_error(self) -> Step:
        errors, total = self._by_row[0], self.update.error()
        formula, filled = self._over_rows("E_{n}", abridged(lambda n: factor(errors[n]), errors))
        working = (f"= {filled}", f"= {number(total)}")
        note = "Every row n goes forward and back in the same way, with the same weights."
        return Step("Error of all rows", f"E = {formula}", working, total, note, self._outputs)

    def gradient(self, weight_index: int) -> Step:
        (source, target), update = self._topology.ends(weight_index), self.update
        z, delta = self._by_row[1][source], self._by_row[2][target]
        symbols = self._symbols.delta(target)
        symbols += "" if source == BIAS else f" {self._symbols.z(source)}"
        terms = abridged(lambda n: product(delta[n], z[n]), np.multiply(delta, z).tolist())
        formula, filled = self._over_rows(symbols, terms)
        minus, value = "−" * (self._sign < 0), float(update.gradient[weight_index])
        others = float(np.delete(np.multiply(delta, z), update.row).sum()) if len(z) > 1 else 0.0
        given = (f"Σ {symbols} of the other rows", others), ("N", update.divisor)
        estimate, w = update.estimate(weight_index), self._symbols.w(weight_index)
        return Step(
            f"Gradient of {self._symbols.link_name(weight_index)}",
            f"∂E/∂{w} = {minus}{formula}",
            (
                f"= {minus}{filled}",
                f"= {number(value, 8)}",
                f"(E({w} + ε) − E({w} − ε)) / (2ε) = {number(estimate, 8)}",
            ),
            value,
            f"The last line is the finite-difference estimate, with ε = {NUDGE:.5f}.",
            (target,),
            (weight_index,),
            estimate,
            symbol=f"∂E/∂{w}",
            given=given[: (len(z) > 1) + (update.divisor > 1)],
        )

    def change(self, weight_index: int) -> Step:
        update, w = self.update, self._symbols.w(weight_index)
        weight, lit = self._network.weights[weight_index], (self._topology.ends(weight_index)[1],)
        title = f"Change of {self._symbols.link_name(weight_index)}"
        if self._network.frozen[weight_index]:
            working = (f"{w} = {number(weight)}",)
            return Step(title, f"Δ{w} = 0", working, 0.0, "It is frozen.", lit, (weight_index,))
        rate, change = update.rates[weight_index], update.change[weight_index]
        terms = [("−η ∂E/∂" + w, "−", [rate, update.gradient[weight_index]])]
        notes, given = ["η is the learning rate"], [("η", rate)]
        if rate != update.descent.learning_rate:
            notes[0] += f", times {rate / update.descent.learning_rate:.5g} for this unit"
        if momentum := update.descent.momentum:
            terms.append((f" + μ Δ{w}^{{last}}", " + ", [momentum, update.velocity[weight_index]]))
            notes.append("μ is the momentum")
            given += [("μ", momentum), (f"Δ{w}^{{last}}", update.velocity[weight_index])]
        if decay := update.experiment.setup.objective.decays[weight_index]:
            terms.append((f" − η λ {w}", " − ", [rate, decay, weight]))
            notes.append("λ is the weight decay")
            given += [("λ", decay), (w, weight)]
        elif update.experiment.setup.decay:
            notes.append("a bias does not decay")
        parts = [np.prod(values) * (-1 if "−" in sign else 1) for _, sign, values in terms]
        each = f"= {' + '.join(map(factor, parts))} " if len(parts) > 1 else ""
        return Step(
            title,
            f"Δ{w} = {''.join(symbols for symbols, _, _ in terms)}",
            (
                "= " + "".join(sign + product(*values) for _, sign, values in terms),
                f"{each}= {number(change)}",
                f"{w} ← {number(weight)} + {factor(change)} = {number(weight + change)}",
            ),
            float(change),
            "; ".join(notes) + ".",
            lit,
            (weight_index,),
            symbol=f"Δ{w}",
            given=tuple(given),
        )
