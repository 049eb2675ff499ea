from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpstudio.gui.tabs.results.scores import ScoresTable


def open_scores(studio, path, target):
    rows = (f"{i * 7 % 11},{i % 5 / 3},{i * 3 % 13},{target(i)}\n" for i in range(90))
    path.write_text("<i>a</i>,b,c,y\n" + "".join(rows))
    studio.open_data(path)
    studio.press("step")
    return studio.shown(studio.open_tab("Results").findChild(ScoresTable))


def test_a_click_shows_the_row_and_the_report_escapes_names(studio, tmp_path):
    scores = open_scores(studio, tmp_path / "t.csv", lambda i: i * i % 47 / 3)
    view = studio.shown(scores.for_numbers[0])
    x, y = view.chart.dots["test"]
    at = view.plot.mapFromScene(view.plot.box.mapViewToScene(QPointF(x[0], y[0])))
    studio.click(view.plot.viewport(), at)
    studio.wait_until(lambda: "<i>a</i>" in scores.details.numbers()["Name"])
    studio.answer_file_dialog(tmp_path / "r.html")
    studio.click("report")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert page.count("<svg") == 6
    assert "&lt;i&gt;a" in page
    assert "<i>" not in page


def test_the_threshold_moves_the_answers(studio, tmp_path):
    scores = open_scores(studio, tmp_path / "t.csv", lambda i: "yes" if i % 4 else "no")
    QTest.keyClick(scores.threshold, Qt.Key.Key_End)
    studio.settle()
    assert studio.experiment.setup.decision.threshold == 0.99
    assert not any(scores.confusion.numbers()["predicted yes"])
    studio.answer_file_dialog(tmp_path / "r.html")
    studio.press("save_report")
    assert "probability is above 0.99" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_a_view_that_fills_the_tab_catches_up_when_the_tab_is_shown_again(studio, tmp_path):
    scores = open_scores(studio, tmp_path / "t.csv", lambda i: i * i % 47 / 3)
    studio.click(scores.details.fill)
    studio.settle()
    before = scores.details.numbers()
    studio.open_tab("Train")
    studio.press("step")
    studio.open_tab("Results")
    studio.shown(scores)
    assert scores.details.numbers() != before


def test_only_the_plots_of_the_task_are_shown(studio, tmp_path):
    scores = open_scores(studio, tmp_path / "t.csv", lambda i: i * i % 47 / 3)
    residuals = scores.for_numbers[1]

    def visible():
        return {view for view in scores.plots if view.isVisible()}

    studio.click(residuals.fill)
    studio.click(residuals.fill)
    QApplication.processEvents()
    assert visible() == set(scores.for_numbers)
    studio.click(residuals.fill)
    studio.press("example_iris")
    studio.settle()
    assert visible() == {scores.confusion, *scores.for_classes}
    assert residuals.chart is None


def test_the_names_of_the_measures_are_not_cut_short(studio, tmp_path):
    table = open_scores(studio, tmp_path / "t.csv", lambda i: "ab"[i % 11 == 0]).table
    assert table.item(0, 0).text() == "Balanced accuracy"
    assert table.columnWidth(0) > table.fontMetrics().horizontalAdvance("Balanced accuracy")


def test_a_report_copies_rows_only_after_a_question(studio, tmp_path, confirmations):
    open_scores(studio, tmp_path / "t.csv", lambda i: i * i % 47 / 3)
    (tmp_path / "t.csv").unlink()
    studio.answer_file_dialog(tmp_path / "r.html")
    for agree in (False, True):
        asked = confirmations(agree)
        studio.press("save_report")
        assert "every row" in asked[-1] and "r.data.csv" in asked[-1]
        assert len(list(tmp_path.glob("r.*"))) == 3 * agree


def test_cross_validated_points_are_not_called_test_rows(studio, tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "x,y\n" + "".join(f"{i},{i * i % 7 + i}\n" for i in range(18))
    )
    studio.open_data(path)
    studio.run_to_end()
    studio.open_tab("Results")
    studio.settle()
    key = studio.widget("residuals").caption.text()
    assert "cross-validated" in key and "test" not in key
