import math

import pytest

from bpstudio.errors import StudioError
from bpstudio.files.project import open_project, save_project
from bpstudio.gui.tabs.backprop.exercise import open_exercise
from bpstudio.study.walkthrough.exercise import ExerciseShape, exercise, named_weights, typed_rows


def test_a_typed_exercise_is_used_unscaled(studio, tmp_path):
    dialog = open_exercise(studio.window, studio.document)
    studio.type(studio.widget("hidden", dialog), "0")
    dialog.rows.setPlainText("2 -1 oops")
    studio.click("use_exercise")
    assert "not a number" in dialog.message.text()
    dialog.rows.setPlainText("2 -1 0,25")
    for field, text in zip(dialog.weights.values(), ("0.5", "0.3", "-0.1"), strict=True):
        studio.type(field, text)
    studio.click("use_exercise")
    y = 1 / (1 + math.exp(-(2 * 0.5 - 0.3 - 0.1)))
    assert studio.experiment.run.point.value == pytest.approx(0.5 * (y - 0.25) ** 2)
    studio.press("step")
    delta = (y - 0.25) * y * (1 - y)
    assert named_weights(studio.experiment)["x1 → t"] == pytest.approx(0.5 - 0.5 * delta * 2)
    save_project(studio.document.state, tmp_path / "e.bpstudio")
    assert len(open_project(tmp_path / "e.bpstudio").experiment.encoded.train) == 1


def test_cross_entropy_on_one_row():
    shape = ExerciseShape(inputs=1, hidden=0, loss="cross-entropy", biases=False)
    (link,) = named_weights(exercise(shape, [[3, 1]], {}))
    assert exercise(shape, [[3, 1]], {link: 0.2}).run.point.value == pytest.approx(
        math.log1p(math.exp(-0.6))
    )


@pytest.mark.parametrize("line", ["1 0.5 2", "1,0.5,2", "1, 0.5, 2", "1; 0,5; 2", "1\t0,5\t2"])
def test_rows_as_people_type_them(line):
    assert typed_rows(f"\n{line}\n", ExerciseShape()) == [[1, 0.5, 2]]


def test_a_short_row_names_its_line():
    with pytest.raises(StudioError, match="Line 2 has 2 numbers"):
        typed_rows("1 2 3\n1 2", ExerciseShape())
