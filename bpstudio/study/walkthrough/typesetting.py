"""Formulas and their steps as HTML, Markdown and LaTeX."""

import re
from collections.abc import Sequence
from itertools import groupby

from bpstudio.study.walkthrough.notation import Step

_MATRIX = re.compile("⟦(.*?)⟧")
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
    "⋯": r"\cdots ",
    "⋮": r"\vdots ",
    "α": r"\alpha ",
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
# Besides the symbols above, pdfLaTeX sets these with no package.
_TYPESET = re.compile("[ -~£§©°-³µ·¹¼¾À-ÏÑ-Ýß-ïñ-ýÿĆćČčĚěĞğİıŁłŃńŇňŐ-œŘ-śŞ-šŮ-űŹ-ž–—‘’…€]*")


def as_html(formula: str) -> str:
    text = formula.replace(">", "&gt;").replace(" × ", "&nbsp;×&nbsp;")
    text = text.replace(" more terms: ", "&nbsp;more&nbsp;terms:&nbsp;")
    text = re.sub(r"_\{(.*?)\}", r"<sub>\1</sub>", text)
    text = re.sub(r"\^\{(.*?)\}", r"<sup>\1</sup>", text)
    if len(parts := _MATRIX.split(text)) == 1:
        return text
    parts[1::2] = map(_html_matrix, parts[1::2])
    cells = "".join(f'<td valign="middle">{part}</td>' for part in parts)
    return f'<table cellpadding="2"><tr>{cells}</tr></table>'


def _html_matrix(text: str) -> str:
    cell = '<td align="right" style="white-space:nowrap; padding:0 6px">{}</td>'
    rows = ("".join(map(cell.format, row.split(" & "))) for row in text.split("; "))
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table cellspacing="0" style="background:rgba(128,128,128,0.15)">{body}</table>'


def as_tex(formula: str) -> str:
    text = re.sub(r"\b(tanh|exp|ln|max|min)\b", r"\\\1 ", formula)
    text = re.sub(r"(?<![a-z])net(?![a-z])", r"\\mathrm{net}", text)
    text = re.sub(r" (more terms:|if|else) ", r"\\text{ \1 }", text)
    text = _MATRIX.sub(
        lambda m: rf"\begin{{bmatrix}}{m[1]}\end{{bmatrix}}".replace("; ", r"\\ "), text
    )
    return text.translate(str.maketrans(_TEX_SYMBOLS))


def markdown(heading: str, steps: Sequence[Step]) -> str:
    def text(words: str) -> str:
        return re.sub(r"([\\`*_\[\]<>#|$~&!])", r"\\\1", " ".join(words.split()))

    parts = [text(heading)]
    for index, step in enumerate(steps, 1):
        lines = [f"$${as_tex(line)}$$" for line in (step.formula, *step.working)]
        parts += [f"### {index}. {text(step.title)}", *lines, text(step.note)]
    return "\n\n".join(filter(None, parts)) + "\n"


def tex_text(words: str) -> str:
    """Escape words for LaTeX's text mode, so that none is read as a command."""
    return " ".join(words.split()).translate(str.maketrans(_TEX_TEXT))


def can_typeset(words: str) -> bool:
    return bool(_TYPESET.fullmatch(tex_text(words)))


class StandIns:
    """Puts [name 1], [name 2] and so on in the place of the words that LaTeX cannot set."""

    def __init__(self) -> None:
        self._names: dict[str, str] = {}

    def text(self, words: str) -> str:
        runs = ((fits, " ".join(run)) for fits, run in groupby(words.split(), can_typeset))
        return tex_text(" ".join(run if fits else self._for(run) for fits, run in runs))

    def _for(self, run: str) -> str:
        name = run.strip('"“”().,:;')
        return run.replace(name, self._names.setdefault(name, f"[name {len(self._names) + 1}]"))

    @property
    def key(self) -> str:
        """The comments that say what each stands for."""
        return "".join(f"% {stand_in} is {name!r}\n" for name, stand_in in self._names.items())


def latex(heading: str, steps: Sequence[Step]) -> str:
    """Write the body of a document. Its formulas are inline, so that long ones break."""
    names = StandIns()
    parts = [names.text(heading)]
    for index, step in enumerate(steps, 1):
        lines = [f"${as_tex(line)}$" for line in (step.formula, *step.working)]
        parts += [
            f"\\subsubsection*{{{index}. {names.text(step.title)}}}",
            *lines,
            names.text(step.note),
        ]
    needs = f"{names.key}% Needs \\usepackage{{amsmath}}"
    return "\n\n".join(filter(None, [needs, *parts])) + "\n"
