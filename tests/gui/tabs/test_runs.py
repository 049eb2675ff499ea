import numpy as np

from bpstudio.files.project import open_project, save_project
from bpstudio.gui.tabs.results.runs import RunCurves, RunsTable


def open_runs(studio):
    page = studio.open_tab("Results")
    bar = page.sections.tabBar()
    studio.click(bar, bar.tabRect(bar.count() - 1).center())
    return page


def test_keep_name_overlay_return_and_save(studio, tmp_path):
    studio.press("step")
    first = studio.experiment
    studio.press("keep_run")
    studio.press("add_unit")
    page = open_runs(studio)
    table = studio.shown(page.findChild(RunsTable)).table
    studio.click(table.viewport(), table.visualItemRect(table.item(0, 0)).center())
    studio.type("run_name", "<b>six</b>")
    assert "&lt;b&gt;six" in studio.shown(page.findChild(RunCurves)).caption.text()
    studio.click("return")
    assert studio.experiment is first
    save_project(studio.document.state, tmp_path / "p.bpstudio")
    (kept,) = open_project(tmp_path / "p.bpstudio").kept
    assert kept.name == "<b>six</b>"
    assert np.array_equal(kept.experiment.run.weights, first.run.weights)
    studio.click("forget")
    assert not studio.document.state.kept


def test_auto_fit_shows_trials_and_stop_keeps_the_best_so_far(studio):
    before = studio.experiment
    studio.press("auto_fit")
    dialog = studio.widget("auto_fit_dialog")
    studio.wait_until(lambda: dialog.table.rowCount() >= 2)
    if dialog.searching:
        studio.click("stop_fit")
    studio.wait_until(lambda: dialog.fitted and studio.experiment is dialog.fitted.best)
    scores = [trial.score for trial in dialog.fitted.standing.trials]
    assert scores[0] == min(scores)
    assert f"{studio.experiment.network.size:,} weights" in studio.widget("status").text()
    has_no_curve = len(studio.experiment.run.history["epoch"]) == 1
    assert ("No curve" in studio.shown(studio.page.errors).caption.text()) == has_no_curve
    studio.click("close_fit")
    studio.press("undo")
    assert studio.experiment is before
