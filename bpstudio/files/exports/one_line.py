"""An equation of a few terms, as LaTeX, one cell's formula, or a function in C or Python."""

import re
from collections.abc import Callable, Mapping

from bpstudio.files.exports.naming import c_comment, c_identifiers, c_string
from bpstudio.formulas.expression import Expression
from bpstudio.formulas.printing import ATOM, POWER, PRODUCT, SUM, TYPED, Form, printed
from bpstudio.study.equations.writing import READABLE, equation_text, level_of, right_side
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.model.model import Model
from bpstudio.study.walkthrough.typesetting import can_typeset, tex_text

SHEET = "Spreadsheet Formula"
_BREAK = r"\allowbreak "
_CODE = TYPED | {"sign": Form("(({0} > 0) - ({0} < 0))", ATOM, (ATOM,))}
_C = _CODE | {
    **{op: Form(f"f{op}({{}}, {{}})") for op in ("min", "max")},
    "pow": Form("pow({}, {})"),
    "abs": Form("fabs({})"),
}
_PYTHON = _CODE | {
    **{op: Form(f"{op}({{}}, {{}})") for op in ("min", "max")},
    "pow": Form("{} ** {}", POWER, (ATOM, ATOM)),
    "abs": Form("abs({})"),
    "call": Form("math.{}({})"),
}
_LATEX = TYPED | {
    "add": Form(f"{{}}{_BREAK} + {{}}", SUM),
    "subtract": Form(f"{{}}{_BREAK} - {{}}", SUM, (SUM, PRODUCT)),
    "multiply": Form(r"{} \cdot {}", PRODUCT, (PRODUCT, PRODUCT)),
    "divide": Form(r"\dfrac{{{}}}{{{}}}", PRODUCT),
    "pow": Form("{}^{{{}}}", POWER, (ATOM, SUM)),
    "sqrt": Form(r"\sqrt{{{}}}"),
    "log": Form(r"\ln({})", POWER),
    "call": Form(r"\mathrm{{{}}}({})"),
}


def latex_pieces(
    experiment: Experiment, on_screen: bool = False
) -> tuple[list[str], dict[str, str]]:
    """Return the LaTeX, cut where a line may break, and symbols for names that it cannot set."""
    symbols: dict[str, str] = {}

    def name(text: str) -> str:
        # The window's typesetter shows text as it is, with any escapes.
        written = tex_text(text).replace(r"\_", "_") if on_screen else tex_text(text)
        if can_typeset(text) and not (on_screen and "\\" in written):
            return rf"\text{{{written}}}"
        return symbols.setdefault(text, f"v_{{{len(symbols) + 1}}}")

    def leaf(node: Expression) -> str:
        if node.op == "number":
            return re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", f"{node.number:.15g}")
        if node.op == "level":
            return f"[{name(node.label)} = {name(level_of(node, experiment))}]"
        return name(node.label)

    pieces = [f"{name(experiment.dataset.targets[0].name)} = "]
    for part in printed(right_side(experiment, READABLE), leaf, _LATEX).split(_BREAK):
        braces = re.sub(r"\\.", "", pieces[-1])
        is_open = braces.endswith("= ") or braces.count("{") > braces.count("}")
        pieces[-1:] = [pieces[-1] + part] if is_open else [pieces[-1], part]
    return pieces, symbols


def _latex(experiment: Experiment) -> str:
    pieces, symbols = latex_pieces(experiment)
    key = "".join(f"% {symbol} is {name!r}\n" for name, symbol in symbols.items())
    return f"{key}${''.join(pieces)}$"  # in a line of text, which may break between the terms


def _cell(experiment: Experiment) -> str:
    from bpstudio.files.exports.equation import equation  # it loads the workbook's library

    return equation(Model.of(experiment), "cell")


def _code(
    experiment: Experiment, forms: Mapping[str, Form], is_level: Callable[[str, str], str]
) -> tuple[str, dict[str, tuple[str, bool]]]:
    """Return the right side, and each argument's column and whether it is a category."""
    whole = right_side(experiment)
    columns = [c.name for c in experiment.dataset.table.columns if c.name in whole.names]
    names = dict(zip(columns, map(str.lower, c_identifiers("X", columns)), strict=True))
    categories = {node.label for node in whole.leaves if node.op == "level"}

    def leaf(node: Expression) -> str:
        if node.op == "level":
            return is_level(names[node.label], level_of(node, experiment))
        return repr(node.number) if node.op == "number" else names[node.label]

    return printed(whole, leaf, forms), {n: (c, c in categories) for c, n in names.items()}


def _c(experiment: Experiment) -> str:
    body, given = _code(experiment, _C, lambda x, level: f"(strcmp({x}, {c_string(level)}) == 0)")
    arguments = ",\n".join(
        f"    {'const char *' if is_text else 'double '}{name} /* {c_comment(column)} */"
        for name, (column, is_text) in given.items()
    )
    return (
        "#include <math.h>\n#include <string.h>\n\n"
        f"/* Returns {c_comment(experiment.dataset.targets[0].name)}. */\n"
        f"double equation(\n{arguments})\n{{\n    return {body};\n}}\n"
    )


def _python(experiment: Experiment) -> str:
    body, given = _code(experiment, _PYTHON, lambda x, level: f"({x} == {level!r})")
    arguments = "".join(f"    {name},  # {column!r}\n" for name, (column, _) in given.items())
    return (
        f"import math\n\n\n# Returns {experiment.dataset.targets[0].name!r}.\n"
        f"def equation(\n{arguments}):\n    return {body}\n"
    )


WRITERS: dict[str, Callable[[Experiment], str]] = {
    "Text": equation_text,
    "LaTeX": _latex,
    SHEET: _cell,
    "C": _c,
    "Python": _python,
}
