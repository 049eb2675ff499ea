"""New rows are read as the model learned them."""

import runpy

import numpy as np
import pytest

import bpstudio


def trained(tmp_path, text, **options):
    (tmp_path / "old.csv").write_text(text)
    model = bpstudio.train(tmp_path / "old.csv", hidden=0, test=0, validation=0, **options).model
    model.save(tmp_path / "model.json")
    return bpstudio.load_model(tmp_path / "model.json")


def answers(model, tmp_path, text):
    (tmp_path / "new.csv").write_text(text)
    found = model.predict(tmp_path / "new.csv")
    return next(iter(found.values())), found.notes


def graded(level):
    effects = {"Low": 1, level: 2, "High": 3}
    rows = [f"{g},{x},{x + 10 * e}" for x in range(12) for g, e in effects.items()]
    return "\n".join(["grade,x,y", *rows])


@pytest.mark.parametrize("level", ["Average", "Total"])
def test_a_known_level_is_data_wherever_it_stands(tmp_path, level):
    model = trained(tmp_path, graded(level))
    said, _ = answers(model, tmp_path, f"grade,x\nLow,1\nHigh,3\nLow,2\n{level},2\n")
    assert said == pytest.approx([11, 33, 12, 22], abs=0.01)


def test_a_true_summary_is_still_skipped_with_a_note(tmp_path):
    model = trained(tmp_path, graded("Mid"))
    said, notes = answers(model, tmp_path, "grade,x\nLow,1\nHigh,3\nMid,2\nTotal,6\n")
    assert len(said) == 3
    assert any("summary" in note for note in notes)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("x\n2.500\n", [3]),
        ("x;other\n2.500;3\n4.000;1\n", [3, 4.5]),
        ("x,other\n2.500,3\n", [3]),
        ("x,other\n2500.5,3\n2.500,1\n", [3.0005, 0.5025]),  # its own evidence wins
    ],
)
def test_numbers_keep_the_format_that_was_learned(tmp_path, new, expected):
    rows = [f"{n}.000;{n},5" for n in range(1, 30)]
    model = trained(tmp_path, "\n".join(["x;y", *rows]))
    assert answers(model, tmp_path, new)[0] == pytest.approx(expected, abs=1e-4)


def test_the_training_range_outweighs_the_learned_mark(tmp_path):
    model = trained(tmp_path, "\n".join(["x,y", *(f"{n}.25,{n}.75" for n in range(30))]))
    assert answers(model, tmp_path, "x;z\n2,500;1\n")[0] == pytest.approx([3], abs=1e-4)


def test_a_header_is_known_by_its_names(tmp_path):
    rows = [f"{a},{b},{a * 2 + b + 0.5}" for a in range(6) for b in range(6)]
    model = trained(tmp_path, "\n".join(["400,410,y", *rows]), header=True)
    assert answers(model, tmp_path, "400,410\n1,2\n")[0] == pytest.approx([4.5], abs=1e-4)


def test_rows_with_no_header_lose_none_to_one(tmp_path):
    rows = [f"{g},{x},{x + 9.5 * (g == 'b')}" for x in range(12) for g in "ab"]
    model = trained(tmp_path, "\n".join(rows))
    assert len(answers(model, tmp_path, "a,NA\nb,2\nb,3\n")[0]) == 3


def test_a_known_code_for_missing_is_not_doubted(tmp_path):
    rows = [f"{x},{x % 5},{2.5 * x}" for x in range(30)]
    model = trained(tmp_path, "\n".join(["x,z,y", "-200,1,3", *rows]), missing="-200")
    columns = {"x": [1, 2, 3, 4, -200, -200], "z": [1] * 6}
    text = "x,z\n" + "".join(f"{x},1\n" for x in columns["x"])
    for notes in (answers(model, tmp_path, text)[1], model.predict(columns).notes):
        assert not any("may be a code" in note for note in notes)
        assert any("filled 2 missing cells" in note for note in notes)


def test_the_python_export_matches_names_as_the_studio_does(tmp_path):
    x = np.arange(20.0)
    model = bpstudio.train({"wind speed": x, "y": 2 * x}, hidden=0).model
    model.export(tmp_path / "net.py")
    predict = runpy.run_path(tmp_path / "net.py")["predict"]
    rows = [{" wind  speed ": 3}, {"Wind_Speed": 3}]
    assert predict(rows) == pytest.approx([6, 6], abs=1e-3)
