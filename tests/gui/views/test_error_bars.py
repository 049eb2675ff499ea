import numpy as np

from bpstudio.gui.views.fit import FitView


def test_auto_is_typed_as_the_decay_and_the_fit_gets_a_band(studio, tmp_path):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 80)
    rows = np.column_stack([x, np.sin(3 * x) + rng.normal(0, 0.1, 80)])
    np.savetxt(tmp_path / "wave.csv", rows, delimiter=",", header="x,y", comments="")
    studio.open_data(tmp_path / "wave.csv")
    field = studio.widget("decay")
    assert field.lineEdit().placeholderText().startswith("default: ")
    studio.type(field, "auto")
    studio.run_to_end()
    assert studio.experiment.setup.estimated_decay
    fit = studio.shown(studio.window.findChild(FitView))
    low, high = fit.picture.band
    assert (low < high).all()
