from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from bpstudio.estimators import AutoClassifier, AutoRegressor, NetworkClassifier, NetworkRegressor
from bpstudio.processes import ProcessPool
from bpstudio.study.autofit import pool


@pytest.fixture
def quick_searches(monkeypatch):
    """The checks fit over 60 times, and a full search takes seconds.

    So every search shares one child process, which trains each family for fewer steps.
    """
    with closing(ProcessPool(1)) as shared:
        shorten = "from bpstudio.study.autofit import candidates; candidates.EFFORT = 0.05"
        shared.submit(exec, shorten).result()
        lent = SimpleNamespace(submit=shared.submit, close=lambda: None)
        monkeypatch.setattr(pool, "ProcessPool", lambda count: lent)
        yield


@pytest.mark.slow
@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    "kind", [NetworkRegressor, NetworkClassifier, AutoRegressor, AutoClassifier]
)
def test_they_pass_the_checks_of_scikit_learn(kind, quick_searches):
    results = check_estimator(kind(), on_skip=None, on_fail=None)
    assert len(results) > 40
    assert not [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]


def test_they_work_in_a_search_over_a_pipeline():
    x = np.random.default_rng(0).normal(size=(90, 2))
    pipeline = make_pipeline(StandardScaler(), NetworkRegressor())
    search = GridSearchCV(pipeline, {"networkregressor__hidden": [[0], [6]]}, cv=2)
    assert search.fit(x, x[:, 0] * x[:, 1]).best_params_ == {"networkregressor__hidden": [6]}


@pytest.mark.slow
def test_a_frame_may_hold_text_and_labels_keep_their_type():
    frame = pd.DataFrame({"y": np.arange(60.0), "kind": list("pqr" * 20)})
    labels = np.where(frame.kind == "q", 10, -3)
    fitted = AutoClassifier().fit(frame, labels)
    assert fitted.predict(frame).tolist() == labels.tolist()
    assert fitted.model_.predict(frame)["p_10"] == pytest.approx(fitted.predict_proba(frame)[:, 1])


@pytest.mark.parametrize("held_as", [np.array, lambda x: pd.DataFrame(x, columns=["a", "b"])])
def test_a_code_for_missing_counts_as_nan(held_as):
    x = np.random.default_rng(0).normal(size=(40, 2))
    y, coded, blank = x.sum(axis=1), x.copy(), x.copy()
    coded[:4, 0], blank[:4, 0] = -999, np.nan
    told = NetworkRegressor(missing="-999", epochs=5).fit(held_as(coded), y)
    plain = NetworkRegressor(epochs=5).fit(held_as(blank), y)
    assert told.predict(held_as(coded)) == pytest.approx(plain.predict(held_as(blank)))
