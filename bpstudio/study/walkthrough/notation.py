"""Formulas are Unicode with _{…} and ^{…}, and never hold a user's text."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

MOST_TERMS = 6

_TEX_SYMBOLS = {
    "Σ": r"\sum ",
    "δ": r"\delta ",
    "∂": r"\partial ",
    "Δ": r"\Delta ",
    "η": r"\eta ",
    "μ": r"\mu ",
    "λ": r"\lambda ",
    "ε": r"\varepsilon ",
    "×": r"\times ",
    "−": "-",
    "½": r"\frac{1}{2}",
    "′": "'",
    "→": r"\to ",
    "←": r"\leftarrow ",
    "≈": r"\approx ",
    "∞": r"\infty ",
}
_TEX_TEXT = {
    **{symbol: f"${tex.strip()}$" for symbol, tex in _TEX_SYMBOLS.items()},
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    **{symbol: f"${symbol}$" for symbol in "<>|"},
    "“": "``",
    "”": "''",
}


@dataclass(frozen=True)
class Step:
    """One line of working: a formula, its numbers and its value."""

    title: str
    formula: str
    working: tuple[str, ...]  # the formula with its numbers, a line at a time
    value: float
    note: str = ""
    units: tuple[int, ...] = ()  # what to light up
    weight_indices: tuple[int, ...] = ()
    estimate: float | None = None  # of a gradient, by finite differences


def number(value: float, digits: int = 5) -> str:
    text = re.sub(r"e\+?(-?)0*(\d+)", r"×10^{\1\2}", f"{value + 0.0:.{digits}g}")
    return text.replace("-", "−").replace("inf", "∞")


def factor(value: float) -> str:
    text = number(value)
    return f"({text})" if value < 0 or "×" in text else text


def product(*values: float) -> str:
    return " × ".join(map(factor, values))


def abridged(term: Callable[[int], str], values: Sequence[float]) -> str:
    """A sum. If long, its first terms and then the total of the rest."""
    if len(values) <= MOST_TERMS:
        return " + ".join(map(term, range(len(values)))) or "0"
    shown = MOST_TERMS - 2
    rest = f"[{len(values) - shown} more terms: {number(sum(values[shown:]))}]"
    return " + ".join([*map(term, range(shown)), rest])


def as_html(formula: str) -> str:
    text = formula.replace(">", "&gt;").replace(" × ", "&nbsp;×&nbsp;")
    text = text.replace(" more terms: ", "&nbsp;more&nbsp;terms:&nbsp;")
    text = re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", text)
    return re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", text)


def as_tex(formula: str) -> str:
    text = re.sub(r"\b(tanh|exp|ln|max|min)\b", r"\\\1 ", formula)
    text = re.sub(r" (more terms:|if|else) ", r"\\text{ \1 }", text)
    return text.translate(str.maketrans(_TEX_SYMBOLS))


def markdown(heading: str, steps: Sequence[Step]) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>#|$~&!])", r"\\\1", " ".join(words.split()))

    parts = [text(heading)]
    for index, step in enumerate(steps, 1):
        lines = [f"$${as_tex(line)}$$" for line in (step.formula, *step.working)]
        parts += [f"### {index}. {text(step.title)}", *lines, text(step.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def latex(heading: str, steps: Sequence[Step]) -> str:
    """The body of a document. Its formulas are inline, so that long ones break."""

    def text(words: str) -> str:
        return " ".join(words.split()).translate(str.maketrans(_TEX_TEXT))

    parts = ["% Needs \\usepackage{amsmath}", text(heading)]
    for index, step in enumerate(steps, 1):
        lines = [f"${as_tex(line)}$" for line in (step.formula, *step.working)]
        parts += [f"\\subsubsection*{{{index}. {text(step.title)}}}", *lines, text(step.note)]
    return "\n\n".join(filter(None, parts)) + "\n"
