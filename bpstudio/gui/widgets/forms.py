"""Forms, made from the settings' declarations."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListWidget,
    QScrollArea,
    QTabWidget,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bpstudio.errors import StudioError
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.number_box import NumberBox
from bpstudio.gui.widgets.text import described, plain_label, text_button, tooltip
from bpstudio.settings import Declaration, Settings
from bpstudio.terms import explained

S = TypeVar("S", bound=Settings)
L = TypeVar("L", QHBoxLayout, QVBoxLayout)
# A part of a layout, perhaps with its share of the spare room. None is a gap that takes that room.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


class Choice(QComboBox):
    """A list of titles by id. It ignores a wheel that is scrolling the panel."""

    edited = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.set_options(options or {})
        self.fixed_ids = self._ids()  # none if the entries come later, with the data
        self.activated.connect(lambda index: self.edited.emit(self._values[index]))

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def set_options(self, options: Mapping[Any, str]) -> None:
        titles = [self.itemText(index) for index in range(self.count())]
        if (list(options), list(options.values())) != (self._values, titles):
            chosen, self._values = self.value, list(options)
            self.clear()
            self.addItems(list(options.values()))
            self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
            if chosen in self._values:
                self.show_value(chosen)
        if not self.minimumContentsLength():  # see `never_clip`
            self.setMinimumWidth(self.sizeHint().width())

    def explain(self, value: Any, help: str, enabled: bool = True) -> None:
        """Give one option a tooltip, which for a disabled one should say why."""
        model = self.model()
        assert isinstance(model, QStandardItemModel)
        item = model.item(self._values.index(value))
        item.setToolTip(tooltip(help))
        item.setEnabled(enabled)

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else -1)

    def choose(self, entry: str) -> bool:
        """Pick an entry by its id or title as a user would, and tell whether it was there."""
        ids = self._ids()
        if (index := ids.index(entry) if entry in ids else self.findText(entry)) >= 0:
            self.setCurrentIndex(index)
            self.activated.emit(index)
        return index >= 0

    def _ids(self) -> list[Any]:
        return ["auto" if value is None else value for value in self._values]

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class Sections(QTabWidget):
    """Tabs within a tab, which a lesson chooses among as it does in a `Choice`."""

    def __init__(self) -> None:
        super().__init__(documentMode=True)
        self.fixed_ids: list[str] = []

    def add(self, name: str, title: str, help: str, content: QWidget) -> None:
        self.fixed_ids.append(name)
        self.setTabToolTip(self.addTab(content, title), tooltip(help))

    def choose(self, entry: str) -> bool:
        if entry in self.fixed_ids:
            self.setCurrentIndex(self.fixed_ids.index(entry))
        return entry in self.fixed_ids


class TickList(QListWidget):
    """A list of texts with check boxes. Its items are reused, so that it keeps its place."""

    ticked = Signal(int, bool)  # by the user: which one, and whether it is ticked now

    def __init__(self) -> None:
        super().__init__()
        self.itemChanged.connect(
            lambda item: self.ticked.emit(at := self.row(item), self.ticks[at])
        )

    @property
    def ticks(self) -> list[bool]:
        return [self.item(at).checkState() == Qt.CheckState.Checked for at in range(self.count())]

    def show_ticks(self, entries: Sequence[tuple[str, bool]]) -> None:
        with QSignalBlocker(self):
            if self.count() != len(entries):
                self.clear()
                self.addItems([""] * len(entries))
            for at, (text, ticked) in enumerate(entries):
                (item := self.item(at)).setText(text)
                item.setToolTip(tooltip(text))
                item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)


class Form(QWidget):
    """Labelled rows, each with a tooltip that teaches."""

    def __init__(self) -> None:
        super().__init__()
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        self.rows.setVerticalSpacing(4)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)

    def add(self, name: str, title: str, help: str, field: QWidget) -> None:
        described(field, name, title, help)
        if isinstance(field, QCheckBox):
            field.setText(title)
            self.rows.addRow(field)
        else:
            label = plain_label(title, wrap=False)
            label.setToolTip(tooltip(explained(help, help)))
            self.rows.addRow(label, field)


def never_clip(form: Form, field: QWidget) -> None:
    """Make a list as wide as its entries, and put it under its label if it does not fit."""
    assert isinstance(field, Choice)
    field.setMinimumContentsLength(0)
    field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    form.rows.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapLongRows)


def more_button(name: str, help: str, unfold: Callable[[bool], object]) -> QToolButton:
    """Return a button that shows or hides what is seldom needed, and starts with it hidden."""
    button = text_button(name, "More", help, toggles=True)
    button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def turn(shown: bool) -> None:
        button.setArrowType(Qt.ArrowType.DownArrow if shown else Qt.ArrowType.RightArrow)
        unfold(shown)

    button.toggled.connect(turn)
    turn(False)
    return button


class SettingsForm(Form):
    """A field for each setting that a `Settings` class declares."""

    edited = Signal(str, object)  # a setting's name and its new value, not yet checked

    def __init__(
        self,
        kind: type[Settings],
        names: Sequence[str] | None = None,
        titles: Mapping[str, str] | None = None,
    ) -> None:
        """Show the named settings in order, or else all, with the advanced ones folded away.

        `titles` are shown for the choices whose names would not be understood.
        """
        super().__init__()
        self._titles = titles or {}
        declared = {each.name: each for each in kind.declarations()}
        self.declared = {name: declared[name] for name in (declared if names is None else names)}
        self.fields = {name: self._field(each) for name, each in self.declared.items()}
        self._folded = [name for name, each in declared.items() if each.advanced and names is None]
        for name in sorted(self.fields, key=lambda name: name in self._folded):
            self.add(name, declared[name].title, declared[name].help, self.fields[name])
        if self._folded:
            more = more_button("more", "Show the settings that are seldom needed", self._unfold)
            self.rows.insertRow(len(self.fields) - len(self._folded), more)

    def show_values(self, settings: Settings, automatic: Mapping[str, Any] | None = None) -> None:
        """Fill the fields. `automatic` gives the value in use for each setting left open."""
        for name, field in self.fields.items():
            value, stand_in = getattr(settings, name), (automatic or {}).get(name)
            if isinstance(field, NumberBox):
                # Where "auto" is a value to type, it cannot also name the empty field.
                empty = "default" if self.declared[name].words else "auto"
                field.show_value(value, None if isinstance(stand_in, str) else stand_in, empty)
            elif isinstance(field, Choice):
                field.set_options(_options(self.declared[name], stand_in, self._titles))
                field.show_value(value)
            elif isinstance(field, QCheckBox):
                field.setChecked(bool(value))
            elif isinstance(field, QLineEdit) and not field.isModified():
                field.setText(
                    " ".join(map(str, value)) if isinstance(value, tuple) else value or ""
                )
                field.setPlaceholderText("" if stand_in is None else f"auto: {stand_in}")

    def applied(self, settings: S, name: str, value: object) -> S:
        """Show and return the settings with an edit made, or unchanged if it is refused."""
        try:
            settings = settings.changed(**{name: value})
        except StudioError as error:
            messages.tell(self, str(error))
        self.show_values(settings)
        return settings

    def show_only(self, name: str, shown: bool) -> None:
        self.rows.setRowVisible(self.fields[name], shown)

    def retitle(self, name: str, title: str) -> None:
        if isinstance(label := self.rows.labelForField(self.fields[name]), QLabel):
            label.setText(title)

    def _field(self, declared: Declaration) -> QWidget:
        def report(value: Any) -> None:
            self.edited.emit(declared.name, declared.default if value is None else value)

        if declared.choices:
            choice = Choice(_options(declared, None, self._titles))
            choice.edited.connect(report)
            return choice
        if declared.kind is bool:
            check = QCheckBox()
            check.clicked.connect(lambda: report(check.isChecked()))
            return check
        if declared.kind in (int, float):
            whole, share = declared.kind is int, declared.maximum == 1
            step = 0.05 if share else 1 if whole and declared.default in range(10) else None
            box = NumberBox(whole, declared.minimum, 0.999 if share else declared.maximum, step)
            box.edited.connect(report)
            return box
        line = QLineEdit()

        def commit() -> None:
            if line.isModified():
                line.setModified(False)
                report(
                    tuple(line.text().split()) if declared.kind is tuple else line.text() or None
                )

        line.editingFinished.connect(commit)
        return line

    def _unfold(self, shown: bool) -> None:
        for name in self._folded:
            self.rows.setRowVisible(self.fields[name], shown)


def _options(
    declared: Declaration, automatic: object, titles: Mapping[str, str]
) -> dict[str | None, str]:
    open_choice: dict[str | None, str] = {None: f"auto: {automatic}" if automatic else "auto"}
    named: dict[str | None, str] = {
        name: titles.get(name, name.replace("-", " ")) for name in declared.choices
    }
    return {**open_choice, **named} if declared.default is None else named


def column(parent: QWidget, *parts: Part, margin: int = 8) -> QVBoxLayout:
    """Lay the parts out in `parent`, from the top down."""
    layout = _filled(QVBoxLayout(parent), parts)
    layout.setContentsMargins(margin, margin // 2, margin, margin // 2)
    layout.setSpacing(5)
    return layout


def row(*parts: Part, stretch: int = 0) -> QHBoxLayout:
    """Lay the parts side by side, with no margin. `stretch` is the share of those with none."""
    layout = _filled(QHBoxLayout(), parts, stretch)
    layout.setContentsMargins(0, 0, 0, 0)
    return layout


def holding(*parts: Part) -> QWidget:
    """Return a widget that is a column of the parts, with no margin."""
    column(holder := QWidget(), *parts, margin=0)
    return holder


def _filled(layout: L, parts: Sequence[Part], stretch: int = 0) -> L:
    for each in parts:
        part, share = each if isinstance(each, tuple) else (each, stretch)
        if isinstance(part, QWidget):
            layout.addWidget(part, share)
        elif part is None:
            layout.addStretch()
        else:
            layout.addLayout(part, share)
    return layout


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area
