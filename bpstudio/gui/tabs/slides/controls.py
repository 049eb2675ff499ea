"""Sliders and lists, made from a slide's declared settings."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.forms import Choice, SettingsForm, column
from bpstudio.gui.widgets.slider import ValueSlider
from bpstudio.gui.widgets.text import described
from bpstudio.study.slides import SLIDES
from bpstudio.study.workspace.workspace import Workspace


def slide_to(document: Document, values: Mapping[str, float]) -> None:
    """Move some of the slide's numbers, as a part of one drag."""
    if values.keys() <= document.state.slide.stops().keys():  # the last slide may still be drawn
        document.gesture.move("Change Slide", lambda s: replace(s, slide=s.slide.slid(values)))


class ControlsView(View):
    """Chooses the slide, and sets its numbers and choices."""

    interval = 0.0

    def __init__(self, document: Document) -> None:
        help = "Chooses a slide, and sets it. The plots follow as a slider moves."
        super().__init__(document, "sliders", "Sliders", help, QWidget(), caption_lines=0)
        self.save_button.hide()
        self.fill.hide()
        self._which = described(Choice(), "which_slide", "Slide", "The slide to show.")
        # Its entries come after it is made, or putting the views back would change the slide.
        self._which.set_options({name: kind.title for name, kind in SLIDES.items()})
        self._which.edited.connect(self._open)
        self._rows = column(self.body, self._which, margin=0)
        self._rows.addStretch()
        self._sliders: dict[str, ValueSlider] = {}
        self._form: SettingsForm | None = None
        self._shown = ""

    def draw(self, state: Workspace) -> None:
        slide = state.slide
        self.setMaximumWidth(18 * self.fontMetrics().height())  # the plots have the rest
        if slide.name != self._shown or not self._form:
            self._form, self._shown = self._rebuilt(slide.name), slide.name
        self._which.show_value(slide.name)
        self._form.show_values(slide)
        for name, slider in self._sliders.items():
            slider.show_value(getattr(slide, name))

    def _rebuilt(self, name: str) -> SettingsForm:
        for old in filter(None, (*self._sliders.values(), self._form)):
            old.setParent(None)
            old.deleteLater()
        kind, stops, self._sliders = SLIDES[name], SLIDES[name].stops(), {}
        for each in kind.declarations():
            if each.name in stops:
                slider = ValueSlider(f"{each.title}:", each.help, stops[each.name])
                described(slider.slider, f"slide_{each.name}", each.title, each.help)
                slider.moved.connect(partial(self._slide, each.name))
                slider.released.connect(self.document.gesture.release)
                self._sliders[each.name] = slider
        form = SettingsForm(
            kind, [setting for setting in kind.model_fields if setting not in stops]
        )
        form.edited.connect(self._choose)
        for part in (*self._sliders.values(), form):
            self._rows.insertWidget(self._rows.count() - 1, part)
        return form

    def _slide(self, name: str, value: float) -> None:
        slide_to(self.document, {name: value})

    def _choose(self, name: str, value: object) -> None:
        change = {name: value}
        self.document.edit("Change Slide", lambda s: replace(s, slide=s.slide.changed(**change)))

    def _open(self, name: str) -> None:
        if name != self.document.state.slide.name:
            self.document.edit("Choose Slide", lambda s: replace(s, slide=SLIDES[name]()))
