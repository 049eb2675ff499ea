"""One step of Newton's method, written out. With no hidden layer it is IRLS."""

import math
from functools import cached_property

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.linear_algebra import generalised_inverse, solve_least_norm, without_rounding
from bpstudio.core.objective import Point
from bpstudio.core.optimizers.newton import Newton
from bpstudio.errors import StudioError
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.raw_weights import training_units
from bpstudio.study.walkthrough.notation import MOST_TERMS, Step, matrix, number
from bpstudio.study.walkthrough.update import Update, Working
from bpstudio.wording import counted, figure, joined

_MOST_WEIGHTS = 300


class NewtonWalk(Working):
    """The steps from the predictions to the new weights. Vectors hold the free weights."""

    def __init__(self, update: Update) -> None:
        self.update, experiment = update, update.experiment
        self._objective, self._weights = experiment.setup.objective, experiment.run.weights
        chosen = experiment.setup.optimizer
        self._newton = chosen if isinstance(chosen, Newton) else Newton()
        self.links: list[int] = experiment.network.free.tolist()
        self._is_irls = self._objective.canonical and self._objective.topology.outputs == 1
        writers = [self._error, self._gradient, self._hessian, self._solve, self._change]
        if self._is_irls:
            writers[:1] = [self._design, self._predictions, self._row_weights]
        self._writers = writers if 0 < len(self.links) <= _MOST_WEIGHTS else [self._too_large]

    @property
    def heading(self) -> str:
        name = "IRLS" if self._is_irls else "Newton's method"
        rows = counted(len(self._objective.rows), "training row")
        return f"{name}, on N = {rows}. Numbers are shown rounded."

    def applied(self) -> Experiment:
        experiment = self.update.experiment
        if not 0 < len(self.links) <= _MOST_WEIGHTS:
            raise StudioError(self._too_large().note)
        if not np.isfinite(self._arrival.value):
            raise StudioError("This step overflows. Turn on Damped on the Train tab, or Reset.")
        return experiment.with_network(experiment.network.with_free_weights(self._arrival.weights))

    @cached_property
    def _start(self) -> Point:
        return self._objective.at(self._weights)

    @cached_property
    def _arrival(self) -> Point:
        """The point that the optimiser's own step reaches."""
        with np.errstate(all="ignore"):
            return self._newton.step(self._objective, self._start, {}, np.random.default_rng).point

    @cached_property
    def _g(self) -> Floats:
        return self._objective.gradient_at(self._start)

    @cached_property
    def _h(self) -> Floats:
        return without_rounding(self._objective.hessian(self._weights))

    @cached_property
    def _direction(self) -> Floats:
        finite = np.isfinite(self._h).all() and np.isfinite(self._g).all()
        return solve_least_norm(self._h, -self._g) if finite else np.full(len(self._g), np.nan)

    @cached_property
    def _first_rows(self) -> tuple[Floats, Floats, Floats]:
        """X, y and t of the rows that are written, and of one more to show that there are more."""
        predictor, rows = self.update.experiment.predictor, self._objective.rows[: MOST_TERMS + 1]
        design = np.column_stack([rows.inputs, np.ones(len(rows))])[:, self.links]
        return design, predictor.network_outputs(rows.inputs), rows.targets

    def _order(self) -> str:
        names = [self.update.symbols.link_name(link) for link in self.links[:MOST_TERMS]]
        return f"The weights, in order: {joined(names, len(self.links), MOST_TERMS)}."

    def _design(self) -> Step:
        design, _, targets = self._first_rows
        working = f"X = {matrix(design)} t = {matrix(targets)} w = {matrix(self._weights)}"
        units = training_units(self.update.experiment)
        note = f"X has a row for each training row: its {units}, and 1 for a bias. {self._order()}"
        return Step("Inputs, targets and weights", "X, t, w", [working], np.nan, note)

    def _predictions(self) -> Step:
        design, y, _ = self._first_rows
        formula = self._objective.output.formula.format(a="Xw", factor="Xw")
        frozen = self.update.experiment.network.frozen.any()
        sums = "" if frozen else f"Xw = {matrix(design @ self._weights)} "
        note = f"The error E is {figure(self._start.value, 6)}."
        note += " Frozen weights add their part to each sum." * bool(frozen)
        working = f"{sums}y = {matrix(y)}"
        return Step("Predictions", f"y = {formula}", [working], self._start.value, note)

    def _row_weights(self) -> Step:
        output, y = self._objective.output, self._first_rows[1]
        slope = output.derivative_formula.format(z="y_{n}") or "1"
        note = (
            "Every row weighs the same, so this is least squares, and one step ends it."
            if output.is_identity
            else "R is diagonal. Doubtful rows weigh most: hence reweighted least squares."
        )
        working = [f"R_{{nn}} = {matrix(output.derivative(y))}"]
        return Step("Row weights", f"R_{{nn}} = {slope}", working, np.nan, note)

    def _error(self) -> Step:
        working = [f"w = {matrix(self._weights)} E = {number(self._start.value)}"]
        formula = "E = (Σ_{n} E_{n}) / N" + " + ½ λ Σ w^{2}" * bool(self._objective.decay)
        return Step("Error", formula, working, self._start.value, self._order())

    def _irls_terms(self, decay_term: str) -> tuple[str, str, str]:
        """Return the terms that row weights and decay add to a formula, and a note on them."""
        decay, balanced = self._objective.decay, (self._objective.rows.sample_weight != 1).any()
        note = f" The decay λ is {figure(decay)}, and 0 for the bias." * bool(decay)
        note += " The diagonal C holds each row's weight." * bool(balanced)
        return "C" * bool(balanced), decay_term * bool(decay), note

    def _gradient(self) -> Step:
        formula, note = "g_{i} = ∂E/∂w_{i}", "Backpropagation finds it."
        working = f"g = {matrix(self._g)}"
        if self._is_irls:
            (c, decay, note), (_, y, t) = self._irls_terms(" + λw"), self._first_rows
            formula = f"g = X^{{T}}{c}(y − t) / N{decay}"
            working = f"y − t = {matrix(y - t)} {working}"
        note = f"{note} Its length is {figure(size := float(np.linalg.norm(self._g)))}."
        return Step("Gradient", formula, [working], size, note.strip())

    def _hessian(self) -> Step:
        formula, note = "H_{ij} = ∂^{2}E/∂w_{i}∂w_{j}", "A second backward pass finds it exactly."
        if self._is_irls:
            c, decay, note = self._irls_terms(" + λI")
            formula = f"H = X^{{T}}{c}RX / N{decay}"
            note = f"N cancels in the next step, so books leave it out.{note}"
        return Step("Hessian", formula, [f"H = {matrix(self._h)}"], np.nan, note)

    def _solve(self) -> Step:
        working = [f"{matrix(self._h)} d = {matrix(-self._g)}", f"d = {matrix(self._direction)}"]
        note = "The quadratic with this slope and curvature is level at w + d."
        if np.isfinite(self._h).all() and generalised_inverse(self._h)[1].size:
            note += " H is singular, so d is the shortest of the solutions."
        return Step("Solve", "H d = −g", working, math.hypot(*self._direction), note)

    def _change(self) -> Step:
        d, change = self._direction, self._arrival.weights - self._weights
        share = float(change @ d / (d @ d)) if d.any() else 1.0
        before, after = (figure(each.value, 6) for each in (self._start, self._arrival))
        note = f"The error goes from {before} to {after}."
        if not np.allclose(change, share * d, rtol=1e-6, atol=1e-12):
            formula = "w ← w + Δw"
            note += " H is not positive definite, so damping adds to its diagonal and solves again."
        elif not math.isclose(share, 1, rel_tol=1e-6):
            formula = f"w ← w + {number(share)} d"
            note += " The whole step would not lower it enough, so damping shortens it."
        else:
            formula = "w ← w + d"
        working = (
            f"w ← {matrix(self._weights)} + {matrix(change)} = {matrix(self._arrival.weights)}"
        )
        return Step("Update", formula, [working], self._arrival.value, note)

    def _too_large(self) -> Step:
        note = f"This is written out for 1 to {_MOST_WEIGHTS} free weights. Use fewer units."
        return Step("Too large", "H d = −g", [], np.nan, note)
