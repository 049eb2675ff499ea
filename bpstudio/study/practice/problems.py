"""Problems with small numbers, drawn afresh each time, and worked by the code that trains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from bpstudio.core.landscapes import Quadratic
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.optimizers.newton import Newton
from bpstudio.core.run import Stopping, advance, begin
from bpstudio.core.structure.saliency import damage_saliencies
from bpstudio.settings import setting
from bpstudio.study.experiment.architecture import ActivationName
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.practice.backpropagation import update_calculation
from bpstudio.study.practice.calculation import Calculation
from bpstudio.study.practice.single_steps import (
    damage_calculation,
    descent_calculation,
    newton_calculation,
)
from bpstudio.study.walkthrough.convention import Convention
from bpstudio.study.walkthrough.exercise import ExerciseShape, exercise
from bpstudio.study.walkthrough.newton import NewtonWalk
from bpstudio.study.walkthrough.notation import Step, number, product
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.walkthrough.walk import Walk
from bpstudio.wording import joined

Numbers = dict[str, float]  # by their symbols


class ProblemSettings(Convention):
    """The network of the forward pass and the backpropagation, and the notation."""

    inputs: int = setting(2, "Inputs", "How many inputs the network has.", ge=1, le=4)
    hidden: int = setting(2, "Hidden units", "How many are in its hidden layer.", ge=1, le=4)
    activation: ActivationName | None = setting(
        None,
        "Activation",
        "The hidden units' function. Unless given, it is tanh in the forward pass, and sigmoid in "
        "the backpropagation.",
    )


@dataclass(frozen=True)
class Task:
    """One student's problem."""

    title: str
    setting: str
    formulas: Sequence[str]
    given: Numbers
    question: str
    answers: Numbers
    working: Sequence[Step]
    calculation: Calculation  # which marks a student's answers
    drawn: Experiment | None = None  # whose network has a diagram
    shown: Callable[[str], str] = str  # renames a symbol of `given` or `answers` for the reader


def _random_multiples(
    rng: np.random.Generator, count: int, most: float, step: float
) -> list[float]:
    """Draw multiples of `step`, other than 0."""
    multiples = rng.integers(1, round(most / step) + 1, count) * rng.choice([-1, 1], count)
    return list((multiples * step).round(2).tolist())


def _with_weights(shape: ExerciseShape, rows: list[list[float]], weights: ArrayLike) -> Experiment:
    """Return an exercise that has these weights."""
    experiment = exercise(shape, rows, {})
    return experiment.with_network(experiment.network.with_free_weights(np.array(weights)))


def _one_row(
    rng: np.random.Generator, settings: ProblemSettings, usual: str, output: str, rate: float = 0.5
) -> tuple[Update, str]:
    """Draw a network and a row, and describe the network."""
    inputs, hidden, activation = settings.inputs, settings.hidden, settings.activation or usual
    x, target = _random_multiples(rng, inputs, 2, 0.5), float(rng.integers(2))
    weights = _random_multiples(rng, (inputs + 2) * hidden + 1, 0.9, 0.1)
    shape = ExerciseShape.of(
        inputs=inputs, hidden=hidden, activation=activation, output_activation=output, rate=rate
    )
    update = Update(
        _with_weights(shape, [[*x, target]], weights), WalkSettings.of(**settings.convention)
    )
    end = "enters" if settings.indices == "to-from" else "leaves"
    units = joined([f"h{index + 1}" for index in range(hidden)])
    return update, (
        f"The hidden layer has the {activation} unit{'s' * (hidden > 1)} {units}, and feeds a "
        f"{output} output y. A weight's first index is the unit that it {end}, and b is a bias."
    )


def _weight_symbols(update: Update) -> list[str]:
    return list(map(update.symbols.w, update.experiment.network.free.tolist()))


def _given(update: Update, calculation: Calculation) -> Numbers:
    """List the inputs, the target, and then the weights from the inputs on."""
    weights = _weight_symbols(update)
    names = [*(name for name in calculation.given if name not in weights), *weights]
    return {name: calculation.given[name] for name in names}


