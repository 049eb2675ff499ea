"""The problems as question banks: Moodle's Cloze XML, and QTI 1.2 as Canvas reads it."""

import io
from collections.abc import Iterator
from html import escape
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from bpstudio.files.homework.pages import ROUNDING, outcomes, statement
from bpstudio.files.html_text import tagged
from bpstudio.study.homework.assignment import Homework, plain_symbol
from bpstudio.study.practice.problems import Task
from bpstudio.study.walkthrough.typesetting import as_html

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_MANIFEST = """<manifest identifier="manifest_{id}" xmlns="http://www.imsglobal.org/xsd/imscp_v1p1">
<metadata><schema>IMS Content</schema><schemaversion>1.1.3</schemaversion></metadata>
<organizations/><resources><resource identifier="{id}" type="imsqti_xmlv1p2" href="{id}/{id}.xml">
<file href="{id}/{id}.xml"/></resource></resources></manifest>"""
_QUIZ = """<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{id}" title="{title}"><section ident="root_section">{groups}</section>
</assessment></questestinterop>"""
_GROUP = """<section ident="{id}" title="{title}"><selection_ordering><selection>
<selection_number>1</selection_number><selection_extension><points_per_item>1</points_per_item>
</selection_extension></selection></selection_ordering>{items}</section>"""
_ITEM = """<item ident="{id}" title="{title}"><itemmetadata><qtimetadata><qtimetadatafield>
<fieldlabel>question_type</fieldlabel><fieldentry>numerical_question</fieldentry></qtimetadatafield>
<qtimetadatafield><fieldlabel>points_possible</fieldlabel><fieldentry>1</fieldentry>
</qtimetadatafield></qtimetadata></itemmetadata>
<presentation><material><mattext texttype="text/html">{text}</mattext></material>
<response_str ident="response1" rcardinality="Single"><render_fib fibtype="Decimal">
<response_label ident="answer1"/></render_fib></response_str></presentation>
<resprocessing><outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/>
</outcomes><respcondition continue="No"><conditionvar><or>
<varequal respident="response1">{value:.8f}</varequal>
<and><vargte respident="response1">{low:.8f}</vargte>
<varlte respident="response1">{high:.8f}</varlte></and></or></conditionvar>
<setvar action="Set" varname="SCORE">100</setvar></respcondition></resprocessing></item>"""


def _title(homework: Homework) -> str:
    return escape("".join(filter(str.isprintable, homework.settings.title)))


def _versions(homework: Homework) -> Iterator[tuple[Task, ...]]:
    """Yield each problem as it is on every sheet."""
    return zip(*homework.sheets.values(), strict=True)


def moodle_bank(homework: Homework) -> bytes:
    """Give each problem a category, with a Cloze question for each sheet."""
    questions = []
    for tasks in _versions(homework):
        category = f"$course$/{_title(homework).replace('/', '//')}/{tasks[0].title}"
        questions.append(
            f'<question type="category"><category><text>{category}</text></category></question>'
        )
        for index, task in enumerate(tasks, 1):
            text = statement(task, drawn=False) + tagged("p", ROUNDING)
            text += "".join(
                f"<p>{as_html(task.shown(s))} = {_cloze(task, s)}</p>" for s in task.answers
            )
            questions.append(
                f'<question type="cloze"><name><text>{task.title} {index:03}</text></name>'
                f'<questiontext format="html"><text><![CDATA[{text}]]></text></questiontext>'
                "</question>"
            )
    return "\n".join([f"{_XML}<quiz>", *questions, "</quiz>"]).encode()


def _cloze(task: Task, symbol: str) -> str:
    tolerance = task.calculation.tolerances[symbol]
    answers = (f"{value:.8f}:{tolerance:.8f}#{said}" for value, said in outcomes(task, symbol))
    return f"{{1:NUMERICAL:={'~%0%'.join(answers)}}}"


def canvas_bank(homework: Homework) -> bytes:
    """Give each problem a group. A numerical question has one box, so it asks for one quantity."""
    name, groups = f"homework_{homework.id}", []
    for place, tasks in enumerate(_versions(homework), 1):
        group = f"{name}_{place}"
        items = (_item(group, n, task, s) for n, task in enumerate(tasks, 1) for s in task.answers)
        groups.append(_GROUP.format(id=group, title=tasks[0].title, items="\n".join(items)))
    quiz = _QUIZ.format(id=name, title=_title(homework), groups="\n".join(groups))
    files = {"imsmanifest.xml": _MANIFEST.format(id=name), f"{name}/{name}.xml": quiz}
    with ZipFile(packed := io.BytesIO(), "w") as archive:
        for path, text in files.items():  # with no date, the same homework gives the same bytes
            archive.writestr(ZipInfo(path), _XML + text, ZIP_DEFLATED)
    return packed.getvalue()


def _item(group: str, sheet: int, task: Task, symbol: str) -> str:
    value, tolerance = task.answers[symbol], task.calculation.tolerances[symbol]
    asked = f"<p><b>Enter only {as_html(task.shown(symbol))}.</b> {ROUNDING}</p>"
    return _ITEM.format(
        id=f"{group}_{sheet}_{plain_symbol(symbol)}",
        title=f"{task.title} {sheet:03}: {plain_symbol(symbol)}",
        text=escape(statement(task, drawn=False) + asked),
        value=value,
        low=value - tolerance,
        high=value + tolerance,
    )
