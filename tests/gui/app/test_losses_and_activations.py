import pytest

from bpstudio.files.model_file import read_model


@pytest.mark.slow
def test_softplus_and_huber_are_chosen_trained_explained_and_saved(studio, table_file, tmp_path):
    studio.open_data(table_file)
    studio.choose("activation", "softplus")
    canvas = studio.shown(studio.page.network).canvas
    studio.click(canvas, canvas.diagram.header(2).center())
    studio.choose("activation", "linear, huber")
    before = studio.experiment.run.point.value
    for _ in range(3):
        studio.press("step")
    assert studio.experiment.setup.objective.loss.name == "huber"
    assert studio.experiment.run.point.value < before

    studio.export(tmp_path / "model.json")
    assert read_model(tmp_path / "model.json").network.layers[1].activation == "softplus"

    page = studio.open_tab("Backprop")
    studio.click("walk_all")
    studio.settle()
    working = " ".join(step.working[0] for step in page.walk_cursor.walk.steps())
    assert "ln(1 +" in working and "min(0.1," in working
