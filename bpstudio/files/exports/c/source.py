"""C that predicts without allocating: one plain file, or a header and a source with a prefix."""

import hashlib
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np

from bpstudio.data.encoders.encoding import CategoryInput
from bpstudio.data.times import DATE_UNIT
from bpstudio.errors import StudioError
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.files.exports.c import boards
from bpstudio.files.exports.c.fixed import Fixed
from bpstudio.files.exports.c.floating import Floating
from bpstudio.files.exports.c.unit import FLASH, Arithmetic, Tables, called, read, size_of
from bpstudio.files.exports.naming import C_PREFIX, Names, c_comment, c_identifiers, c_string
from bpstudio.files.exports.probes import TOLERANCES, Probes
from bpstudio.files.exports.recipes import guard_program, program_of
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import row_of
from bpstudio.wording import figure, quoted

_ABOUT = """\
/* A neural network exported by Backprop Studio, for C99 and C++.
 *
 * {p}predict reads {P}N_INPUTS raw values, placed by the {P}INPUT_ names: a number, a category's
 * {P}LEVEL_ index, or {missing} for a missing one. It writes {P}N_OUTPUTS values: the targets
 * in their own units, or each class's probability.
 * {precision}
 *
 * {guard}
 */
"""
_FLOATING = "Link with -lm. Do not compile with -ffast-math, which ignores NAN."
_FIXED = "Each is a whole number: the value times 2 to the power of its entry in the shifts."
_GUARD = """\
A row is unfamiliar if it is unlike the training rows, even with each input in its range.
 * On an AVR with too little room for that test, a cheaper one flags only the rows that are out
 * of range. Compile with -D{P}FULL_GUARD=1 or 0 to choose."""
_SAME_STAMP = """
#ifndef {0}
#error "This file and its header come from different exports. Export the model again."
#endif
"""
_SHORT_DOUBLES = "Where a double has 32 bits, as on AVR, "
_TEST_ROWS = 4
_CODE, _CODE_A_CALL, _FRAMES = 3000, 40, 150  # bytes, as avr-gcc -Os makes them


def make(model: Model, settings: ExportSettings, stem: str) -> Exported:
    precision = settings.precision or "double"
    name = settings.name
    if not name and precision != "double":
        name = stem if C_PREFIX.fullmatch(stem) else "model"
    if name and re.search(r'["\\\x00-\x1f]|\?\?', stem):
        raise StudioError(f"C cannot include a header named {quoted(stem)}. Choose a plainer name.")
    if model.formula_inputs and precision == "fixed":
        raise StudioError(
            "Fixed point cannot work out formula columns, whose steps may be of any size. Choose "
            "float (--precision float), or train without the formulas."
        )
    if settings.interval and precision == "fixed":
        raise StudioError("An interval needs floating point. Choose float, or leave interval out.")
    probes, program = Probes.of(model), program_of(model, "C")
    main: Arithmetic
    guard: Callable[[], Arithmetic]
    short = None  # the error where a double has 32 bits
    if precision == "fixed":
        main, probes = Fixed.smallest(program, probes)
        found = main.answers
        guard = partial(Fixed, guard_program(model), main.tables, model, main.plan, probes.rows[:1])
    else:
        if precision == "float":
            probes.refuse_lossy_floats(program)
        main = Floating(program, Tables(), precision)
        found = program.answer(probes.rows, np.float32)
        if precision == "double":
            short, found = probes.share(found), program.answer(probes.rows)
        guard = partial(Floating, guard_program(model), main.tables, precision)
    source = _Source(model, main, name or "", short)
    source.add_prediction(main, "predict")
    if settings.interval:
        source.add_prediction(
            Floating(program_of(model, "C", True), main.tables, precision), "predict_interval"
        )
    source.add_class_choice()
    if name:
        source.add_self_test(probes, max(4 * probes.share(found), TOLERANCES[precision] / 5))
    header, text = source.files(stem, guard)
    how = f"The C was not compiled. Its arithmetic in {precision} was imitated in NumPy"
    verdict = probes.verdict(found, how, precision)
    notes = [source.size(), f"{verdict} {source.short_doubles}".strip()]
    return Exported(text.encode(), source.usage(stem), lambda: notes, header.encode())


def _defined(signature: str, lines: Iterable[str]) -> str:
    body = textwrap.indent("\n".join(lines), "    ")
    return f"{signature}\n{{\n{body}\n}}\n"


