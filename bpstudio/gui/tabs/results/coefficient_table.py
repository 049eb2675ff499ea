"""Regression coefficients in full: with their intervals, and any odds ratios."""

import numpy as np

from bpstudio.gui.views.coefficients import CoefficientsView
from bpstudio.study.evaluation.coefficients import Coefficient, in_log_odds
from bpstudio.study.experiment.experiment import Experiment

_HELP = "By Student's t for linear regression, and by the normal (Wald) for logistic."
_INTERVAL = {"95% from": _HELP, "95% to": _HELP}
_ODDS = {
    "Odds ratio": "What one unit more of this input multiplies the odds by. "
    "For the intercept, the odds when every input is 0.",
    "Ratio from": "The low end of the odds ratio's 95% interval.",
    "Ratio to": "The high end of the odds ratio's 95% interval.",
}


class FullCoefficientsView(CoefficientsView):
    """Adds the columns for which the Train tab has no room."""

    def more_headings(self, experiment: Experiment) -> dict[str, str]:
        return _INTERVAL | (_ODDS if in_log_odds(experiment) else {})

    def more_figures(self, experiment: Experiment, each: Coefficient) -> list[float | None]:
        ends: list[float | None] = [*(each.interval() or (None, None))]
        if not in_log_odds(experiment):
            return ends
        with np.errstate(over="ignore"):
            return ends + [None if x is None else float(np.exp(x)) for x in (each.value, *ends)]
