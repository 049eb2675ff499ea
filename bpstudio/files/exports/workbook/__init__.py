"""A workbook whose formulas give the model's answers. It needs no macro, and Excel 2007 will do.

A row of the first sheet has the inputs, the answers, the working and last the warning. Its
formulas read that row and the other sheets' constants, and every row has the same ones. In a
formula, @ stands for the number of its own row.
"""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name as letters

from bpstudio.data.encoders.encoding import CategoryInput, ColumnInput
from bpstudio.data.levels import code_key, level_key
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.files.exports.probes import Probes
from bpstudio.files.exports.recipes import program_of
from bpstudio.files.exports.rules import sheet_epoch
from bpstudio.files.exports.workbook import inputs
from bpstudio.files.exports.workbook.constants import Constants, weights_at
from bpstudio.files.exports.workbook.working import LAST_ROW, Column, Working, side_by_side
from bpstudio.formulas.program import Program
from bpstudio.limits import Limit
from bpstudio.progress import check_cancelled
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import cells_of, row_of

ROWS = 200
_ADVICE = "Export Python or C instead. Or prune it, or fit with a limit on the weights."
_CELLS = Limit(3000, "cells to compute for each row", _ADVICE)
_WEIGHTS = Limit(250_000, "weights", _ADVICE)
_LENGTH = Limit(8192, "characters in one formula", _ADVICE)  # Excel's limit
_FAULTS = (
    "",
    "Outside the training range.",
    "An input is missing or not understood: its average stands in.",
)
_WARNINGS = (*_FAULTS, *(f"Unfamiliar row. {fault}".strip() for fault in _FAULTS))
_UNFILLED = "Select a whole row that works, and fill it down to this one."
_SORTING = "To sort by an answer, select only the filled rows, or empty ones may come first."
_HINT = f"An amber row has no formulas. Select the whole row above it, and fill down.\n{_SORTING}"
_USAGE = (
    "Type or paste rows under the names on the first sheet.\n"
    "The answers appear beside them. The last column warns of an unfamiliar row or a bad input.\n"
    f"For more than {ROWS} rows, or after inserting one, select a whole row and fill down.\n"
    f"{_SORTING}"
)


