from pathlib import Path

import pytest
from PySide6.QtCore import QUrl

from bpstudio.gui.app.tabs import TABS


def follow(studio, text, words):
    cursor = text.document().find(words)
    cursor.setPosition(cursor.position() - 2)
    text.setTextCursor(cursor)
    studio.click(text.viewport(), text.cursorRect().center())


def page_of(text):
    return Path(text.source().toLocalFile()).name


@pytest.mark.slow
def test_each_tab_has_a_page_with_a_picture_that_fits(studio):
    seen = set()
    for kind in (tab.kind for tab in TABS.values()):
        studio.window.tabs.open(kind)
        studio.press("manual")
        text = studio.window.findChildren(type(studio.widget("manual_text")))[-1]
        document = text.document()
        picture = document.find("\ufffc").block()
        height = document.documentLayout().blockBoundingRect(picture).height()
        assert text.width() / 3 < height < text.width(), page_of(text)
        assert text.horizontalScrollBar().maximum() == 0, page_of(text)
        seen.add(page_of(text))
    assert len(seen - {"index.md"}) == len(TABS)


def test_links_lead_to_pages_and_headings_and_back(studio):
    studio.press("manual")
    text = studio.widget("manual_text")
    assert not studio.widget("manual_back").isEnabled()
    follow(studio, text, "the editor")
    heading = text.document().find("The network editor")
    assert heading.block().text() == "The network editor"
    assert 0 <= text.cursorRect(heading).top() < text.height() / 2
    studio.click(studio.widget("manual_contents"))
    follow(studio, text, "Python")
    assert page_of(text) == "python.md"
    studio.click(studio.widget("manual_back"))
    assert page_of(text) == "index.md"


def test_a_link_reaches_a_term_of_the_glossary(studio):
    studio.press("manual")
    text = studio.widget("manual_text")
    text.setSource(text.source().resolved(QUrl("glossary.md#r-squared")))
    heading = text.document().find("R-squared")
    assert text.verticalScrollBar().value() > 0
    assert 0 <= text.cursorRect(heading).top() < text.height() / 2
