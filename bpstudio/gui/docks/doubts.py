"""Notes that bear on the result, with their remedies: doubts, and what the studio did unasked."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QSizePolicy, QWidget

from bpstudio.data.choices import with_remedy, with_role
from bpstudio.data.detection.faults import wild_notes
from bpstudio.data.doubts import Doubt, Precaution, Remedy
from bpstudio.data.table import Column
from bpstudio.gui.dialogs.importing.importer import Importer
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import column
from bpstudio.gui.widgets.text import described, escaped, plain_label, text_button, tooltip
from bpstudio.wording import shortened

_MOST_SHOWN = 2


def apply_remedy(document: Document, remedy: Remedy) -> None:
    """Make a remedy's change to the data settings, as one undo step."""
    document.edit_data(remedy.title, lambda schema: with_remedy(schema, remedy))


class Doubts(QWidget):
    """Shows the first few doubts as cards, and brings up the next when one has gone."""

    def __init__(self, document: Document, importer: Importer) -> None:
        super().__init__()
        self._document, self._importer = document, importer
        self._layout, self._shown = column(self, margin=0), list[str]()
        self._doubts: list[Doubt] = []
        self._beside_table = False
        self.hide()

    def set_beside_table(self, beside: bool) -> None:
        """Leave wild values to the Data tab while it is open, since it points them out itself."""
        self._beside_table = beside
        self.show_notes(self._doubts)

    def show_notes(self, notes: Iterable[str]) -> None:
        dataset, accepted = self._document.experiment.dataset, self._document.accepted
        name, read = dataset.table.name, (*dataset.raw_inputs, *dataset.targets)
        self._doubts = [n for n in notes if isinstance(n, Doubt) and (name, n) not in accepted]
        wild = ((each.doubtful, note) for each in read for note in wild_notes(each))
        told = [n for rows, n in wild if self._beside_table or not any(np.isin(rows, dataset.used))]
        doubts = [each for each in self._doubts if each not in told]
        if (wanted := [name, *doubts, theme.current().ink]) == self._shown:
            return
        self._shown = wanted
        for old in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            old.hide()
            old.deleteLater()
        for doubt in doubts[:_MOST_SHOWN]:
            self._layout.addWidget(self._card(name, doubt))
        if more := len(doubts[_MOST_SHOWN:]):
            self._layout.addWidget(plain_label(f"{more:,} more after these.", quiet=True))
        self.setVisible(bool(doubts))

    def _card(self, name: str, doubt: Doubt) -> QWidget:
        def accept() -> None:
            self._document.accepted.add((name, doubt))
            self.show_notes(self._doubts)

        importer, schema = self._importer, self._document.experiment.dataset.schema
        columns = [each for each in map(schema.table.find, doubt.columns) if each]
        inputs = [each.name for each in columns if each in schema.with_role("input")]
        ignored = partial(with_role, names=inputs, role="ignored")
        remedies = [doubt.remedy] if doubt.remedy else []
        actions: dict[str, tuple[object, Callable[[], object]]] = {
            **{r.title: (True, partial(apply_remedy, self._document, r)) for r in remedies},
            "Treat as Missing": (doubt.missing, partial(importer.treat_as_missing, doubt.missing)),
            f"Ignore Column{'s' * (len(inputs) > 1)}": (
                0 < len(inputs) < len(schema.with_role("input")),
                partial(self._document.edit_data, "Ignore Column", ignored),
            ),
            f"Keep Row{'s' * (len(doubt.lines) > 1)}": (
                doubt.lines and importer.can_read_again(),
                partial(importer.keep_lines, doubt.lines),
            ),
            "Show Rows": (
                any(len(each.doubtful) for each in columns),
                partial(self._show_rows, columns),
            ),
            "Import Options…": (
                not (columns or doubt.missing) and importer.can_read_again(),
                importer.review,
            ),
            "It Is Fine": (True, accept),
        }
        card = described(QFrame(frameShape=QFrame.Shape.StyledPanel), "doubt")
        card.setStyleSheet(
            f"#doubt {{ border: 1px solid {theme.current().negative}; border-radius: 3px }}"
        )
        text, buttons = plain_label(shortened(doubt, 230)), QGridLayout()
        text.setToolTip(tooltip(doubt))
        text.setMinimumWidth(100)
        offered = {title: act for title, (applies, act) in actions.items() if applies}
        for index, (title, act) in enumerate(offered.items()):
            button = text_button("_".join(re.findall("[a-z]+", title.lower())), title, title, act)
            button.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
            buttons.addWidget(button, *divmod(index, 2))
        column(card, text, buttons, margin=6)
        return card

    def _show_rows(self, columns: Sequence[Column]) -> None:
        self._document.select_rows(np.concatenate([each.doubtful for each in columns]))
        self._document.tab_wanted.emit("rows")


class Precautions(QWidget):
    """Shows each precaution among a dataset's notes."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._layout = document, column(self, margin=0)
        self._shown: list[str] = []
        self.lines: list[QLabel] = []
        self.hide()

    def show_notes(self, notes: Iterable[str]) -> None:
        precautions = [note for note in notes if isinstance(note, Precaution)]
        if (wanted := [*precautions, theme.current().ink]) == self._shown:
            return
        for old in self.lines:
            old.hide()
            old.deleteLater()
        self._shown, self.lines = wanted, list(map(self._line, precautions))
        for line in self.lines:
            self._layout.addWidget(line)
        self.setVisible(bool(precautions))

    def _line(self, note: Precaution) -> QLabel:
        line = described(QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True), "precaution")
        text = escaped(shortened(note, 160))
        if remedy := note.remedy:
            title = escaped(remedy.title).replace(" ", "&nbsp;")
            text += f' <a href="undo" style="color:{theme.current().positive}">{title}</a>'
            line.linkActivated.connect(lambda _: apply_remedy(self._document, remedy))
            line.setTextInteractionFlags(
                Qt.TextInteractionFlag.LinksAccessibleByMouse
                | Qt.TextInteractionFlag.LinksAccessibleByKeyboard
            )
        line.setText(text)
        line.setToolTip(tooltip(note))
        line.setMinimumWidth(100)
        return line
