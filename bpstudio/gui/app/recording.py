"""`bpstudio record`: the studio's own views, drawn with no display."""

import gc
import io
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
from PIL import Image
from PySide6.QtCore import QEvent, QPoint, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QApplication

from bpstudio.errors import StudioError
from bpstudio.files import replay
from bpstudio.files.figure_size import FigureSize
from bpstudio.gui.app.arranging import SETTINGS, arrange, check_ids
from bpstudio.gui.app.tabs import TABS, Tabs
from bpstudio.gui.state.document import Document
from bpstudio.gui.views import saving
from bpstudio.gui.views.document_widget import DocumentWidget, settle
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import Sections
from bpstudio.gui.widgets.text import escaped
from bpstudio.progress import check_cancelled, without_shares
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.workspace.lesson import Lesson, Step
from bpstudio.study.workspace.recording import frames_by_hand, recorded_frames
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import quoted

_TAB, _VIEW = (1000, 620), (640, 480)  # pixels
_FRAME_MS, _FIRST_MS, _LAST_MS = 140, 700, 2500
_READING_MS = 1500  # for a frame with a line of working
_FLIPBOOK = 8  # frames of a tab that a replay has no plots of its own for


@contextmanager
def recorder(lesson: Lesson, view: str = "") -> Iterator["Recorder"]:
    if sys.platform == "linux":  # elsewhere that platform has no fonts, and there is a display
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    application = QApplication.instance() or QApplication(["bpstudio"])
    gc.disable()  # it could free a Qt object on a worker's thread
    made = Recorder(lesson, view)
    try:
        with theme.lit(), one_blas_thread():
            theme.apply("light")
            yield made
    finally:
        made.document.close()
        made.tabs.deleteLater()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.enable()


