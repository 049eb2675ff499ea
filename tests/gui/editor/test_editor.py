import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

from bpstudio.study.experiment.names import link_name


def hidden(studio):
    return studio.experiment.network.topology.hidden


@pytest.mark.slow
def test_clicks_build_a_network_and_undo_takes_it_apart(studio):
    canvas, start = studio.page.network.canvas, studio.weights
    studio.click(canvas, canvas.diagram.buttons(1)[1].center())
    assert hidden(studio) == (7,)
    studio.click("layer_more")
    assert hidden(studio) == (7, 4)
    studio.click(canvas, canvas.diagram.buttons(2)[-1].center())
    assert hidden(studio) == (7, 3)
    unit = studio.experiment.network.layers[1].units[2]
    studio.click(canvas, canvas.diagram.centre(unit))
    studio.key(Qt.Key.Key_Delete)
    assert hidden(studio) == (6, 3)
    assert unit not in studio.experiment.network.topology
    built = studio.weights
    for _ in range(4):
        studio.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert studio.weights == start
    assert not studio.action("undo").isEnabled()
    for _ in range(4):
        studio.press("redo")
    assert studio.weights == built


def test_the_selection_panel_edits_what_was_clicked(studio):
    canvas = studio.page.network.canvas
    studio.click(canvas, canvas.diagram.header(1).center())
    studio.type("units", "3")
    studio.choose("activation", "ReLU")
    studio.click("biases")
    network = studio.experiment.network
    assert (hidden(studio), network.layers[1].activation) == ((3,), "relu")
    assert network.size == 2 * 3 + 3 + 1
    unit = network.layers[1].units[0]
    studio.click(canvas, canvas.diagram.centre(unit))
    studio.type("unit_rate", "0.5")
    assert studio.experiment.network.unit_rates == {unit: 0.5}

    studio.click(canvas, canvas.diagram.centre(network.layers[0].units[0]))
    studio.press("delete")
    assert "follow the data" in studio.dismiss_message()


def test_pointing_at_a_link_gives_its_weight(studio):
    studio.press("example_and")
    canvas = studio.page.network.canvas
    x1, y1, x2, y2 = canvas.diagram.segments[1]
    point = QPointF((x1 + x2) / 2, (y1 + y2) / 2).toPoint()
    event = QHelpEvent(QHelpEvent.Type.ToolTip, point, canvas.mapToGlobal(point))
    QApplication.sendEvent(canvas, event)
    name, value = QToolTip.text().removeprefix("<qt>").removesuffix("</qt>").split("<br>")
    QToolTip.hideText()
    assert name == link_name(studio.experiment, 1)
    weight = studio.experiment.network.weights[1]
    assert float(
        value.removesuffix(" for scaled inputs").replace("\N{MINUS SIGN}", "-")
    ) == pytest.approx(weight, rel=1e-3)
