import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from bpstudio.gui.tabs.slides.controls import slide_to
from bpstudio.study.slides import SLIDES
from tests.gui.lesson_player import steps


def test_a_drag_moves_the_slide_and_is_one_step_to_undo(studio):
    page = studio.open_tab("Slides")
    studio.settle()
    classes, answer = page.slide.boxes[:2]
    studio.drag(classes.plot, (1, 0.2), (2, 0.2), (3, 0.3))
    studio.settle()
    studio.drag(answer.plot, (1, 0.5), (1, 0.4), (0, 0.2))
    studio.settle()
    assert studio.document.state.slide == SLIDES["bayes"](mean_b=3, prior=0.2)
    assert "1.35" in classes.words.text()  # 1 + ln 4 / 4
    studio.press("undo")
    assert studio.document.state.slide == SLIDES["bayes"](mean_b=3)


@pytest.mark.slow
def test_each_slide_is_chosen_stepped_and_saved(studio, tmp_path):
    page = studio.open_tab("Slides")
    for kind in SLIDES.values():
        studio.choose("which_slide", kind.title)
        studio.press("reset")
        studio.press("step")
        studio.settle()
        name, stops = next(iter(kind.stops().items()))
        assert studio.document.state.slide == kind(**{name: stops[1]})
        assert studio.widget(f"slide_{name}").value() == 1
        for extension in ("svg", "csv"):
            page.slide.save_as(tmp_path / f"{kind.name}.{extension}")
        header, *rows = csv.reader((tmp_path / f"{kind.name}.csv").read_text("utf-8").splitlines())
        assert page.slide.boxes[0].panel.title in header[0] and len(rows) > 1
    studio.choose("activation", "relu")
    studio.run_to_end()
    assert studio.document.state.slide == SLIDES["vanishing"](layers=20, activation="relu")


@pytest.mark.slow
def test_a_slider_meets_a_lessons_goal(studio):
    next(steps(studio, 16, asking=True))
    for _ in range(3):
        studio.settle()
        assert studio.window.lessons.poll.question
        QTest.keyClick(studio.widget("slide_units"), Qt.Key.Key_Right)
    studio.wait_until(lambda: "Right." in studio.window.lessons.text.toPlainText())


def test_a_point_of_the_last_slide_moves_nothing(studio):
    studio.open_tab("Slides")
    studio.choose("which_slide", "Four curves")
    before = studio.document.state
    slide_to(studio.document, {"prior": 0.3})
    assert not studio.document.gesture.active and studio.document.state is before