class Recorder:
    """Draws a lesson on tabs that are never on a screen. `view` is a view's id, or a tab's."""

    def __init__(self, lesson: Lesson, view: str) -> None:
        self.lesson, self._wanted = lesson, view
        self.document = Document(lesson.workspace(0, train=False))
        self.document.hurried = True
        self.tabs = Tabs(self.document)
        self.tabs.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.tabs.tabBar().hide()

    def _step(self, index: int) -> Step:
        step = self.lesson.step[index]
        check_ids(self.tabs, step, self.lesson.check_ids)
        if not self._wanted:
            return step
        if self._wanted in TABS:
            return replace(
                step,
                tab=self._wanted,
                fill="",
                views=(),
                show=step.show if step.tab == self._wanted else {},
            )
        known = set(TABS)
        for tab in (step.tab, *TABS):
            known |= {
                view.objectName() for view in self.tabs.built(TABS[tab].kind).findChildren(View)
            }
            if self._wanted in known:
                return replace(
                    step, tab=tab, fill=self._wanted, show=step.show if step.tab == tab else {}
                )
        raise StudioError(
            f"There is no view {quoted(self._wanted)}. Choose {', '.join(sorted(known))}."
        )

    def _set_up(self, step: Step, state: Workspace, size: tuple[int, int] | None = None) -> None:
        self.tabs.reset_views()
        self.document.look_at(state)
        self.tabs.setFixedSize(*size or (_VIEW if step.fill else _TAB))
        self.tabs.show()
        arrange(self.tabs, step)
        page = self.tabs.page
        if step.fill:  # it may lie in a section that is not open
            for sections in page.findChildren(Sections):
                for view in sections.findChildren(View, step.fill):
                    sections.setCurrentIndex(
                        next(
                            i
                            for i in range(sections.count())
                            if (w := sections.widget(i)) is view or (w and w.isAncestorOf(view))
                        )
                    )
        elif names := [name for name in step.views if name != SETTINGS]:
            page.show_only(names)
        for view in page.findChildren(View):
            view.name_lines(True)

    def _shown(self, state: Workspace) -> list[View]:
        self.document.look_at(state)
        settle(self.tabs.page.findChildren(DocumentWidget))
        return [view for view in self.tabs.page.findChildren(View) if view.isVisible()]

    def _drawing(
        self, state: Workspace, millimetres: float = 254, text: str = ""
    ) -> saving.Drawing:
        """Return a drawing of the views without their buttons, with the progress below them."""
        views, page = self._shown(state), self.tabs.page
        font, line = page.font(), page.fontMetrics().height() + 6

        def paint(painter: QPainter) -> None:
            for view in views:
                painter.translate(corner := view.front.mapTo(page, QPoint()))
                view.paint_front(painter)
                painter.translate(-corner)
                caption = saving.laid_out(view.caption.text(), font, view.caption.width() + 4)
                saving.paint_text(painter, caption, view.caption.mapTo(page, QPoint(-2, -2)))
            for view in views:
                title = saving.laid_out(f"<b>{escaped(view.title)}</b>", font, view.width() - 8)
                saving.paint_text(painter, title, view.mapTo(page, QPoint(4, 2)))
            progress = saving.laid_out(
                f"<b>{escaped(text or page.activity.progress(state))}</b>", font, 9999
            )
            saving.paint_text(painter, progress, QPoint(8, page.height()))

        return saving.Drawing(
            self.lesson.title, page.size() + QSize(0, line), font, paint, millimetres
        )

    def _frames(self, step: Step, state: Workspace, most: int) -> list[Workspace]:
        if step.by_hand:
            return frames_by_hand(state, most)
        return recorded_frames(state, TABS[step.tab].kind.activity, most)

    def _images(self, step: Step, states: Sequence[Workspace]) -> list[Image.Image]:
        self._set_up(step, states[0])
        images = []
        for index, state in enumerate(states):
            check_cancelled(index / len(states))
            images.append(self._image(state))
        return images

    def _image(self, state: Workspace, text: str = "") -> Image.Image:
        check_cancelled()
        image = saving.as_image(self._drawing(state, text=text), 1)
        size = image.width(), image.height()
        return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")

    def _turned(self, step: Step, state: Workspace, most: int) -> dict[str, Image.Image]:
        """Picture each line of a tab that is read a step at a time, under its caption."""
        self._set_up(step, state)
        return {text: self._image(state, text) for text in self.tabs.page.turns(most)}

    def gif(self, index: int, most: int) -> bytes:
        step, state = self._step(index), self.lesson.workspace(index)
        turned = list(self._turned(step, state, most).values())
        images = turned or self._images(step, self._frames(step, state, most))
        # With one palette, the encoder stores only what changes.
        some = [images[0], images[len(images) // 2], images[-1]]
        palette = Image.fromarray(np.vstack(list(map(np.asarray, some)))).quantize(
            255, Image.Quantize.FASTOCTREE
        )
        first, *rest = (
            image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images
        )
        times = [_READING_MS] * len(rest) if turned else [_FIRST_MS, *[_FRAME_MS] * len(rest)][:-1]
        first.save(
            file := io.BytesIO(),
            "GIF",
            save_all=True,
            append_images=rest,
            duration=[*times, _LAST_MS] if rest else _LAST_MS,
            loop=0,
        )
        return file.getvalue()

    def figure(self, index: int, extension: str, size: FigureSize) -> bytes:
        """Return a figure of the step as it was captured, or else at the end of its run."""
        step, state = self._step(index), self.lesson.workspace(index)
        activity = TABS[step.tab].kind.activity
        if not (step.captured and step.tab == self.lesson.step[index].tab) and activity.ends:
            state = state if activity.finished(state) else self._frames(step, state, 1)[-1]
        self.document.hurried = False
        width, height = size.pixels(self.tabs.fontInfo().pixelSize())
        if step.fill:
            self._set_up(step, state)
            if view := next((v for v in self._shown(state) if v.objectName() == step.fill), None):
                with view.as_figure(size) as drawing:
                    return saving.picture_bytes(drawing, extension)
            raise StudioError(
                f"The view {quoted(step.fill)} does not apply to this data or problem."
            )
        larger = max(_TAB[0] * 0.8 / width, _TAB[1] * 0.8 / height, 1)  # a whole tab needs room
        self._set_up(
            step,
            state,
            (round(width * larger), round(height * larger) - self.tabs.fontMetrics().height() - 6),
        )
        return saving.picture_bytes(self._drawing(state, size.width), extension)

    def replay(self, indices: Sequence[int], most: int, links: str = "") -> bytes:
        films = []
        for place, index in enumerate(indices):
            check_cancelled(place / len(indices))
            step, state = self._step(index), self.lesson.workspace(index)
            activity = TABS[step.tab].kind.activity
            with without_shares():
                runs = not (step.by_hand or (step.trained and step.tab == "train"))
                if step.tab in replay.TABS and runs:
                    film = replay.plotted(self._frames(step, state, most), activity)
                elif turned := self._turned(step, state, most):
                    film = replay.pictured(list(turned.values()), list(turned))
                    film.pace = _READING_MS
                else:
                    moving = not (activity.ends and activity.finished(state))
                    states = self._frames(step, state, min(most, _FLIPBOOK)) if moving else [state]
                    if not activity.ends:  # the step's words speak of the state that it sets
                        states.insert(0, state)
                    film = replay.pictured(
                        self._images(step, states), list(map(activity.progress, states))
                    )
                    film.pace = _FIRST_MS
            films.append((step, film))
        return replay.page_of(self.lesson, films, links)
