"""A small network as an equation in the columns' own units: text, LaTeX or one cell's formula."""

import math
import re
from collections.abc import Iterable, Sequence

from xlsxwriter.utility import xl_col_to_name as letters

from bpstudio.data.encoders.encoding import CategoryInput, ColumnInput, NumberInput
from bpstudio.data.levels import level_key, level_places, place_of
from bpstudio.files.exports.naming import Names
from bpstudio.files.exports.recipes import program_of
from bpstudio.files.exports.rules import sheet_epoch, truth_spellings
from bpstudio.files.exports.workbook.working import FORMULAS
from bpstudio.formulas.expression import Expression, call
from bpstudio.formulas.program import SUM, Sums
from bpstudio.limits import Limit
from bpstudio.study.model.model import Model
from bpstudio.study.walkthrough.typesetting import can_typeset, tex_text

_WEIGHTS = Limit(200, "weights", "Prune it first, or export a workbook.")
_CELL = Limit(8192, "characters", "Prune the network first, or export a workbook.")
_TEXT = {
    **{name: f"{name}({{}})" for name in ("exp", "sqrt", "abs", "sign")},
    **{name: f"{name}({{}})" for name in ("sin", "cos", "tan", "atan", "tanh")},
    **{name: f"{name}({{}}, {{}})" for name in ("min", "max")},
    "log": "ln({})",
    "sigmoid": "1/(1 + exp(-({})))",
    "softplus": "ln(1 + exp({}))",  # for reading: the activation's own form is for computing
    "pow": "({})^({})",
    "multiply": "({})*({})",
    "divide": "({})/({})",
    "above": "{} > {}",
    "equal": "{} = {}",
    "and": "({}) and ({})",
    "or": "({}) or ({})",
    "where": "if({}, {}, {})",
    "least": "min({})",
    "most": "max({})",
}
_LATEX = {
    **{
        op: re.sub(r"\b(exp|sin|cos|tan|tanh|min|max|ln)\b", r"\\\1", text)
        for op, text in _TEXT.items()
    },
    "sqrt": r"\sqrt{{{}}}",
    "sigmoid": r"\frac{{1}}{{1 + \exp(-({}))}}",
    "pow": "({})^{{{}}}",
    "multiply": "({})({})",
    "divide": r"\frac{{{}}}{{{}}}",
    "where": r"\mathrm{{if}}({}, {}, {})",
}
_CELLS = FORMULAS | {"multiply": "({})*({})", "divide": "({})/({})"}
Terms = dict[str, float]  # a sum: the factor of each piece of text, and under "" its constant


def equation(model: Model, style: str) -> str:
    """Write the model as an equation, which assumes that no input is missing."""
    _WEIGHTS.check(model.network.size, "For an equation, this network")
    return _Writer(model, style).text()


def _combined(parts: Iterable[tuple[float, Terms]]) -> Terms:
    total: Terms = {}
    for factor, terms in parts:
        for piece, own in terms.items():
            total[piece] = total.get(piece, 0.0) + factor * own
    return {piece: factor for piece, factor in total.items() if factor}


def _level_tests(cell: str, levels: Sequence[str]) -> list[str]:
    """Write 1 or 0 for each level. Spacing never counts, and case only if it tells two apart."""
    tidy = f'TRIM(SUBSTITUTE(SUBSTITUTE({cell},CHAR(10)," "),"\xa0"," "))'
    places, truths, tests = level_places(levels), truth_spellings(levels), []
    for place, level in enumerate(levels):
        read, words = tidy, [" ".join(level.split())]
        if place_of(f"{level.swapcase()} ", places) == place == place_of(level_key(level), places):
            read, words = f"LOWER({tidy})", [words[0].lower(), level_key(level)]
        words = [word.replace('"', '""') for word in dict.fromkeys(words + truths.get(place, []))]
        listed = ",".join(f'EXACT({read},"{word}")' for word in words)
        tests.append(f"IF({listed if len(words) == 1 else f'OR({listed})'},1,0)")
    return tests


