"""The functions of fixed-point arithmetic: each in C, and in NumPy with the same result."""

from collections.abc import Callable

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.files.exports.c.unit import Tables, extremes, fold

MOST = 2**31 - 1  # values saturate at ± this; one less than −MOST stands for a missing input
TABLE_SHIFT, _PLACE = 27, 26  # of a table's entries, and of a place from 0 to 1 along it
_CURVES: dict[str, Callable[[Floats], Floats]] = {
    "tanh": lambda place: np.tanh(8 * place),
    "tail": lambda place: np.log1p(np.exp(-16 * place)),
    "small_atan": np.arctan,
    "power": np.exp2,
    "logarithm": lambda place: np.log2(1 + place),
    "sine": lambda place: np.sin(2 * np.pi * place),
}
_PLAIN = {
    "scale": """\
/* x / 2^shift, rounded. Like all the arithmetic here, it saturates. */
static int32_t scale(int64_t x, int shift)
{
    if (shift > 62) return 0;
    if (shift > 0) x = ((x >> (shift - 1)) + 1) >> 1;
    for (; shift < 0 && x <= 0x7FFFFFFF && x >= -0x7FFFFFFF; shift++) x *= 2;
    return x > 0x7FFFFFFF ? 0x7FFFFFFF : x < -0x7FFFFFFF ? -0x7FFFFFFF : (int32_t)x;
}
""",
    "add": "static int32_t add(int32_t a, int32_t b) { return scale((int64_t)a + b, 0); }\n",
    "subtract": "static int32_t subtract(int32_t a, int32_t b)\n"
    "{\n    return scale((int64_t)a - b, 0);\n}\n",
    "multiply": "static int32_t multiply(int32_t a, int32_t b, int shift)\n"
    "{\n    return scale((int64_t)a * b, shift);\n}\n",
    "divide": "static int32_t divide(int32_t a, int32_t b, int shift)\n"
    "{\n    return b ? scale((int64_t)a * 0x80000000 / b, shift) : 0;\n}\n",
    "is_level": "static int is_level(int32_t x, int32_t count) { return x >= 0 && x < count; }\n",
    **extremes("int32_t"),
    "squares": fold(
        "int32_t", "squares", "0", "add(result, multiply(v[i], v[i], shift))", ", int shift"
    ),
}
_LOOK_UP = """\
/* Between two entries of a table. The place runs from 0 to 2^26. */
static int32_t look_up(const int32_t *table, int32_t place)
{{
    if (place > 0x3FFFFFF) place = 0x3FFFFFF;
    table += place >> {step};
    int32_t low = (int32_t)READ(dword, table), high = (int32_t)READ(dword, table + 1);
    return low + multiply(high - low, place & {mask}, {step});
}}
"""
_ODD = "(int32_t x)\n{\n    return x < 0 ? -look_up(@, -x) : look_up(@, x);"
_TABLED = {
    "tanh": _ODD,
    "small_atan": _ODD,
    "tail": "(int32_t x)\n{\n    return look_up(@, x < 0 ? -x : x);",
    "power": "(int32_t x, int shift)\n{\n"
    "    return scale(look_up(@, (x & 0x3FFFFF) << 4), 27 - shift - (int)(x >> 22));",
    "logarithm": "(int32_t x, int shift)\n{\n"
    "    for (x = greater(x, 1); x < 0x40000000; x *= 2) shift++;\n"
    "    return (look_up(@, (x - 0x40000000) >> 4) >> 5) + (int32_t)(30 - shift) * 0x400000;",
    "sine": "(int32_t x)\n{\n    return look_up(@, (x & 0x3FFFFF) << 4);",
}


def scale(x: Ints, shift: int | Ints) -> Ints:
    right = np.where(np.greater(shift, 0), ((x >> np.clip(shift - 1, 0, 62)) + 1) >> 1, x)
    left = np.clip(right, -MOST, MOST) << np.clip(np.negative(shift), 0, 31)
    scaled: Ints = np.where(np.greater(shift, 62), 0, np.clip(left, -MOST, MOST))
    return scaled


class Functions:
    """Fixed-point functions as tables of 2^bits pieces, each stored when it is first called."""

    def __init__(self, bits: int, tables: Tables) -> None:
        self._bits, self._tables, self._step = bits, tables, _PLACE - bits
        self.helpers = _PLAIN | {
            "look_up": _LOOK_UP.format(step=self._step, mask=hex(2**self._step - 1))
        }

    def call(self, name: str, x: Ints, shift: int = 0) -> Ints:
        """Return what the C function `<name>_of` gives."""
        places = np.linspace(0, 1, 2**self._bits + 1)
        table = np.rint(_CURVES[name](places) * 2**TABLE_SHIFT).astype(np.int64)
        body = _TABLED[name].replace("@", self._tables.add(f"{name}_table", "int32_t", table))
        self.helpers[f"{name}_of"] = f"static int32_t {name}_of{body}\n}}\n"

        def look_up(place: Ints) -> Ints:
            index, rest = np.divmod(np.minimum(place, 2**_PLACE - 1), 2**self._step)
            found: Ints = table[index] + scale((table[index + 1] - table[index]) * rest, self._step)
            return found

        if name == "logarithm":
            x = np.maximum(x, 1)
            doublings = 31 - np.frexp(x)[1].astype(np.int64)
            found: Ints = look_up(((x << doublings) - 2**30) >> 4) >> 5
            return found + (30 - shift - doublings) * 2**22
        if name in ("power", "sine"):
            found = look_up((x & 0x3FFFFF) << 4)
            return found if name == "sine" else scale(found, TABLE_SHIFT - shift - (x >> 22))
        return look_up(np.abs(x)) * (np.where(x < 0, -1, 1) if _TABLED[name] == _ODD else 1)
