"""Every guess about a table, to be corrected before it is opened."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialogButtonBox, QHBoxLayout, QPlainTextEdit, QTableView, QWidget

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.doubts import Doubt, ranked
from bpstudio.data.reading import ReadOptions
from bpstudio.data.schema import Schema
from bpstudio.data.table import Table
from bpstudio.errors import StudioError
from bpstudio.gui.dialogs.importing.first_rows import FirstRows
from bpstudio.gui.dialogs.importing.raw_lines import LinesView
from bpstudio.gui.dialogs.importing.source import Attempt
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.columns import ColumnList
from bpstudio.gui.widgets.dialog import Dialog, add_button
from bpstudio.gui.widgets.forms import Choice, Sections, SettingsForm, holding
from bpstudio.gui.widgets.text import described, heading, plain_label
from bpstudio.wording import counted

_KEY = "Rows are numbered as in the file. Grey cells are missing; ⚠ marks a cell in doubt."


class Preview(Dialog):
    """Shows the first rows as they would be read, with the options that change them."""

    chosen = Signal(object)  # the attempt that the user accepted

    def __init__(self, parent: QWidget, worker: Worker, attempt: Attempt) -> None:
        super().__init__(parent, f"Import {attempt.source.name}", (1000, 640))
        self._worker, self._attempt, self._source = worker, attempt, attempt.source
        self._earlier = attempt.schema
        self.form, self.sheet = SettingsForm(ReadOptions), Choice()
        sheet = self.form.declared["sheet"]
        self.form.add("sheets", sheet.title, sheet.help, self.sheet)
        self.form.rows.setRowVisible(self.sheet, False)
        self.tables = Choice()
        self.form.rows.insertRow(
            0, "Table", described(self.tables, "tables", "Table", self.form.declared["table"].help)
        )
        self.form.show_only("table", False)
        self.columns = ColumnList(Schema.of(Table("", ()), DataSettings()))
        self.rows, self._cells = FirstRows(), described(QTableView(), "first_rows", "First rows")
        self._cells.setModel(self.rows)
        self._cells.setWordWrap(False)
        self._cells.setTabKeyNavigation(False)
        self._cells.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 5)
        self.summary, self.problem = heading(""), plain_label()
        self.problem.setStyleSheet(f"color: {theme.current().negative}")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        described(self.notes, "import_notes", "Notes on the data")
        buttons = QDialogButtonBox()
        self.use = add_button(buttons, "use_table", "&Open", self._use)
        add_button(buttons, "cancel_import", "Cancel", self.reject)

        self.raw, self.sections = LinesView(), Sections()
        read = holding(self._cells, plain_label(_KEY, quiet=True))
        self.sections.add(
            "lines", "The file's lines", "As written, with what each was taken for", self.raw
        )
        self.sections.add("table", "As read", "The first rows, and those in doubt", read)
        right = holding(self.summary, self.problem, (self.sections, 4), (self.notes, 1), buttons)
        both = QHBoxLayout(self)
        both.addWidget(holding(self.form, self.columns), 1)
        both.addWidget(right, 2)

        self.form.edited.connect(self._correct)
        self.raw.pointed_at.connect(self._correct)
        self.tables.edited.connect(partial(self._correct, "table"))
        self.sheet.edited.connect(partial(self._correct, "sheet"))
        self.columns.edited.connect(self._change_column)
        self.finished.connect(worker.cancel)
        self._show(attempt)

    def _correct(self, name: str, value: object) -> None:
        try:
            self._source = self._source.corrected(**{name: value})
        except StudioError as error:
            self._show_options()
            self._complain(f"Not changed: {error}")
        else:
            self._try(partial(Attempt.of_source, self._source, self._earlier))

    def _change_column(self, _: str, settings: Callable[[Schema], DataSettings]) -> None:
        if schema := self._attempt.schema:
            self._try(partial(Attempt.of_table, self._source, schema.source, settings(schema)))

    def _try(self, work: Callable[[], Attempt]) -> None:
        if not self.isVisible():  # closing takes the focus from a field, which then reports an edit
            return
        self.summary.setText("Reading…")
        self.use.setEnabled(False)
        self.columns.setEnabled(False)
        self._worker.submit(work, self._show)

    def _show(self, attempt: Attempt) -> None:
        self._attempt, schema = attempt, attempt.schema
        self._earlier = schema or self._earlier
        self._show_options()
        self._complain(attempt.problem)
        self.use.setEnabled(not attempt.problem)
        self.columns.setEnabled(schema is not None)
        self.rows.show(schema.table if schema else None)
        notes = ("⚠ " * isinstance(note, Doubt) + note for note in ranked(attempt.notes))
        self.notes.setPlainText("\n".join(notes))
        raw = attempt.lines
        self.raw.show_lines(raw, schema.source.lines if schema else None)
        self.sections.setTabVisible(0, bool(raw.texts))
        self.tables.set_options({None: "the longest"} | dict(enumerate(raw.tables, 1)))
        self.tables.show_value(self._source.options.table)
        self.form.rows.setRowVisible(self.tables, bool(raw.tables))
        # Until a table has been read, its sheets are not known, so one is named by typing.
        self.form.show_only("sheet", self._earlier is None)
        if schema is None:
            self.summary.setText("Not read")
            return
        table = schema.source
        self.columns.show_schema(schema)
        self.summary.setText(
            f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}"
        )
        self.sheet.set_options({name: name for name in table.sheets})
        self.sheet.show_value(table.options.sheet if table.options else None)
        self.form.rows.setRowVisible(self.sheet, bool(table.sheets))
        for name in ("encoding", "delimiter"):
            self.form.show_only(name, not table.sheets)

    def _show_options(self) -> None:
        options, schema = self._source.options, self._attempt.schema
        guessed = (schema.source.options if schema else None) or options
        if options.header is None:
            options = options.changed(header=guessed.header is not False)
        self.form.show_values(options, {**dict(guessed), "missing": None})

    def _complain(self, problem: str) -> None:
        self.problem.setText(problem)
        self.problem.setVisible(bool(problem))

    def _use(self) -> None:
        self.chosen.emit(self._attempt)
        self.accept()
