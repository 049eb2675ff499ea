"""A program in floats or in doubles."""

import numpy as np

from bpstudio.files.exports.c.unit import Arithmetic, Tables, extremes, fold
from bpstudio.files.exports.naming import c_comment
from bpstudio.formulas.expression import REDUCTIONS, Expression
from bpstudio.formulas.program import SUM, Program, Sums

# $ stands for the f of a float's functions.
_TEMPLATES = {
    "add": "({} + {})",
    "subtract": "({} - {})",
    "multiply": "({} * {})",
    "divide": "({} / {})",
    "min": "lesser({}, {})",
    "max": "greater({}, {})",
    **{name: f"{name}$({{}})" for name in ("exp", "log", "log10", "sqrt", "tanh")},
    **{name: f"{name}$({{}})" for name in ("sin", "cos", "tan", "atan")},
    "pow": "pow$({}, {})",
    "abs": "fabs$({})",
    "sigmoid": "(1 / (1 + exp$(-({}))))",
    "above": "({} > {})",
    "equal": "({} == {})",
    "and": "({} && {})",
    "or": "({} || {})",
    "where": "({} ? {} : {})",
    "known": "is_known({})",
    "is_level": "is_level({}, {})",
}


class Floating(Arithmetic):
    """Floating-point arithmetic. In `float`, no constant or function is a double."""

    no_value = "NAN"

    def __init__(self, program: Program, tables: Tables, type: str) -> None:
        super().__init__(program, tables)
        self.type, self._suffix = type, "f" * (type == "float")
        self.helpers = {
            "read_real": f"static {type} read_real(const {type} *at)\n"
            f"{{\n    {type} x;\n    COPY(&x, at);\n    return x;\n}}\n",
            # Not isfinite, which avr-gcc 5 gets wrong once it is inlined.
            "is_known": f"static int is_known({type} x) {{ return x - x == 0; }}\n",
            "is_level": f"static int is_level({type} x, {type} count)\n"
            f"{{\n    return x >= 0 && x < count && x == ({type})(long)x;\n}}\n",
            **extremes(type),
            "total": fold(type, "total", "0", "result + v[i]"),
            "squares": fold(type, "squares", "0", "result + v[i] * v[i]"),
        }
        for step in program.steps:
            if isinstance(step, Sums):
                first, matrix = program.span(step)
                self.write_layer(
                    step, first, np.column_stack([matrix, step.biases]), type, self.text
                )
                self.write_activation(step, self._code(step.activation))
            else:
                code = self._code(step.args[0])
                self.statements.append(
                    f"{self._code(step)} = {code}; /* {c_comment(step.label)} */"
                )

    def text(self, value: float) -> str:
        with np.errstate(over="ignore"):
            held = np.float32(value) if self._suffix else float(value)
        if np.isfinite(held):
            return f"{held!s}{self._suffix}"
        return "NAN" if np.isnan(held) else "INFINITY" if held > 0 else "-INFINITY"

    def input_text(self, column: int, value: float) -> str:
        return self.text(value)

    def answer_text(self, index: int, value: float) -> str:
        return self.text(value)

    def summing(self, source: str, weight: str) -> tuple[str, str, str]:
        return f"{self.type} sum = 0;", f"{source} * {weight}", f"v[i] = sum + {weight};"

    def known(self, column: int) -> str:
        raw, codes = f"inputs[{column}]", self.program.missing_codes.get(column, ())
        return self.without_codes(f"is_known({raw})", raw, list(map(self.text, codes)))

    def _code(self, node: Expression) -> str:
        if node is SUM:
            return "v[i]"
        if node.op == "value":
            return f"v[{self.program.places[node]}]"
        if node.op == "number":
            return self.text(node.number)
        if node.op == "column":
            return f"inputs[{node.number:.0f}]"
        if node.op == "known" and node.args[0].op == "column":
            return self.known(int(node.args[0].number))
        if node.op in REDUCTIONS:
            return f"{node.op}(v + {self.program.places[node.args[0]]}, {len(node.args)})"
        if node.op not in _TEMPLATES:
            return self._code(node.expand("C"))
        return _TEMPLATES[node.op].replace("$", self._suffix).format(*map(self._code, node.args))