def make(model: Model, settings: ExportSettings, stem: str) -> Exported:
    _WEIGHTS.check(model.network.size, "For a spreadsheet, this network")
    program = program_of(model, "spreadsheet", settings.interval, guard=True)
    content = io.BytesIO()
    with xlsxwriter.Workbook(
        content, {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    ) as book:
        preview = _Writer(model, program, book).write()

    def check() -> list[str]:
        probes = Probes.of(model)
        how = "No spreadsheet ran the workbook. Its steps were recomputed in NumPy"
        return [probes.verdict(program.answer(probes.rows), how)]

    return Exported(content.getvalue(), _USAGE, check, preview=preview)


def _in_row(column: int) -> str:
    """Refer to a column's cell in the formula's own row. A plain reference would follow a cut."""
    return f"INDEX(${letters(column)}:${letters(column)},ROW())"


class _Writer:
    """A writer of the first sheet: its inputs, its answers and its warning, around the working."""

    def __init__(self, model: Model, program: Program, book: Any) -> None:
        self._model, self._program, self._encoders = model, program, model.input_encoders
        self._predict = book.add_worksheet("Predict")
        self._style, self._bold = book.add_format, book.add_format({"bold": True})
        kinds = ("predicted", "lower", "upper")[: 3 if program.ends else 1]
        self._titles = [f"{kind}_{name}" for kind in kinds for name in model.targets]
        self._titles += model.answer_names if model.classes else []
        self._example = np.array([row_of(model, {}), np.full(len(self._encoders), np.nan)])
        self._constants, self._cached = Constants(book, self._bold), program.run(self._example)
        self._first = len(self._encoders) + len(self._titles)  # the working's first column
        self._working = Working(self._first, self._constants, self._cached)

    def write(self) -> str:
        """Fill the sheets, and return a preview of the first row."""
        readings = [self._input(index, encoder) for index, encoder in enumerate(self._encoders)]
        self._working.write(self._program, readings)
        state, shown = self._state()
        answers = [
            Column(title, f'IF(ISNUMBER({state}),{formula},"")', example)
            for title, (formula, example) in zip(self._titles, self._answers(state), strict=True)
        ]
        texts = ",".join(f'"{text}"' for text in _WARNINGS)
        unfilled = f'IF(ISBLANK({state}),"{_UNFILLED}","")'
        formula = f"IF(ISNUMBER({state}),CHOOSE({state}+1,{texts}),{unfilled})"
        self._fill(answers, Column("warning", formula, _WARNINGS[shown]))
        cells = [*cells_of(self._model, self._example[0]).items()]
        cells += [(answer.title, answer.example) for answer in answers]
        return "\n".join(f"{letters(i)}  {name}: {cell}" for i, (name, cell) in enumerate(cells))

    def _fill(self, answers: Sequence[Column], warning: Column) -> None:
        sheet, columns = self._predict, [*answers, *self._working.columns, warning]
        subject = "As a spreadsheet, this network"
        _CELLS.check(len(columns), subject + " with its interval" * bool(self._program.ends))
        shaded, red = self._style({"bg_color": "#EEF3F8"}), self._style({"font_color": "#B3261E"})
        start, last = len(self._encoders), self._first + len(self._working.columns)
        for column, (title, formula, *cached) in enumerate(columns, start):
            check_cancelled()
            _LENGTH.check(len(formula.replace("@", str(LAST_ROW))) + 1, subject)
            style = shaded if column < self._first else red if column == last else None
            example, empty = (
                c if isinstance(c, str) or np.isfinite(c) else "#NUM!" for c in cached
            )
            self._title(column, title)
            for row in range(1, ROWS + 1):
                own = formula.replace("@", str(row + 1))
                sheet.write_formula(row, column, own, style, example if row == 1 else empty)
        # The working is narrow and not hidden, since filling down can skip hidden columns.
        for column in range(self._first, last):
            sheet.set_column_pixels(column, column, 1)
        sheet.set_column(last, last, 68)
        rule = {"type": "formula", "criteria": f'={_in_row(last)}<>""', "format": red}
        sheet.conditional_format(1, start, LAST_ROW - 1, self._first - 1, rule)
        # A row that was inserted, or lies past the prepared ones, inherits these two rules.
        given = f"COUNTA(INDEX($A:${letters(start - 1)},ROW(),0))>0"
        amber = self._style({"bg_color": "#FFD966"})
        bare = f"=AND({given},ISBLANK({_in_row(start)}))"
        answer_cells = (1, start, LAST_ROW - 1, self._first - 1)
        sheet.conditional_format(
            *answer_cells, {"type": "formula", "criteria": bare, "format": amber}
        )
        sheet.data_validation(0, *answer_cells[1:], {"validate": "any", "input_message": _HINT})
        sheet.autofilter(0, 0, ROWS, last)
        sheet.freeze_panes(1, 0)

    def _title(self, column: int, title: str, style: str = "") -> None:
        self._predict.write_string(0, column, title, self._bold)
        width = min(max(len(title) + 5, 18 if "yy" in style else 11), 40)
        self._predict.set_column(
            column, column, width, self._style({"num_format": style}) if style else None
        )

    def _input(self, index: int, encoder: ColumnInput) -> Column:
        """Write an input's column, and return the one that reads it as a number."""
        cell, example, name = _in_row(index), float(self._example[0, index]), encoder.name
        if not isinstance(encoder, CategoryInput):
            epoch = sheet_epoch(encoder)
            style = ("yyyy-mm-dd hh:mm" if epoch else "hh:mm:ss") if encoder.date else ""
            self._title(index, name, style)
            self._predict.write_number(1, index, example + epoch)
            codes, rule = self._program.missing_codes[index], self._model.rule_of.get(name)
            margin = rule.margin if rule and rule.had_limits else None
            formula = inputs.number(cell, encoder, codes, margin)
            return Column(f"given {name}", formula, example)
        levels = encoder.levels
        # A sheet would turn a typed 1.10 into 1.1, and 007 into 7.
        are_codes = any(code_key(n) != level_key(n) for n in levels if n.replace(".", "").isdigit())
        self._title(index, name, "@" * are_codes)
        self._predict.write_string(1, index, level := levels[int(example)])
        choices = {
            "validate": "list",
            "source": self._constants.listing(name, levels),
            "error_type": "warning",
        }
        self._predict.data_validation(1, index, LAST_ROW - 1, index, choices)
        text = self._working.add(
            f"text of {name}", inputs.tidied(cell), " ".join(level.split()), ""
        )
        spellings, places = zip(*inputs.spellings(levels, self._model.missing), strict=True)
        lists = (
            self._constants.listing(f"{name}: spelling", spellings),
            self._constants.listing(f"{name}: index", places),
        )
        formula = inputs.level(f"{letters(text)}@", *lists)
        return Column(f"given {name}", formula, example, inputs.MISSING)

    def _state(self) -> tuple[str, int]:
        """Add the index of a row's warning to the working. Return its cell and example value."""
        limits = [(e.name in self._model.needed_columns, *inputs.limits(e)) for e in self._encoders]
        labels = ("needed", "understood above", "minimum", "maximum")
        names, numbers = [e.name for e in self._encoders], np.array(limits, float).T
        top = self._constants.table(labels, names, numbers.tolist())
        needed, floor, low, high = (weights_at(r, 1, r, len(names)) for r in range(top, top + 4))
        given = side_by_side(self._working.given)
        missing = f"SUMPRODUCT({needed}*(1-ISNUMBER({given})+({given}<={floor})))"
        outside = f"SUMPRODUCT({needed}*(({given}<{low})+({given}>{high})))"
        unfamiliar = self._program.unfamiliar
        assert unfamiliar
        state = f"IF({missing}>0,2,MIN({outside},1))+3*{self._working.formula(unfamiliar)}"
        empty = f"COUNTA(INDEX($A:${letters(len(names) - 1)},ROW(),0))=0"
        beyond = (self._example[0] < numbers[2]) | (self._example[0] > numbers[3])
        example = int((beyond @ numbers[0] > 0) + 3 * self._cached[unfamiliar][0])
        return _in_row(self._working.add("state", f'IF({empty},"",{state})', example, "")), example

    def _answers(self, state: str) -> list[tuple[str, object]]:
        """Return the formula of each answer, and its value for the example."""
        model, answers = self._model, self._program.answers
        cells: list[tuple[str, object]] = [
            (_in_row(self._working.places[each]), float(self._cached[each][0]))
            for each in (*answers, *self._program.ends)
        ]
        if not model.classes:
            ends = [(f'IF(MOD({state},3)=2,"",{c})', value) for c, value in cells[len(answers) :]]
            return [*cells[: len(answers)], *ends]
        if len(answers) == 2:
            threshold = self._constants.number("threshold", model.decision.cut)
            choice = f"IF({self._working.formula(answers[1])}>{threshold},2,1)"
        else:
            weights = model.decision.weights or [1.0] * len(answers)
            weighted = []
            for name, answer, weight in zip(model.classes, answers, weights, strict=True):
                factor = self._constants.number(f"weight of {name}", weight)
                formula = f"{self._working.formula(answer)}*{factor}"
                cached = (self._cached[answer] * weight).tolist()
                weighted.append(self._working.add(f"weighted p_{name}", formula, *cached))
            shares = side_by_side(weighted)
            choice = f"MATCH(MAX({shares}),{shares},0)"
        chosen = model.decision.classes(np.column_stack([self._cached[each] for each in answers]))
        index = _in_row(self._working.add("class", choice, *(chosen + 1).tolist()))
        classes = self._constants.listing(model.targets[0], model.classes)
        return [(f"INDEX({classes},{index})", model.classes[chosen[0]]), *cells]
