import numpy as np

from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.plot import Plot


def test_a_pixel_has_a_size_where_the_labels_take_all_the_room(qtbot):
    qtbot.addWidget(plot := Plot())
    plot.setFixedSize(60, 30)
    plot.show()
    plot.name_axes("x", "y")
    ColourBar(plot).show(np.zeros((4, 3), np.uint8), {0: "0.0000012"}, "error")
    qtbot.wait(20)
    assert all(plot.box.viewPixelSize())
