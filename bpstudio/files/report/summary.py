"""The report's first half page, in plain words, for the person who signs."""

from collections.abc import Iterator, Sequence

from bpstudio.errors import StudioError
from bpstudio.files.html_text import html_table, paragraphs, tagged
from bpstudio.study.evaluation.report import Report
from bpstudio.study.explore.importance import Importances
from bpstudio.study.explore.measured import Measured
from bpstudio.study.explore.optimizing import optimum_report
from bpstudio.study.explore.question import Question
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import cell_of, cell_text
from bpstudio.wording import figure, joined, listed, quoted

STYLE = """
dl { display: grid; grid-template-columns: 9em minmax(0, 1fr); gap: 0.6em 1em }
dt { font-weight: 600 } dd { margin: 0 } dd p, dd table { margin: 0 0 0.3em }
.signing { display: flex; gap: 1.5em; margin: 3.5em 0 2em; break-inside: avoid }
.signing span { flex: 1; border-top: 1px solid; font-size: 13px }
"""
_SIGNING = f'<div class="signing">{tagged("span", "Checked by", "Signature", "Date")}</div>'
_LITTLE = 0.1  # of the rise in error that the most important input gives
_GAPS = 4  # between the points of a trade-off that are shown
_VERBS = {"maximize": "the highest {}", "minimize": "the lowest {}", "match": "{} closest to {}"}


def summary(
    model: Model,
    quality: Sequence[str],
    found: Importances | None,
    question: Question | None,
    measured: Measured | None,
) -> str:
    """Sum up. `quality` says how good the model is, and `question` is given if there is an aim."""
    inputs = [encoder.name for encoder in model.input_encoders]
    asked = f"How well can {listed(model.targets)} be predicted from {listed(inputs)}?"
    if question:
        aims = [
            _VERBS[a.kind].format(quoted(a.name), figure(a.value, 6)) for a in question.aims(model)
        ]
        asked = f"Which settings give {joined(aims)}?"
    parts = [("The question", tagged("span", asked)), ("The model", paragraphs(quality))]
    if found:
        parts.append(("What matters", paragraphs(_what_matters(found))))
    try:
        if question:
            parts += _advice(model, question, optimum_report(model, question, measured))
    except StudioError as error:
        parts.append(("Recommended", paragraphs([f"No settings can be recommended. {error}"])))
    entries = "".join(f"{tagged('dt', title)}<dd>{html}</dd>" for title, html in parts)
    return f"<dl>{entries}</dl>{_SIGNING}"


def _what_matters(found: Importances) -> list[str]:
    least = _LITTLE * found.columns[0].rise
    names = [c.name for c in found.columns if c.rise > max(least, c.spread)]
    if not names:
        return ["No single input clearly matters to the model."]
    then = f", and then on {listed(names[1:])}" * (len(names) > 1)
    rest = [c.name for c in found.columns if c.name not in names]
    little = f" It makes little use of {listed(rest)}." * bool(rest)
    return [f"The model relies most on {quoted(names[0])}{then}.{little}"]


def _advice(model: Model, question: Question, best: Report) -> Iterator[tuple[str, str]]:
    predicted, rules = best["predicted"], [*question.rules, *(f.text for f in model.formulas)]
    for encoder in model.input_encoders:
        if limits := question.limits.get(name := encoder.name):
            ends = zip((">=", "<="), (limits.low, limits.high), strict=True)
            own = [
                f"{sign} {cell_text(cell_of(encoder, end))}"
                for sign, end in ends
                if end is not None
            ]
            own = ["is held"] if limits.fixed else own + ["is whole"] * limits.whole
            rules += [f"{name} {each}" for each in own]
    settings = "; ".join(f"{name} = {cell_text(cell)}" for name, cell in best["inputs"].items())
    said = [f"Expect {joined([f'{n} of {_interval(each)}' for n, each in predicted.items()])}."]
    said[0] += " The brackets should hold 95% of results." * bool(model.bars)
    if row := best["best_measured"]:
        values = joined([f"{name} of {figure(v)}" for name, v in row["measured"].items()])
        breaks = "" if row["meets_rules"] else ", though it breaks the rules"
        said[0] += f" The best row measured, row {row['row']}, has {values}{breaks}."
    if rules := list(filter(str.strip, rules + best["habits"])):
        said.append(f"The rules: {'; '.join(dict.fromkeys(rules))}.")
    said.append(" ".join(best["notes"]))
    yield "Recommended", f"<p>{tagged('b', settings)}</p>{paragraphs(said)}"

    if len(front := best.get("front", ())) > 1:
        names = [aim.name for aim in question.aims(model)]
        shown = sorted({round(i * (len(front) - 1) / _GAPS) for i in range(_GAPS + 1)})
        rows = (
            [
                cell_text(p["inputs"][n]) if n in p["inputs"] else _interval(p["predicted"][n])
                for n in names
            ]
            for p in (front[i] for i in shown)
        )
        text = "One aim gains only as another loses. The recommendation is one balance of them."
        yield "The trade-off", paragraphs([text]) + html_table(rows, names)

    if model.bars:
        spans = [
            f"{n} from {figure(predicted[n]['lower'])} to {figure(predicted[n]['upper'])}"
            for n in model.targets
        ]
        check = (
            "Do the recommended run three times, each set up afresh. Each should give "
            f"{joined(spans)}. If two fall outside a range, do not rely on the model there: add "
            "the runs to the table and fit again."
        )
    else:
        from scipy.special import bdtr

        name = max(model.answer_names, key=lambda each: predicted[each]["value"])
        least = sum(bdtr(count, 20, predicted[name]["value"]) < 0.025 for count in range(20))
        kind = quoted(model.classes[model.answer_names.index(name)])
        check = f"Do the recommended run 20 times. At least {least:.0f} should give {kind}."
    yield "To confirm it", paragraphs([check])


def _interval(answer: Report) -> str:
    value, lower, upper = answer.values()
    return figure(value) + ("" if lower == upper else f" ({figure(lower)} to {figure(upper)})")