def _forward(rng: np.random.Generator, settings: ProblemSettings) -> Task:
    update, situation = _one_row(rng, settings, "tanh", "linear")
    done, calculation = update.shown, update_calculation(update)
    names = [*(f"z_{{h{index + 1}}}" for index in range(settings.hidden)), "y"]
    answers = dict(zip(names, done.z[settings.inputs :, 0].tolist(), strict=True))
    answers["E"] = float(done.errors[0])
    return Task(
        "Forward pass",
        situation,
        ["E = ½ (y − t)^{2}"],
        _given(update, calculation),
        "Find each hidden unit's value, the output and the error.",
        answers,
        Walk(update).steps(2 * len(names) + 1),  # each sum and activation, and the error
        calculation,
        update.experiment,
        settings.formula,
    )


def _backpropagation(rng: np.random.Generator, settings: ProblemSettings) -> Task:
    rate = float(rng.choice([0.5, 1, 2]))
    update, situation = _one_row(rng, settings, "sigmoid", "sigmoid", rate)
    deltas = update.settings.delta_sign * update.shown.delta[settings.inputs :, 0]
    names = [*(f"δ_{{h{index + 1}}}" for index in range(settings.hidden)), "δ_{y}"]
    names += [f"{each}′" for each in _weight_symbols(update)]
    values = np.r_[deltas, update.applied().run.weights].tolist()
    return Task(
        "Backpropagation",
        f"{situation} A unit's weighted sum is {settings.formula('a')}.",
        ["E = ½ (y − t)^{2}", settings.definition],
        _given(update, calculation := update_calculation(update)) | {"η": rate},
        settings.sentence(
            "Find each unit's δ, and every weight after one step of gradient descent at the rate η."
        ),
        dict(zip(names, values, strict=True)),
        Walk(update).steps(),
        calculation,
        update.experiment,
        settings.formula,
    )


def _parabola(rng: np.random.Generator, settings: ProblemSettings) -> Task:
    k = float(rng.choice([0.5, 1, 2, 2.5, 4, 5, 8, 10]))
    centre, offset = _random_multiples(rng, 2, 9, 1)
    rate = round(float(rng.choice([0.1, 0.2, 0.4, 0.6, 0.8])) / k, 6)
    objective = Quadratic(np.array([[2 * k]]), np.array([centre]))
    run = begin(objective, np.array([centre + offset]), 0)
    descent = GradientDescent(rate=rate, momentum=0, batch_size=0)
    given, answers, working = {"k": k, "c": centre, "x_{0}": centre + offset, "η": rate}, {}, []
    for step in range(1, 4):
        x, slope = float(run.point.weights[0]), float(objective.gradient_at(run.point)[0])
        run = advance(run, objective, descent, Stopping(epochs=9, tolerance=0))
        answers[f"x_{{{step}}}"] = after = float(run.point.weights[0])
        formula = f"x_{{{step}}} = x_{{{step - 1}}} − η × 2k (x_{{{step - 1}}} − c)"
        filled = f"= {number(x)} − {product(rate, slope)} = {number(after)}"
        working.append(Step(f"Step {step}", formula, (filled,), after))
    answers["η_{max}"] = edge = 2 / float(objective.hessian(run.point.weights)[0, 0])
    note = "Each step multiplies the distance from c by 1 − 2kη, which must lie between −1 and 1."
    working.append(
        Step("The largest rate", "η_{max} = 2 / (2k)", (f"= {number(edge)}",), edge, note)
    )
    question = (
        "Take three steps of gradient descent at the rate η. Below which rate does it converge?"
    )
    return Task(
        "Descent on a parabola",
        "The error is a parabola.",
        ["E(x) = k (x − c)^{2}"],
        given,
        settings.sentence(question),
        answers,
        list(map(settings.step, working)),
        descent_calculation(given),
        shown=settings.formula,
    )


