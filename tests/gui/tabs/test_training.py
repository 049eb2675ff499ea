import csv
import subprocess
import sys
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt, QThread

from bpstudio.core import live_updates
from bpstudio.resources import resource_path
from bpstudio.study.workspace.activities.activity import Training
from tests.gui.labels import faults


def test_open_train_export_and_predict_agree(studio, tmp_path):
    data, model = resource_path("examples", "penguins.csv"), tmp_path / "model.json"
    studio.open_data(data)
    studio.run_to_end()
    studio.export(model)
    shown = studio.shown(studio.open_tab("Data").rows).model
    command = [sys.executable, "-m", "bpstudio", "predict", model, data]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = list(csv.DictReader(printed.splitlines()))

    def cells(name):
        section = [column.name for column in shown.columns].index(name)
        return [shown.index(row, section).data() for row in range(len(shown.order))]

    assert cells("predicted_species") == [row["predicted_species"] for row in rows]
    probabilities = [float(row["p_Gentoo"]) for row in rows]
    assert list(map(float, cells("p_Gentoo"))) == pytest.approx(probabilities, rel=1e-5)
    tested = [row for row, part in zip(rows, cells("set"), strict=True) if part == "test"]
    assert np.mean([row["species"] == row["predicted_species"] for row in tested]) >= 0.95

    studio.export(tmp_path / "weights.csv")
    with (tmp_path / "weights.csv").open(encoding="utf-8-sig") as file:
        weights = [float(row["weight"]) for row in csv.DictReader(file)]
    assert sorted(weights) == sorted(studio.experiment.network.weights)


def test_twenty_steps_equal_a_run_of_twenty(studio):
    studio.type("epochs", "20")
    for _ in range(20):
        studio.press("step")
    stepped, path = studio.weights, np.array(studio.experiment.run.history.path)
    assert "epoch 20" in studio.widget("progress").text()
    studio.press("reset")
    assert studio.weights != stepped
    studio.run_to_end()
    assert studio.weights == stepped
    assert np.array(studio.experiment.run.history.path).tobytes() == path.tobytes()


def test_pause_resume_undo_and_reset(studio):
    start = studio.weights
    studio.start_endless_run()
    assert not studio.action("train").isEnabled()
    studio.press("pause")
    paused, epoch = studio.weights, studio.experiment.run.epoch
    studio.wait_until(lambda: not studio.document.trainer.busy)
    assert studio.weights == paused != start
    assert f"epoch {epoch} " in studio.widget("progress").text()

    studio.window.tabs.setFocus()
    studio.key(Qt.Key.Key_Space)
    studio.wait_for_epochs(2)
    studio.key(Qt.Key.Key_Space)
    assert not studio.document.running
    later = studio.weights
    for action, weights in [("undo", paused), ("undo", start), ("redo", paused), ("redo", later)]:
        studio.press(action)
        assert studio.weights == weights
    studio.press("reset")
    assert (studio.weights, studio.experiment.run.epoch) == (start, 0)


def test_a_setting_takes_hold_in_mid_run(studio):
    studio.start_endless_run()
    studio.type("momentum", "0")
    studio.type("rate", "1e-9")
    assert studio.document.running
    assert studio.experiment.run.epoch >= 2
    before = studio.experiment.network.weights
    studio.wait_for_epochs(2)
    assert 0 < np.abs(studio.experiment.network.weights - before).max() < 1e-6


def test_divergence_says_what_to_try(studio):
    studio.press("example_sine")
    studio.choose("optimizer", "Gradient descent")
    studio.type("rate", "1000")
    studio.run_to_end()
    studio.settle()
    message = studio.widget("status").text()
    assert "diverged" in message
    assert "lower learning rate" in message
    assert np.isfinite(studio.experiment.network.weights).all()


def test_editing_opening_and_closing_during_a_run(studio, table_file):
    studio.start_endless_run()
    studio.press("add_unit")
    assert studio.experiment.network.topology.hidden == (7,)
    studio.press("train")
    studio.wait_for_epochs(1)
    studio.open_data(table_file)
    studio.wait_until(lambda: not studio.document.trainer.busy)
    assert studio.experiment.dataset.table.rows == 60
    assert studio.experiment.run.epoch == 0
    studio.start_endless_run()
    studio.press("quit")
    assert not studio.window.isVisible()
    assert not any(thread.isRunning() for thread in studio.window.findChildren(QThread))


def test_a_long_epoch_shows_its_weights_and_pause_drops_them(studio, monkeypatch):
    go_on = threading.Event()

    def show_and_wait(network, weights):
        live_updates.show_weights(network, weights)
        go_on.wait(60)

    monkeypatch.setattr("bpstudio.core.kernels.epoch._BLOCK_WORK", 2**14)
    monkeypatch.setattr("bpstudio.core.kernels.epoch.show_weights", show_and_wait)
    studio.choose("optimizer", "Gradient descent")
    before, canvas = studio.weights, studio.page.network.canvas
    studio.press("train")
    studio.wait_until(lambda: canvas.network.weights.tobytes() != before)
    assert studio.experiment.run.epoch == 0
    studio.press("pause")
    go_on.set()
    studio.settle()
    assert canvas.network.weights.tobytes() == studio.weights == before


def test_the_status_bar_says_why_nothing_moves(studio, monkeypatch):
    go_on, advance = threading.Event(), Training.advance

    def slow_to_start(activity, state):
        with live_updates.busy("Preparing."):
            go_on.wait(60)
        return advance(activity, state)

    monkeypatch.setattr(Training, "advance", slow_to_start)
    status = studio.window.status
    studio.press("train")
    studio.wait_until(lambda: status.message.text() == "Preparing." and status.bar.isVisible())
    studio.press("pause")
    studio.press("train")
    studio.wait_until(lambda: status.message.text() == "Preparing.")
    studio.press("pause")
    go_on.set()
    studio.settle()
    assert status.message.text().startswith("Press Train")
    assert not status.bar.isVisible()


def test_undo_works_while_a_setting_has_the_focus(studio):
    before = studio.experiment.setup.requested
    studio.type("epochs", "37")
    assert studio.widget("epochs").hasFocus()
    studio.key(Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert studio.experiment.setup.requested == before


@pytest.mark.slow
def test_a_long_note_stays_below_the_coefficients(studio, tmp_path):
    rows = np.random.default_rng(0).normal(size=(30, 5))
    rows[:, 2] = rows[:, 0] + rows[:, 1]
    names = "length of the head,length of the body,whole length,width,mass"
    np.savetxt(path := tmp_path / "lengths.csv", rows, delimiter=",", header=names, comments="")
    studio.open_data(path)
    view = studio.open_tab("Train").coefficients
    studio.click("layer_fewer")
    assert not faults(studio)
    assert "collinear" in view.caption.text()
    assert view.table.geometry().bottom() < view.caption.y()
