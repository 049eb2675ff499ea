import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from bpstudio.core.editing import link_mask
from bpstudio.gui.editor.marks import MARKED, Marks
from bpstudio.gui.state.selection import Selection
from tests.gui.driver import LEFT

KEY, SHIFT = Qt.Key, Qt.KeyboardModifier.ShiftModifier


def drag(studio, start, end):
    """Returns the caption as it was just before letting go."""
    view = studio.page.network
    QTest.mousePress(view.canvas, LEFT, pos=start.toPoint())
    QTest.mouseMove(view.canvas, end.toPoint())
    caption = view.caption.text()
    QTest.mouseRelease(view.canvas, LEFT, pos=end.toPoint())
    studio.wait_for_edits()
    return caption


def keys(studio, *pressed):
    for key in pressed:
        studio.key(key)


def weights_by_link(studio):
    network = studio.experiment.network
    links = zip(network.topology.sources, network.topology.targets, strict=True)
    return {k: w for k, w, mask in zip(links, network.weights, network.mask, strict=True) if mask}


def test_dragging_draws_a_skip_link_and_refuses_others(studio):
    canvas, before = studio.page.network.canvas, weights_by_link(studio)
    (x, _), (h1, h2, *_), (y,) = (layer.units for layer in studio.experiment.network.layers)
    centre = canvas.diagram.centre
    assert "backward" in drag(studio, centre(y), centre(x))
    assert "same layer" in drag(studio, centre(h1), centre(h2))
    assert "same layer" in studio.window.status.message.text()
    assert weights_by_link(studio) == before
    drag(studio, centre(x), centre(y))
    after = weights_by_link(studio)
    assert after == before | {(x, y): after[x, y]}
    drag(studio, canvas.diagram.header(0).center(), canvas.diagram.header(2).center())
    assert len(weights_by_link(studio)) == len(before) + 2
    studio.press("undo")
    studio.press("undo")
    assert weights_by_link(studio) == before


@pytest.mark.slow
def test_the_keyboard_connects_types_freezes_deletes_and_restores(studio):
    canvas = studio.page.network.canvas
    (x, _), (_, h2, *_), (y,) = (layer.units for layer in studio.experiment.network.layers)
    canvas.setFocus()
    keys(studio, KEY.Key_Down, KEY.Key_C, KEY.Key_Right, KEY.Key_Right, KEY.Key_C)
    assert (x, y) in weights_by_link(studio)
    keys(studio, KEY.Key_Left, KEY.Key_Left, KEY.Key_Right, KEY.Key_Down)
    assert studio.document.selection == Selection(links=((x, h2),))
    keys(studio, KEY.Key_F2, KEY.Key_3, KEY.Key_Return, KEY.Key_F)
    before = weights_by_link(studio)
    studio.key(KEY.Key_Space)
    studio.wait_for_epochs(2)
    studio.document.pause()
    assert weights_by_link(studio) != before
    assert weights_by_link(studio)[x, h2] == 3
    keys(studio, KEY.Key_F)
    drawn = set()
    for _ in range(2):
        studio.key(KEY.Key_R)
        drawn.add(weights_by_link(studio)[x, h2])
    assert len(drawn - {3}) == 2
    keys(studio, KEY.Key_Delete)
    assert (x, h2) not in weights_by_link(studio)
    keys(studio, KEY.Key_Escape, KEY.Key_M, KEY.Key_Down, KEY.Key_Right, KEY.Key_Down, KEY.Key_T)
    assert (x, h2) in weights_by_link(studio)


def test_a_box_selects_links_and_cutting_the_last_path_is_announced(studio):
    view = studio.page.network
    diagram = view.canvas.diagram
    _, hidden, (y,) = (layer.units for layer in studio.experiment.network.layers)
    middle = diagram.columns[1:].mean()
    drag(studio, QPointF(middle, diagram.band + 3), QPointF(middle + 9, view.canvas.height() - 2))
    assert set(studio.document.selection.links) == {(unit, y) for unit in hidden}
    studio.key(KEY.Key_Delete)
    assert "No path" in studio.window.status.message.text()
    assert "No path" in view.caption.text()
    for unit in (*hidden[:3], hidden[1]):
        studio.click(view.canvas, diagram.centre(unit), SHIFT)
    assert studio.document.selection.units == (hidden[0], hidden[2])
    studio.key(KEY.Key_A, Qt.KeyboardModifier.ControlModifier)
    studio.press("freeze")
    assert "no weight to train" in studio.dismiss_message()


def test_marks_and_zoom_on_a_heat_map(studio, monkeypatch):
    studio.press("example_digits")
    view, network = studio.page.network, studio.experiment.network
    canvas = studio.shown(view).canvas
    assert canvas.insight.pictures[network.layers[1].units[0]].shape == (8, 8)
    marks = Marks(np.arange(len(network.mask), dtype=float), weight_indices=(300,), caption="Next")
    monkeypatch.setattr(view, "marks", lambda _: marks)
    canvas.setFocus()
    whole = canvas.diagram.area
    keys(studio, KEY.Key_Plus)
    assert canvas.diagram.area.height() > whole.height()
    keys(studio, KEY.Key_0)
    assert canvas.diagram.area == canvas.diagram.sight
    assert "Next" in view.caption.text()
    (bundle,) = canvas.diagram.bundles
    cell = bundle.cell(*np.argwhere(bundle.weight_indices == 300)[0].tolist())
    edge = QPointF(cell.left() - 2, cell.center().y()).toPoint()
    assert canvas.grab().toImage().pixelColor(edge).name() == MARKED
    studio.click(canvas, cell.center())
    assert link_mask(network, studio.document.selection.links)[300]
