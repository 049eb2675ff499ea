import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from bpstudio.estimators import AutoClassifier, AutoRegressor, NetworkClassifier, NetworkRegressor

SLOW = [pytest.mark.slow, pytest.mark.timeout(1200)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [
        NetworkRegressor(epochs=30),
        NetworkClassifier(epochs=30),
        *(pytest.param(kind(), marks=SLOW) for kind in (NetworkRegressor, NetworkClassifier)),
        *(pytest.param(kind(), marks=SLOW) for kind in (AutoRegressor, AutoClassifier)),
    ],
    ids=repr,
)
def test_they_pass_the_checks_of_scikit_learn(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)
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
