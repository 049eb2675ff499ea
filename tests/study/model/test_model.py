import numpy as np
import pytest

from bpstudio.data.reading import table_from_columns
from bpstudio.errors import StudioError
from bpstudio.study.experiment.options import experiment_from, table_from
from bpstudio.study.model.model import Model
from bpstudio.study.model.shifts import input_shifts

COLUMNS = {"x": [1, 2, 3, 4], "c": ["NA", "EU", "AS", "NA"], "t": [10, 2, 10, 2]}


@pytest.fixture(scope="module")
def model():
    return Model.of(experiment_from(COLUMNS, {}))


def predict(model, **columns):
    return model.predict(table_from_columns("new", columns))


def test_classes_sort_as_numbers(model):
    assert list(predict(model, **COLUMNS).columns) == ["predicted_t", "p_2", "p_10"]


def test_a_row_gets_the_same_answer_alone_and_in_any_column_order(model):
    together = predict(model, **COLUMNS).columns["p_10"]
    for row in range(4):
        alone = predict(model, C=[COLUMNS["c"][row]], other=["?"], x=[COLUMNS["x"][row]])
        assert alone.columns["p_10"] == pytest.approx(together[row])
        assert not any("filled" in note for note in alone.notes)


def test_surprises_are_noted(model):
    answers = predict(model, x=[99, None], c=["EU", "SA"])
    assert np.isfinite(answers.columns["p_10"]).all()
    for words in ("outside the training range, 1 to 4", "filled 1 missing", '"SA" did not occur'):
        assert words in " ".join(answers.notes)


def test_an_absent_column_is_named(model):
    with pytest.raises(StudioError, match='needs: "c"'):
        predict(model, x=[1])


def test_names_match_loosely_but_one_column_cannot_serve_twice():
    columns = {"x": [1, 2, 3], "X": [2, 1, 5], "top_speed": [4, 4, 1], "t": ["a", "b", "a"]}
    model = Model.of(experiment_from(columns, {}))
    assert predict(model, **{"x": [1], "X": [2], "Top speed": [4]}).columns
    with pytest.raises(StudioError, match='needs: "X"'):
        predict(model, x=[1], top_speed=[4])


@pytest.mark.parametrize("from_file", [False, True])
def test_the_users_tokens_for_missing_travel_with_the_model(tmp_path, from_file):
    model = Model.of(experiment_from({**COLUMNS, "x": [1, 2, -200, 3]}, {"missing": -200}))
    assert model.inputs[0].minimum == 1
    (tmp_path / "new.csv").write_text("x;c\n-200,0;EU\n;EU\n")
    data = tmp_path / "new.csv" if from_file else {"x": [-200, None], "c": ["EU", "EU"]}
    coded, empty = model.predict(table_from(data, {})).columns["p_10"]
    assert coded == pytest.approx(empty)


def test_values_with_no_logarithm_count_as_missing_in_a_shift():
    model = Model.of(experiment_from({"x": [10, 20, 40, 80], "y": [1.5, 2, 3.5, 4]}, {"log": "x"}))
    assert not input_shifts(model, table_from({"x": [-1.0] * 100}, {}))
    (shift,) = input_shifts(model, table_from({"x": [80.0, *[-1.0] * 99]}, {}))
    assert shift.how.startswith("its average is 80,") and not shift.clear