class _Source:
    """The declarations and the definitions, as they are gathered."""

    def __init__(self, model: Model, main: Arithmetic, name: str, short: float | None) -> None:
        self._model, self._main, self._name = model, main, name
        self._short, self._needs_doubles = short, (short or 0) > TOLERANCES["float"]
        self.short_doubles = ""
        if short is not None:
            self.short_doubles = _SHORT_DOUBLES + (
                "its answers would be wrong, so it does not compile."
                if self._needs_doubles
                else f"answers are out by up to {figure(100 * short, 2)}% of their range."
            )
        self._prefix, self._upper = (f"{name}_", f"{name.upper()}_") if name else ("", "")
        self._names, self._helpers = Names(), dict[str, str]()
        self._public: list[str] = []
        self._definitions: list[str] = []
        self._values = self._calls = 0
        encoders, classes = model.input_encoders, model.classes
        columns = self._enum("INPUT", [encoder.name for encoder in encoders], "N_INPUTS")
        self._public.append("".join(f"/* {line} */\n" for line in self._ranges()))
        for encoder, column in zip(encoders, columns, strict=True):
            if isinstance(encoder, CategoryInput):
                self._enum("LEVEL" + column.removeprefix("INPUT"), encoder.levels)
        self._enum("CLASS" if classes else "OUTPUT", classes or model.targets, "N_OUTPUTS")
        if classes:
            self._array("char *const", "class_names", "N_OUTPUTS", map(c_string, classes))
        if isinstance(main, Fixed):
            self._array("int", "input_shifts", "N_INPUTS", main.input_shifts)
            self._array("int", "output_shifts", "N_OUTPUTS", main.output_shifts)
        if name:
            self._public.append(
                f"#define {self._upper}NO_VALUE {main.no_value}\n\n"
                "/* The flags in a status. With any of them, the answer is a guess. */\n"
                f"enum {{ {self._upper}MISSING_INPUT = 1, {self._upper}OUT_OF_RANGE = 2, "
                f"{self._upper}UNFAMILIAR = 4 }};\n"
            )
        else:
            self._function(
                "1 if the row is unfamiliar, so that its answer is a guess; else 0.",
                "int unfamiliar(const double *inputs)",
                ["return status_of(inputs) >> 2;"],
            )

    def _ranges(self) -> Iterator[str]:
        main = self._main
        for index, encoder in enumerate(self._model.input_encoders):
            if not isinstance(encoder, CategoryInput):
                scaled = ""
                if isinstance(main, Fixed):
                    scaled = ", times 2^{}; clamped to {:.6g} to {:.6g}".format(
                        main.input_shifts[index], *main.limits[index]
                    )
                unit = f" {DATE_UNIT}" if encoder.date else ""
                ends = f"{encoder.minimum:.6g} to {encoder.maximum:.6g}"
                yield f"{c_comment(encoder.name)}: {ends}{unit}{scaled}"
        if isinstance(main, Fixed):
            yield (
                f"Cap a value before you scale it. For a fault's code, pass {self._upper}NO_VALUE."
            )

    def _enum(self, kind: str, texts: Sequence[str], count: str = "") -> list[str]:
        names = list(map(self._names.claim, c_identifiers(kind, texts)))
        lines = "".join(
            f"    {self._upper}{names[index]} = {index}, /* {c_comment(text)} */\n"
            for index, text in enumerate(texts)
        )
        total = f"enum {{ {self._upper}{count} = {len(texts)} }};\n" if count else ""
        self._public.append(f"enum {{\n{lines}}};\n{total}")
        return names

    def _array(self, type: str, name: str, count: str, items: Iterable[object]) -> None:
        declared = f"const {type} {self._prefix}{name}[{self._upper}{count}]"
        self._public.append(f"extern {declared};\n")
        self._definitions.append(
            f"{declared} = {{\n{''.join(f'    {item},{chr(10)}' for item in items)}}};\n"
        )

    def _function(self, about: str, signature: str, lines: Iterable[str]) -> None:
        self._public.append(f"/* {about} */\n{signature};\n")
        self._definitions.append(_defined(signature, lines))

    def add_prediction(self, written: Arithmetic, name: str) -> None:
        program, type = written.program, written.type
        self._helpers |= written.helpers
        self._values = max(self._values, len(program.places))
        flagged = bool(self._name or program.ends)
        lines = [f"{type} v[{len(program.places)}];", "(void)inputs;"]
        lines += ["int status = status_of(inputs);"] * flagged
        lines += ["", *written.statements, ""]
        for index, answer in enumerate(program.answers):
            lines.append(f"outputs[{index}] = v[{program.places[answer]}];")
        ends = product(("lower", "upper"), range(len(program.answers)))
        for (end, index), value in zip(ends, program.ends, strict=False):
            lines.append(f"{end}[{index}] = status & 1 ? ({type})NAN : v[{program.places[value]}];")
        arrays = ", ".join(
            f"{type} *{each}" for each in ("outputs", "lower", "upper")[: 3 if program.ends else 1]
        )
        returned = "int" if self._name else "void"
        about = "The answers, and the ends of their 95% intervals: NAN if an input is missing."
        self._function(
            (about if program.ends else "The answers for one row.")
            + " Returns 0, or flags." * bool(self._name),
            f"{returned} {self._prefix}{name}(const {type} *inputs, {arrays})",
            [*lines, *["return status;"] * bool(self._name)],
        )

    def _checks(self) -> Iterator[str]:
        main = self._main
        for index, encoder in enumerate(self._model.input_encoders):
            if encoder.name not in self._model.needed_columns:
                continue
            raw = f"inputs[{index}]"
            if isinstance(encoder, CategoryInput):
                yield f"if (!is_level({raw}, {len(encoder.levels)})) status |= {raw} >= 0 ? 3 : 1;"
                continue
            known = main.known(index)
            # A caller may cut a value short where the studio rounds it.
            slack = 2.0 ** -main.input_shifts[index] if isinstance(main, Fixed) else 0
            low, high = (
                main.input_text(index, end)
                for end in (encoder.minimum - slack, encoder.maximum + slack)
            )
            yield f"if (!{known}) status |= 1;"
            if encoder.log_shift is not None:
                least = main.input_text(index, -encoder.log_shift)
                yield f"else if ({raw} <= {least}) status |= 3;"
            yield f"else if ({raw} < {low} || {raw} > {high}) status |= 2;"
            if isinstance(main, Fixed):  # a clamped input's answer is not the studio's
                low, high = (main.input_text(index, end) for end in main.limits[index])
                yield f"if ({known} && ({raw} < {low} || {raw} > {high})) status |= 4;"

    def add_class_choice(self) -> None:
        if not self._model.classes:
            return
        main, decision = self._main, self._model.decision
        own, best = "outputs[i]", "outputs[best]"
        if decision.weights:
            numbers = [main.answer_text(*each) for each in enumerate(decision.weights)]
            table = main.tables.add("class_weights", main.type, numbers)
            wide = "(int64_t)" * isinstance(main, Fixed)
            own, best = (
                f"{wide}outputs[{at}] * {read(main.type, f'{table} + {at}')}"
                for at in ("i", "best")
            )
        lines = [
            "int best = 0;",
            f"for (int i = 1; i < {self._upper}N_OUTPUTS; i++) if ({own} > {best}) best = i;",
            "return best;",
        ]
        if len(self._model.classes) == 2:
            lines = [f"return outputs[1] > {main.answer_text(1, decision.cut)};"]
        self._function(
            f"The answer for those outputs, as an index into {self._prefix}class_names.",
            f"int {self._prefix}predicted_class(const {self._main.type} *outputs)",
            lines,
        )

    def _test_table(self, probes: Probes, share: float) -> str:
        main, numbers = self._main, []
        for row, answers in zip(probes.rows[:_TEST_ROWS], probes.answers, strict=False):
            numbers += [main.input_text(column, value) for column, value in enumerate(row)]
            for index, (value, slack) in enumerate(
                zip(answers, share * probes.ranges, strict=True)
            ):
                numbers += [main.answer_text(index, value + side * slack) for side in (-1, 1)]
        return main.tables.add("test_rows", main.type, numbers)

    def add_self_test(self, probes: Probes, share: float) -> None:
        main, upper, table = self._main, self._upper, self._test_table(probes, share)
        if self._short is not None and not self._needs_doubles:
            table = f"DBL_MANT_DIG < 53 ? {self._test_table(probes, TOLERANCES['float'])} : {table}"
        entry = read(main.type, "at++")
        self._function(
            "0 if some built-in rows get the studio's answers; else how many answers differ.",
            f"int {self._prefix}self_test(void)",
            [
                f"const {main.type} *at = {table};",
                f"{main.type} inputs[{upper}N_INPUTS], outputs[{upper}N_OUTPUTS];",
                "int wrong = 0;",
                f"for (int row = 0; row < {min(_TEST_ROWS, len(probes.rows))}; row++) {{",
                f"    for (int i = 0; i < {upper}N_INPUTS; i++) inputs[i] = {entry};",
                f"    {self._prefix}predict(inputs, outputs);",
                f"    for (int i = 0; i < {upper}N_OUTPUTS; i++) {{",
                f"        {main.type} low = {entry};",
                f"        {main.type} high = {entry};",
                "        wrong += !(outputs[i] >= low && outputs[i] <= high);",
                "    }",
                "}",
                "return wrong;",
            ],
        )

    def _private(self, write_guard: Callable[[], Arithmetic]) -> list[str]:
        """Write the tables, the helpers and `status_of`, with the guard's own behind a switch."""
        main, tables, switch = self._main, self._main.tables, f"{self._upper}FULL_GUARD"
        checks = list(self._checks())
        shared, guard = dict(tables.on_avr), write_guard()
        own = {name: size for name, size in tables.on_avr.items() if name not in shared}
        values, texts = len(guard.program.places), list(tables.text())
        self._values += values
        far = _defined(
            f"static int is_unfamiliar(const {main.type} *inputs)",
            [
                f"{main.type} v[{values}];",
                "(void)inputs;",
                *guard.statements,
                f"return v[{values - 1}] > 0;",
            ],
        )
        status = _defined(
            "/* 1: missing. 2: outside the training range, or not a level. 4: unfamiliar. */\n"
            f"static int status_of(const {main.type} *inputs)",
            [
                *("int status = 0;", "(void)inputs;", *checks),
                *(f"#if {switch}", "if (is_unfamiliar(inputs)) status |= 4;"),
                *boards.placement_check(own),
                *("#else", "if (status & 2) status |= 4;", "#endif"),
                *boards.placement_check(shared),
                "return status;",
            ],
        )
        self._calls = "".join([far, *checks, *self._definitions]).count("(")
        helpers = main.helpers | self._helpers | guard.helpers
        common = called(helpers, "".join([status, *self._definitions]))
        extra = [helper for helper in called(helpers, far) if helper not in common]
        return [
            FLASH + boards.NO_SHORT_DOUBLES * self._needs_doubles + boards.reach_check(shared),
            boards.guard_switch(switch, own, tables.on_avr, 4 * values),
            *texts[: len(shared)],
            *common,
            *(f"#if {switch}", *texts[len(shared) :], *extra, f"{far}#endif\n"),
            status,
        ]

    def files(self, stem: str, write_guard: Callable[[], Arithmetic]) -> tuple[str, str]:
        """Return the header, which is empty without a prefix, and the source."""
        fixed = isinstance(self._main, Fixed)
        about = _ABOUT.format(
            p=self._prefix,
            P=self._upper,
            missing=f"{self._upper}NO_VALUE" if self._name else "NAN",
            precision="\n * ".join(
                filter(None, [_FIXED if fixed else _FLOATING, self.short_doubles])
            ),
            guard=_GUARD.format(P=self._upper),
        )
        public = ["#include <float.h>\n#include <math.h>\n" * (not fixed) + "#include <stdint.h>\n"]
        public += [
            '#ifdef __cplusplus\nextern "C" {\n#endif\n',
            *self._public,
            "#ifdef __cplusplus\n}\n#endif\n",
        ]
        private = [*self._private(write_guard), *self._definitions]
        if not self._name:
            return "", "\n".join([about, *public, *private])
        guard = f"{self._upper}BPSTUDIO_H"
        header = "\n".join([f"{about}#ifndef {guard}\n#define {guard}\n", *public, "#endif\n"])
        source = "\n".join([f'#include "{stem}.h"\n', *private])
        # The two share a stamp, so that a mismatched pair does not compile.
        digest = hashlib.sha256((header + source).encode()).hexdigest()
        stamp = f"BPSTUDIO_EXPORT_{digest[:12].upper()}"
        return f"{header}\n#define {stamp}\n", source + _SAME_STAMP.format(stamp)

    def size(self) -> str:
        main = self._main
        code = _CODE + _CODE_A_CALL * self._calls // 2
        stack = self._values * size_of(main.type) + _FRAMES
        return (
            f"Flash: {main.tables.bytes:,} bytes of tables, and roughly {round(code, -2):,} of "
            f"code on an 8-bit AVR. Stack: about {stack:,} bytes. It keeps nothing in RAM between "
            "calls."
        )

    def usage(self, stem: str) -> str:
        type, upper, row = self._main.type, self._upper, row_of(self._model, {})
        main, after = self._main, ""
        values = ", ".join(main.input_text(*each) for each in enumerate(row[:12]))
        if isinstance(main, Fixed):
            pairs = zip(row[:12], main.input_shifts, strict=False)
            values = ", ".join(f"(int32_t)({value:.6g} * {2.0**shift!r})" for value, shift in pairs)
            after = f"\n/* The first answer is outputs[0] / 2^{main.output_shifts[0]}. */"
        return (
            f'#include "{stem}.{"h" if self._name else "c"}"\n'
            f"{type} inputs[{upper}N_INPUTS] = {{{values}}}, outputs[{upper}N_OUTPUTS];\n"
            f"{'int status = ' * bool(self._name)}{self._prefix}predict(inputs, outputs);{after}"
        )
