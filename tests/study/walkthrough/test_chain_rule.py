import re

import pytest

from bpstudio.study.practice.backpropagation import update_calculation
from bpstudio.study.walkthrough.chain import ChainRule
from bpstudio.study.walkthrough.convention import Convention
from bpstudio.study.walkthrough.notation import factor
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.typesetting import as_tex
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.walkthrough.walk import Walk
from tests.formulas import calculated
from tests.study.walkthrough.test_walkthrough import random_experiment


@pytest.mark.parametrize("seed", range(8))
def test_each_line_of_the_chain_comes_to_the_finite_difference(seed):
    settings = WalkSettings(sign=("∂E/∂a", "−∂E/∂a")[seed % 3 == 0])
    update = Update(random_experiment(seed), settings)
    network, values = update.experiment.network, dict(update_calculation(update).values)
    values["c"] = update.shown_row.sample_weight[0]
    for name in [name for name in values if name.startswith("δ")]:
        values[f"∂E/∂a{name[1:]}"] = settings.delta_sign * values[name]
    checked = 0
    for link in network.mask.nonzero()[0][::3]:
        source, unit = network.topology.ends(link)
        steps, estimate = ChainRule(update, unit, source).steps(), update.estimate(link)
        assert steps[0].weight_indices == (link,) and all(step.units for step in steps)
        assert steps[-1].value == pytest.approx(estimate, abs=1e-7)
        for line in next(step for step in steps if step.title.endswith("part δ")).working:
            filled = re.sub(
                r"(∂E/∂)?[^\W\d_]+(_\{[^}]*\})?",
                lambda m: factor(values[m[0]]) if m[0] in values else m[0],
                line.partition("= ")[2],
            )
            if not set(filled) & set("∂Σ"):
                assert calculated(filled) == pytest.approx(estimate, rel=2e-3, abs=2e-5), line
                checked += 1
    assert checked > 1.5 * len(network.mask.nonzero()[0][::3])


def test_symbols_are_renamed_and_words_are_not():
    swapped = Convention(letters="z-a", indices="from-to")
    line = "z_{h1} = tanh(a_{h1}) + max(0, w_{h1,x2}) − η_{max} ∂E/∂a x_{n,i}"
    assert swapped.formula(line) == (
        "a_{h1} = tanh(z_{h1}) + max(0, w_{x2,h1}) − α_{max} ∂E/∂z x_{n,i}"
    )
    assert swapped.sentence("η is a rate. δ = ∂E/∂a.") == "α is a rate. δ = ∂E/∂z."
    steps = Walk(Update(random_experiment(1), WalkSettings(letters="net-o"))).steps()
    assert as_tex(steps[0].formula).startswith(r"\mathrm{net}_{h1}")
    assert steps[1].formula.startswith("o_{h1}") and steps[1].symbol == "z_{h1}"
