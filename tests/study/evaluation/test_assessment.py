from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.reading import table_from_columns
from bpstudio.data.table import Column, Table
from bpstudio.study.autofit.encodings import added_inputs
from bpstudio.study.evaluation.baselines import baselines
from bpstudio.study.prediction import metrics as measures


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("width", [4, 90])
def test_the_linear_model_is_scikit_learns_on_separable_and_wide_data(classes, width):
    x = np.random.default_rng(0).normal(size=(80, width))
    y = np.digitize(x[:, 0], [-0.3, 0.5][: classes - 1]) if classes else x[:, 0] ** 3
    target = (
        Column.of_codes("y", tuple("abc"[:classes]), y) if classes else Column.of_numbers("y", y)
    )
    inputs = (Column.of_numbers(f"x{i}", each) for i, each in enumerate(x.T))
    dataset = Dataset.of(Table("made", (*inputs, target)), DataSettings())
    train, test = dataset.split.train, dataset.split.test
    x = StandardScaler().fit(x[train]).transform(x)
    peer = (LogisticRegression(tol=1e-9) if classes else Ridge()).fit(x[train], y[train])
    expected = peer.predict_proba(x[test]) if classes else peer.predict(x[test])[:, None]
    assert baselines(dataset)["Linear model"]["test"] == pytest.approx(expected, abs=1e-3)


def test_measures_are_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    p, y = rng.dirichlet([1, 1, 1], 40)[rng.integers(40, size=200)], rng.integers(3, size=200)
    t, near = np.eye(3)[y], pytest.approx
    assert measures.log_loss(p, t) == near(metrics.log_loss(y, p))
    assert measures.over_classes(measures.roc_area, p, t) == near(
        metrics.roc_auc_score(y, p, multi_class="ovr")
    )
    assert measures.rmse(p[:, 0], y) == near(metrics.root_mean_squared_error(y, p[:, 0]))
    assert measures.r_squared(p[:, 0], y) == near(metrics.r2_score(y, p[:, 0]))
    expected = calibration_curve(y == 0, p[:, 0], n_bins=10, strategy="uniform")[::-1]
    assert np.allclose(measures.calibration(p[:, 0], y == 0), expected)
    assert np.isnan(measures.roc_area(p[:, 0], y == 7))


@pytest.mark.filterwarnings("error")
def test_an_error_that_overflows_is_infinite():
    assert measures.rmse(np.array([1e308]), np.array([-1e308])) == np.inf


def test_the_linear_model_has_none_of_the_inputs_that_auto_fit_adds():
    x = np.random.default_rng(0).uniform(-1, 1, (80, 2))
    table = table_from_columns("bowl", {"a": x[:, 0], "b": x[:, 1], "y": (x**2).sum(axis=1)})
    plain = Dataset.of(table, DataSettings())
    added = added_inputs(plain, plain.split.train)
    assert "product" in {each.type for each in added}
    searched = replace(plain, encoders=(*plain.encoders, *added))
    line = baselines(plain)["Linear model"]["test"]
    assert baselines(searched)["Linear model"]["test"] == pytest.approx(line)
