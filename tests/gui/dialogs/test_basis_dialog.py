from bpstudio.study.evaluation.scores import scores
from bpstudio.study.experiment.names import names_of


def test_one_unit_learns_xor_from_a_product(studio, tmp_path):
    path = tmp_path / "xor.csv"
    path.write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    studio.open_data(path)
    studio.press("remove_layer")
    studio.press("basis")
    studio.click("basis_products")
    studio.click("basis_ok")
    studio.run_to_end()
    studio.settle()
    assert "a·b" in names_of(studio.experiment).values()
    assert studio.experiment.network.size == 4
    assert scores(studio.experiment)["train"].accuracy == 1

    trained = studio.weights
    studio.click("basis_button")
    studio.click("basis_products")
    studio.click("basis_ok")
    assert studio.experiment.network.size == 3
    studio.press("undo")
    assert studio.weights == trained
