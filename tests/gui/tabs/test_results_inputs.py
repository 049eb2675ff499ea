import numpy as np
import pytest
from PySide6.QtWidgets import QPushButton

from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.workspace.workspace import Workspace


def open_section(studio, title, data, **options):
    experiment = train_to_end(experiment_from(data, options))
    studio.document.edit("Open", lambda _: Workspace.of_experiment(experiment))
    studio.wait_for_edits()
    bar = studio.open_tab("Results").sections.tabBar()
    titles = [bar.tabText(index) for index in range(bar.count())]
    studio.click(bar, bar.tabRect(titles.index(title)).center())
    studio.settle()


def test_odds_ratios_and_a_typed_row(studio, csv_of):
    path = csv_of("spector")
    open_section(studio, "Inputs", path, hidden=0, optimizer="newton", validation=0, test=0)
    table = studio.widget("coefficients").numbers()
    # Greene, Econometric Analysis: the logit coefficient of GPA is 2.826.
    assert table["Odds ratio"][1] == pytest.approx(np.exp(2.826), rel=1e-3)
    form = studio.widget("try_a_row")
    studio.type(form.fields["GPA"], "9")
    assert "outside the training range" in studio.shown(form).caption.text()
    assert form.answer.text().startswith("P(1) = 100.0%")
    studio.type(form.fields["GPA"], "high")
    assert "needs a number" in studio.shown(form).caption.text()


def test_clicking_an_input_shows_its_effect(studio, csv_of):
    open_section(studio, "Inputs", csv_of("penguins"), target="species", epochs=20)
    importance, effect = studio.widget("importance"), studio.widget("effect")
    cell = importance.table.item(importance.numbers()["name"].index("sex"), 0)
    importance.table.scrollToItem(cell)
    studio.click(importance.table.viewport(), importance.table.visualItemRect(cell).center())
    assert studio.shown(effect).input.currentText() == "sex"


def test_one_start_offers_ten(studio, csv_of):
    open_section(studio, "Overtraining", csv_of("iris"), hidden=2, epochs=5)
    starts = studio.widget("starts")
    studio.click(starts.findChild(QPushButton))
    studio.wait_until(lambda: len(studio.experiment.restart_scores) == 10)
    studio.settle()
    assert "median" in starts.caption.text()
