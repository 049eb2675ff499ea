import numpy as np
import pytest
from PySide6.QtCore import QPointF

from bpstudio.study.reshaping import METHODS


def step(studio):
    studio.press("step")
    studio.wait_until(lambda: not studio.document.running)
    return studio.document.state.session


def open_method(studio, name):
    studio.press("example_xor")
    studio.press("full_speed")
    if not METHODS[name].grows:
        studio.run_to_end()
    page = studio.open_tab("Prune & Grow")
    kind = "Grow" if METHODS[name].grows else "Prune"
    studio.choose("method", f"{kind}: {METHODS[name].title}")
    return page


@pytest.mark.slow
@pytest.mark.parametrize("name", METHODS)
def test_each_method_steps_undoes_and_runs(studio, name):
    page = open_method(studio, name)
    assert step(studio).phase == "proposing"
    proposed = studio.experiment.network
    assert studio.shown(page.proposal).table.rowCount() > 0
    step(studio)
    assert studio.experiment.network.size != proposed.size
    assert (studio.experiment.network.size > proposed.size) == METHODS[name].grows
    assert "after retraining" in studio.shown(page.proposal).caption.text()
    studio.press("undo")
    assert studio.experiment.network is proposed
    studio.run_to_end()
    session = studio.document.state.session
    assert session.ending and session.stage.train.accuracy == 1
    assert session.stage.work.experiment is studio.experiment


@pytest.mark.slow
def test_picking_another_option_going_back_and_returning_by_the_timeline(studio):
    page = open_method(studio, "obd")
    options = step(studio).work.proposal.options
    first, table = studio.experiment.network, studio.shown(page.proposal).table
    studio.click(table.viewport(), table.visualItemRect(table.item(2, 0)).center())
    assert step(studio).stage.change == options[2].title
    pruned = studio.experiment.network
    studio.shown(page.proposal)
    studio.click("back")
    assert np.array_equal(studio.experiment.network.weights, first.weights)

    plot, point = page.timeline.plot, studio.shown(page.timeline).points[0, 1]
    studio.click(plot.viewport(), plot.mapFromScene(plot.box.mapViewToScene(QPointF(*point))))
    studio.wait_until(lambda: studio.experiment.network.size == pruned.size)
    studio.choose("method", f"Grow: {METHODS['cascade'].title}")
    assert step(studio).stage.hidden_units == sum(pruned.topology.hidden)


def test_an_untrained_network_is_offered_training_first(studio):
    page = studio.open_tab("Prune & Grow")
    studio.press("full_speed")
    studio.wait_until(page.proposal.train.isVisible)
    assert "minimum" in page.proposal.reason.text()
    studio.click("train_first")
    studio.wait_until(lambda: not studio.document.running)
    session = studio.document.state.session
    assert session.phase == "proposing" and session.stage.train.accuracy > 0.9
