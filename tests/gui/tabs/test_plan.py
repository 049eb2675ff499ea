"""The Plan tab, by clicks and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from bpstudio.data.reading import read_table
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace.campaigning import Asked

FACTORS = [
    ("heat", "20", "80", "5"),
    ("time", "1", "9"),
    ("salt", "", "", "", "none, some"),
]


def truth(heat, time, salt):
    return 90 - (heat - 60) ** 2 / 40 - (time - 4) ** 2 + 5 * (salt == "some")


def type_cell(studio, grid, row, section, text):
    grid.scrollTo(index := grid.model().index(row, section))
    studio.click(grid.viewport(), grid.visualRect(index).center())
    enter(studio, text)


def enter(studio, text):
    for letter in text:
        QTest.keyClick(studio.window.focusWidget(), letter)
    studio.key(Qt.Key.Key_Return)
    studio.settle()


def begin(studio):
    studio.press("new_campaign")
    for row, texts in enumerate(FACTORS):
        for section, text in enumerate(texts):
            if text:
                type_cell(studio, studio.page.brief.factors, row, section, text)
    studio.type("aim_1", "yield")


def proposed(studio):
    studio.click("plan_runs")
    studio.settle()
    view = studio.page.proposal
    return (
        view.numbers() if view.add.isEnabled() else view.front.findChild(type(view.caption)).text()
    )


def table(studio):
    return Asked.of(studio.document.state).table


def do_batch(studio):
    runs = proposed(studio)
    studio.click("add_runs")
    studio.settle()
    assert not studio.page.proposal.add.isEnabled()
    for heat, time, salt in zip(runs["heat"], runs["time"], runs["salt"], strict=True):
        assert float(heat) % 5 == 0
        assert float(heat) + 5 * float(time) <= 100
        enter(studio, f"{truth(float(heat), float(time), salt):.2f}")  # the cursor is on its cell
    return runs


def reopen(studio, path):
    studio.answer_file_dialog(path)
    studio.press("save_project")
    studio.press("example_xor")
    assert studio.page.id == "train"
    studio.answer_file_dialog(path)
    studio.press("open_project")
    studio.settle()
    assert studio.page.id == "plan"


@pytest.mark.slow
def test_a_whole_campaign_from_no_data_through_three_batches(studio, tmp_path):
    begin(studio)
    studio.type("plan_rules", "heat + 5 * time <= 100")
    studio.type("run_count", "6")
    for batch in range(3):
        runs = do_batch(studio)
        assert ("Predicted yield" in runs) == (batch > 0)
        reopen(studio, tmp_path / "campaign.bpstudio")
        results = table(studio).column("yield").numbers
        assert np.isfinite(results).sum() == len(results) == 6 * (batch + 1)
    assert results.max() > max(results[:6].max(), 93)
    assert f"The best is {results.max():g}" in studio.page.best.caption.text()
    studio.run_to_end()
    assert status_of(studio.experiment).kind == "current"
    assert [column.name for column in studio.experiment.dataset.inputs] == ["heat", "time", "salt"]
    assert sum(map(len, studio.experiment.dataset.split)) == 18


def test_runs_with_no_result_are_saved_and_show_no_other_model(studio, tmp_path):
    begin(studio)
    runs = proposed(studio)
    studio.click("add_runs")
    reopen(studio, project := tmp_path / "campaign.bpstudio")
    tabs = studio.window.tabs
    assert [tabs.tabText(i) for i in range(tabs.count()) if tabs.isTabVisible(i)] == ["Plan"]
    assert not any(studio.action(name).isEnabled() for name in ("train", "auto_fit", "export"))
    assert not any(dock.isVisible() for dock in studio.window.docks)
    type_cell(studio, studio.page.runs.table, 0, 3, "high")
    assert "is not a number" in studio.page.runs.caption.text()
    studio.key(Qt.Key.Key_Escape)
    type_cell(studio, studio.page.runs.table, 0, 3, "71.5")
    studio.answer_file_dialog(sheet := tmp_path / "sheet.csv")
    before = project.read_bytes()
    studio.press("save_project")  # it knows its file, though the table has changed
    assert project.read_bytes() != before
    studio.click("save_run_sheet")
    saved = read_table(sheet)
    assert saved.column("heat").texts().to_list() == runs["heat"]
    assert [saved.column("yield").text(row) for row in (0, 1)] == ["71.5", ""]
    studio.answer_file_dialog(page := tmp_path / "sheet.pdf")
    studio.click("print_run_sheet")
    assert page.read_bytes().startswith(b"%PDF")
    studio.press("example_xor")
    assert studio.action("train").isEnabled()
    assert not studio.action("pause").isEnabled()
    assert all(dock.isVisible() for dock in studio.window.docks)


def test_an_open_table_gives_the_factors_and_rules_that_can_be_lifted(studio, table_file):
    studio.open_data(table_file)
    brief = studio.open_tab("Plan").brief
    studio.settle()
    assert set(proposed(studio)["kind"]) <= {"0", "1", "2"}
    assert "--" not in studio.page.proposal.caption.text()
    assert brief.habits.item(0).text() == "kind is whole"
    studio.click(brief.habits.viewport(), QPoint(9, brief.habits.sizeHintForRow(0) // 2))
    assert studio.document.state.planning.draft.lifted == ("kind",)
    assert not studio.page.proposal.add.isEnabled()
    studio.type("plan_rules", "a + nothing < 3")
    assert "nothing" in proposed(studio)
    assert brief.rules.toPlainText().strip() == "a + nothing < 3"
    studio.press("undo")
    assert brief.rules.toPlainText() == ""
    assert len(proposed(studio)["Predicted y"]) == 5
    studio.click("add_runs")
    assert studio.experiment.dataset.table.rows == 65
    enter(studio, "9.5")
    assert sum(map(len, studio.experiment.dataset.split)) == 61


def test_candidates_and_a_second_aim(studio, tmp_path):
    (path := tmp_path / "stock.csv").write_text("a,b\n1.5,2\n2.5,7\n4,3\n")
    studio.press("new_campaign")
    assert "Name each factor" in proposed(studio)
    studio.click("more_plan")
    studio.answer_file_dialog(path)
    studio.click("candidates")
    studio.type("aim_2", "price")
    studio.choose("aim_2_kind", "Minimise")
    assert sorted(proposed(studio)["a"]) == ["1.5", "2.5", "4"]
    studio.click("add_runs")
    reopen(studio, tmp_path / "campaign.bpstudio")
    assert [column.name for column in table(studio).columns] == ["a", "b", "result", "price"]
    assert "No candidate is left" in proposed(studio)


@pytest.mark.slow
def test_explore_begins_with_the_aim_and_rules_of_the_plan_and_then_keeps_its_own(studio):
    begin(studio)
    studio.choose("aim_1_kind", "Minimise")
    studio.type("plan_rules", rule := "heat + 5 * time <= 100")
    for kind in ("Maximise", "Minimise"):
        do_batch(studio)
        question = studio.document.state.question
        assert (question.aim, question.target, question.rules) == ("minimize", "yield", (rule,))
        studio.choose("aim_1_kind", kind)
