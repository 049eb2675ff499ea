import numpy as np
from PySide6.QtWidgets import QLabel


def test_the_data_dock_points_out_a_leak(studio, tmp_path):
    a, b, c = np.random.default_rng(0).random((3, 200))
    path = tmp_path / "parts.csv"
    np.savetxt(path, np.c_[a, b, c, a + b], delimiter=",", header="a,b,c,y", comments="")
    studio.open_data(path)
    studio.settle()
    assert '"a" and "b" together give "y" away' in studio.widget("doubt").findChild(QLabel).text()
