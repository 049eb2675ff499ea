"""Tables that any clone has: the studio's examples, the test dependencies' data, and rules."""

import itertools

import numpy as np
import pandas as pd
from sklearn import datasets
from statsmodels.datasets import anes96, spector


def monk_1():
    """All 432 cases of the first MONK's problem (Thrun et al., 1991): a1 = a2, or a5 is first."""
    cases = itertools.product("abc", "abc", "ab", "abc", "abcd", "ab")
    frame = pd.DataFrame(cases, columns=[f"a{i}" for i in range(1, 7)])
    return frame.assign(**{"class": ((frame.a1 == frame.a2) | (frame.a5 == "a")).astype(int)})


def two_spirals():
    """Lang and Witbrock's 194 points."""
    step, sign = np.repeat(np.arange(97), 2), np.tile([1, -1], 97)
    radius, angle = sign * 6.5 * (104 - step) / 104, step * np.pi / 16
    columns = {"x": radius * np.sin(angle), "y": radius * np.cos(angle), "class": (sign + 1) // 2}
    return pd.DataFrame(columns).round(5)


def friedman():
    inputs, target = datasets.make_friedman1(600, 6, noise=1, random_state=0)
    return pd.DataFrame(inputs, columns=list("abcdef")).assign(y=target)


def collinear():
    rng = np.random.default_rng(0)
    inches = rng.uniform(-5, 30, 60).round(2)
    fits = (inches + rng.logistic(0, 5, 60) > 12).astype(int)
    return pd.DataFrame({"inches": inches, "cm": (2.54 * inches).round(4), "fits": fits})


def rat42():
    """From NIST's Statistical Reference Datasets."""
    growth = [8.93, 10.8, 18.59, 22.33, 39.35, 56.11, 61.73, 64.62, 67.08]
    return pd.DataFrame({"time": [9, 14, 21, 28, 42, 57, 63, 70, 79], "yield": growth})


TABLES = {
    "spector": lambda: spector.load_pandas().data.astype({"GRADE": int}),
    "election": lambda: anes96.load_pandas().data[["age", "income", "educ", "vote"]].astype(int),
    "wdbc": lambda: datasets.load_breast_cancer(as_frame=True).frame,
    "diabetes": lambda: datasets.load_diabetes(as_frame=True, scaled=False).frame,
    "separable": lambda: pd.DataFrame({"dose": np.arange(-2.5, 3), "healed": [0, 0, 0, 1, 1, 1]}),
} | {make.__name__: make for make in (monk_1, two_spirals, friedman, collinear, rat42)}
