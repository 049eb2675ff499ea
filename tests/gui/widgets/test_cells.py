import pytest

from bpstudio.gui.widgets.cells import Cells

NAME, FIGURE = "Gradient descent, rate 0.05, momentum 0.9, batch size 32", "-0.00549581"


@pytest.fixture
def cells(qtbot):
    qtbot.addWidget(table := Cells({"Name": "", "Value": "", "Estimate": ""}))
    table.show()
    table.show_rows([[NAME, FIGURE, FIGURE]])
    return table


def is_whole(cells, section):
    text = cells.item(0, section).text()
    return cells.columnWidth(section) > cells.fontMetrics().horizontalAdvance(text)


def test_names_take_the_room_that_the_figures_leave(cells):
    name = cells.fontMetrics().horizontalAdvance(NAME)
    for width, name_fits in ((2 * name, True), (name, False), (2 * name, True)):
        cells.resize(width, 200)
        assert [is_whole(cells, section) for section in range(3)] == [name_fits, True, True]
        assert cells.horizontalHeader().length() <= cells.viewport().width()


def test_a_narrow_table_scrolls_and_cuts_no_figure(cells):
    cells.resize(120, 200)
    assert is_whole(cells, 1)
    assert is_whole(cells, 2)


def test_a_selected_swatch_keeps_its_colour(cells):
    cells.show_rows([[NAME, FIGURE, FIGURE]], ["#d55e00"])
    cells.setCurrentCell(0, 0)
    cell = cells.visualItemRect(cells.item(0, 0))
    picture = cells.viewport().grab().toImage()
    assert picture.pixelColor(cell.left() + 10, cell.center().y()).name() == "#d55e00"