def _irls(rng: np.random.Generator, _: ProblemSettings) -> Task:
    xs = np.sort(rng.choice(np.arange(-3.0, 4), 3, replace=False)).tolist()
    targets = [[0.0, 1.0, 0.0], [1.0, 0.0, 1.0]][rng.integers(2)]
    weights = [*_random_multiples(rng, 1, 0.5, 0.1), *_random_multiples(rng, 1, 0.8, 0.1)]
    shape = ExerciseShape.of(inputs=1, hidden=0, loss="cross-entropy")
    experiment = _with_weights(shape, [list(row) for row in zip(xs, targets, strict=True)], weights)
    undamped = experiment.with_settings(experiment.setup.requested, Newton(damped=False))
    walk = NewtonWalk(Update(undamped, WalkSettings()))
    given = {
        f"{name}_{{{n + 1}}}": float(own[n])
        for n in range(3)
        for name, own in (("x", xs), ("t", targets))
    }
    answers = dict(zip(("w′", "b′"), walk.applied().run.weights.tolist(), strict=True))
    situation = "A logistic regression has three rows, and its error is their mean cross-entropy."
    question = "Take one whole step of Newton's method, which here is IRLS. Find the new w and b."
    return Task(
        "A Newton step",
        situation,
        ["y = 1 / (1 + exp(−(w x + b)))"],
        given := given | {"w": weights[0], "b": weights[1]},
        question,
        answers,
        walk.steps(),
        newton_calculation(given),
    )


def _brain_damage(rng: np.random.Generator, _: ProblemSettings) -> Task:
    while True:
        x = rng.integers(-3, 4, (4, 3)) * rng.permutation([1.0, 1, 2])
        weights = np.array(_random_multiples(rng, 3, 2, 0.5))
        shape = ExerciseShape.of(inputs=3, hidden=0, output_activation="linear", biases=False)
        if np.linalg.matrix_rank(x) < 3:
            continue
        experiment = _with_weights(shape, np.column_stack([x, x @ weights]).tolist(), weights)
        saliencies = damage_saliencies(experiment.setup.objective, weights)
        if np.sort(saliencies)[1] > 1.05 * saliencies.min():
            break
    given = {f"w_{{{i + 1}}}": w for i, w in enumerate(weights.tolist())}
    given |= {f"x_{{{n + 1},{i + 1}}}": float(x[n, i]) for n in range(4) for i in range(3)}
    answers, working = {}, []
    for i, weight, saliency in zip((1, 2, 3), weights.tolist(), saliencies.tolist(), strict=True):
        answers[f"s_{{{i}}}"], curvature = saliency, 2 * saliency / weight**2
        squares = " + ".join(number(each**2) for each in x[:, i - 1])
        lines = (
            f"H_{{{i}{i}}} = ({squares}) / 4 = {number(curvature)}",
            f"s_{{{i}}} = ½ × {product(curvature, weight**2)} = {number(saliency)}",
        )
        working.append(
            Step(f"Weight {i}", f"H_{{{i}{i}}} = (Σ_{{n}} x_{{n,{i}}}^{{2}}) / N", lines, saliency)
        )
    answers["q"] = least = int(saliencies.argmin()) + 1
    working.append(
        Step("The least salient", f"q = {least}", (), least, f"So weight {least} is removed.")
    )
    situation = (
        "A linear unit with no bias fits four rows exactly. The first index of x is its row."
    )
    question = "Find each weight's saliency. Which weight, q, does Optimal Brain Damage remove?"
    formulas = [
        "y_{n} = Σ_{i} w_{i} x_{n,i}",
        "E = (Σ_{n} ½ (y_{n} − t_{n})^{2}) / N",
        "s_{i} = ½ H_{ii} w_{i}^{2}",
    ]
    return Task(
        "Optimal Brain Damage",
        situation,
        formulas,
        given,
        question,
        answers,
        working,
        damage_calculation(given),
    )


PROBLEMS: dict[str, Callable[[np.random.Generator, ProblemSettings], Task]] = {
    "forward": _forward,
    "backprop": _backpropagation,
    "descent": _parabola,
    "newton": _irls,
    "obd": _brain_damage,
}