class _Writer:
    """A writer of equations. It multiplies sums out, which folds the scaling into the weights."""

    def __init__(self, model: Model, style: str) -> None:
        self._model, self._style, self._encoders = model, style, model.input_encoders
        self._templates = {"text": _TEXT, "latex": _LATEX, "cell": _CELLS}[style]
        self._values: dict[Expression, Terms] = {}
        self._lines: list[tuple[str, str]] = []
        self._symbols: dict[str, str] = {}  # for the names that LaTeX cannot set
        self._names = Names(encoder.name for encoder in self._encoders)
        # Terms cancel where a column lies far from 0, so that needs more digits.
        far = [
            abs(c.fill) / (c.maximum - c.minimum)
            for c in self._encoders
            if isinstance(c, NumberInput) and not c.constant
        ]
        self._digits = 15 if style == "cell" else min(7 + int(math.log10(max([1, *far]))), 15)

    def text(self) -> str:
        program = program_of(self._model, "equation", filling=False)
        for step in program.steps:
            if not isinstance(step, Sums):
                is_reduction = step.args[0].op in ("most", "total", "least")
                self._keep(step, self._of(step.args[0]), step in program.answers or is_reduction)
                continue
            for unit, weights, bias in zip(
                step.units, step.weights.tolist(), step.biases.tolist(), strict=True
            ):
                total = _combined(
                    [*zip(weights, map(self._of, step.sources), strict=True), (bias, {"": 1})]
                )
                if step.activation is SUM:
                    self._keep(unit, total, unit.label.startswith("output") and len(step.units) > 2)
                else:
                    self._values[SUM], name = total, step.activation_name
                    activation = call(name, SUM) if name in self._templates else step.activation
                    self._keep(unit, self._of(activation), named=True)
        if self._style == "cell":
            cells = [f"={self._sum(self._values[each])}" for each in program.answers]
            _CELL.check(max(map(len, cells)), "As one cell's formula, this network")
            return "\t".join(cells[-1:] if self._model.bars is None and len(cells) == 2 else cells)
        if self._style == "text":
            return "\n".join(f"{name} = {value}" for name, value in self._lines)
        lines = " \\\\\n".join(f"{name} &= {value}" for name, value in self._lines)
        key = "".join(f"% {symbol} is {name!r}\n" for name, symbol in self._symbols.items())
        return f"{key}\\begin{{align*}}\n{lines}\n\\end{{align*}}"

    def _keep(self, value: Expression, terms: Terms, named: bool) -> None:
        if named and self._style != "cell":
            name = self._name(self._names.claim(value.label))
            self._lines.append((name, self._sum(terms)))
            terms = {name: 1}
        elif self._style == "cell":
            _CELL.check(sum(map(len, terms)), "As one cell's formula, this network")
        self._values[value] = terms

    def _name(self, name: str) -> str:
        if self._style == "latex":
            if can_typeset(name):
                return rf"\text{{{tex_text(name)}}}"
            return self._symbols.setdefault(name, f"v_{{{len(self._symbols) + 1}}}")
        return name if name.isidentifier() else f"`{name}`"

    def _number(self, number: float) -> str:
        text = f"{number:.{self._digits}g}"
        if self._style == "latex":
            return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
        return text

    def _sum(self, terms: Terms) -> str:
        text, times = "", r"\," if self._style == "latex" else "*"
        for piece in sorted(terms, key=lambda piece: not piece):
            size = self._number(abs(terms[piece]))
            term = size if not piece else piece if size == "1" else f"{size}{times}{piece}"
            text += f" {'-' if terms[piece] < 0 else '+'} {term}"
        return re.sub(r"^ \+ |^ (-) ", r"\1", text) or "0"

    def _encoder_of(self, node: Expression) -> ColumnInput | None:
        return self._encoders[int(node.number)] if node.op == "column" else None

    def _of(self, node: Expression) -> Terms:
        if node.op in ("value", "name"):
            return self._values[node]
        if node.op == "number":
            return {"": node.number}
        if node.op == "column":
            if self._style != "cell":
                return {self._name(node.label): 1}
            index = int(node.number)
            cell, epoch = f"{letters(index)}2", sheet_epoch(self._encoders[index])
            return {cell: 1, "": -epoch} if epoch else {cell: 1}
        if node.op == "equal" and isinstance(
            encoder := self._encoder_of(node.args[0]), CategoryInput
        ):
            (column,) = self._of(node.args[0])
            place = int(node.args[1].number)
            if self._style != "cell":
                return {f"[{column} = {self._name(encoder.levels[place])}]": 1}
            # A cell that matches no level gives each level's share, as in the studio.
            tests = _level_tests(column, encoder.levels)
            unmatched = {"": 1.0} | dict.fromkeys(tests, -1.0)
            return _combined([(1, {tests[place]: 1}), (encoder.fill[place], unmatched)])
        args = list(map(self._of, node.args))
        if node.op in ("add", "total", "subtract"):
            return _combined(
                (-1 if i and node.op == "subtract" else 1, each) for i, each in enumerate(args)
            )
        if node.op in ("multiply", "divide") and set(args[1]) == {""}:
            return _combined([(args[1][""] ** (1 if node.op == "multiply" else -1), args[0])])
        if node.op in ("least", "most"):
            return {self._templates[node.op].format(", ".join(map(self._sum, args))): 1}
        if node.op not in self._templates:
            return self._of(node.expand("equation"))
        return {self._templates[node.op].format(*map(self._sum, args)): 1}
