"""The chain rule and its notation in the window, a step's views and picture, and recordings."""

import json
import re

import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from bpstudio.files.lesson_file import checked_lesson
from bpstudio.gui.state.selection import Selection
from bpstudio.gui.views.view import View
from tests.gui.app.test_taking_away import dialog, record
from tests.gui.lesson_player import steps


def test_the_chain_rule_and_homework_follow_the_notation(studio, tmp_path):
    page = studio.open_tab("Backprop")
    studio.choose(studio.widget("method", page.settings), "The chain rule")
    studio.choose(studio.widget("letters"), "z, a, α")
    studio.choose(studio.widget("indices"), "w(from, to)")
    inputs, hidden = (layer.units for layer in studio.experiment.network.layers[:2])
    studio.document.select(Selection(links=((inputs[1], hidden[2]),)))
    studio.settle()
    assert "∂E/∂wx2,h3 = ∂E/∂zh3 × ∂zh3/∂wx2,h3" in page.working.text.toPlainText().replace(
        "\u2060", ""
    )
    assert page.network.canvas.marks.units == (hidden[2],)
    studio.press("homework")
    studio.answer_file_dialog(tmp_path / "set")
    box = dialog(studio, "Homework")
    studio.type(box.form.fields["students"], "1")
    studio.click(studio.widget("homework_save", box))
    studio.settle()
    for name in ("sheet-001.html", "key.html"):
        text = (tmp_path / "set" / name).read_text("utf-8")
        assert "w<sub>x2,h1</sub>" in text and "unit that it leaves" in text and "α" in text
        assert (
            "w<sub>h1,x2</sub>" not in text and "η" not in text and "z<sub>h1</sub> =</" not in text
        )
    assert "w_h1_x2" in (tmp_path / "set" / "answers.csv").read_text("utf-8")


@pytest.mark.slow
def test_the_editor_takes_the_keyboard_and_gives_a_step_views_and_a_picture(studio, tmp_path):
    for _ in range(2):
        studio.window.activateWindow()
        studio.press("add_step")
        studio.settle()
    editor = dialog(studio, "Make a Lesson")
    assert QApplication.focusWidget() is editor.fields["title"]
    editor._pages.choose("views")
    items = {editor.views.item(n).text(): editor.views.item(n) for n in range(editor.views.count())}
    for title in ("Fit", "Network"):
        box = editor.views.visualItemRect(items[title])
        studio.click(editor.views.viewport(), box.topLeft() + QPoint(10, box.height() // 2))
    editor._pages.choose("picture")
    studio.click(studio.widget("picture_take", editor))
    assert editor.picture.image.size() == studio.page.size()
    Image.new("RGB", (2800, 700), "red").save(tmp_path / "photo.jpg")
    studio.answer_file_dialog(tmp_path / "photo.jpg")
    studio.click(studio.widget("picture_file", editor))
    studio.click(studio.widget("step_retake", editor))
    studio.settle()
    studio.answer_file_dialog(path := tmp_path / "mine.toml")
    studio.click(studio.widget("lesson_save", editor))
    studio.settle()
    editor.close()
    assert checked_lesson(path).step[1].views == ("fit", "network")
    studio.drop(path)
    studio.settle()
    picture = studio.window.lessons.picture
    assert not picture.isVisible()
    studio.click("lesson_next")
    studio.settle()
    assert {v.title for v in studio.page.findChildren(View) if v.isVisible()} == {"Fit", "Network"}
    assert picture.image.width() == 1400
    assert picture.grab().toImage().pixelColor(picture.rect().center()).green() < 9
    studio.click(picture)
    dialog(studio, "Picture").close()


@pytest.mark.slow
def test_a_recording_goes_through_the_backward_pass(tmp_path):
    record("backpropagation", "--step", 2, "--out", path := tmp_path / "r.html")
    film = json.loads(re.search('application/json">(.*?)</script>', path.read_text("utf-8"))[1])
    texts = [frame["text"] for frame in film["frames"]]
    assert len(texts) == len(film["shapes"]) == 28 and texts[8] == "9 of 28: δ of h1"
    record("backpropagation", "--view", "network", "--frames", 6, "--out", tmp_path / "r.gif")
    with Image.open(tmp_path / "r.gif") as gif:
        assert gif.n_frames == 6 and gif.info["duration"] == 1500


@pytest.mark.slow
@pytest.mark.parametrize("release", ["0.1.0", "719d8a2"])
def test_released_lessons_play(studio, shared_data, release):
    paths = sorted((shared_data.parent / "released" / release).glob("*.toml"))
    assert paths
    dock = studio.window.lessons
    for path in paths:
        studio.drop(path)
        studio.settle()
        assert dock.path == path
        for index, step in enumerate(dock.lesson.step):
            studio.settle()
            assert (dock.index, studio.page.id) == (index, step.tab)
            assert "nothing to match" not in studio.widget("status").text()
            if dock.poll.question:
                studio.click(dock.poll.skip)
            else:
                studio.press("step") if studio.action("step").isEnabled() else None
            studio.document.pause()
            studio.settle()
            dock.go_to(index + 1)


@pytest.mark.slow
def test_a_slides_replay_begins_as_it_is_set_and_then_moves(tmp_path):
    record("probabilities", "--step", 1, "--out", path := tmp_path / "r.html")
    film = json.loads(re.search('application/json">(.*?)</script>', path.read_text("utf-8"))[1])
    first, *priors = (float(frame["text"].split()[1]) for frame in film["frames"])
    assert first == 0.5 and priors == sorted(priors) and priors[0] < 0.1 and priors[-1] > 0.9
    assert len(film["shapes"]) >= len(priors) == 8


def test_a_step_worked_by_hand_does_not_ask_for_training(studio):
    play, status = steps(studio, 0), studio.window.status
    next(play)
    assert "by hand" in studio.shown(status).message.text()
    for _ in range(3):
        next(play)
    assert "Press Train" in studio.shown(status).message.text()


@pytest.mark.slow
def test_the_replay_of_a_step_worked_by_hand_moves_each_weight_and_does_not_train(tmp_path):
    record("start-here", "--step", 1, "--out", path := tmp_path / "r.html")
    film = json.loads(re.search('application/json">(.*?)</script>', path.read_text("utf-8"))[1])
    texts = {frame["text"] for frame in film["frames"]}
    assert len(texts) == 5 and all(text.startswith("epoch 0 ") for text in texts)
