from dataclasses import replace

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.doubts import Doubt
from bpstudio.data.joining import with_test_rows, without_test_rows
from bpstudio.data.reading import read_text, with_missing

OWN = read_text("own", "x,y\n1.5,2.5\n2.5,0.5\n0.5,1.5\n")
TEST = read_text("test", "x,y\n1.5,2.5\noops,0.5\n0.5,1.5\n3.5,1.5\n")


def test_a_doubt_about_another_file_stays_a_doubt():
    (note,) = with_test_rows(OWN, DataSettings(), TEST)[0].notes
    assert isinstance(note, Doubt) and note.startswith("test: ") and note.missing == "oops"


def test_doubtful_rows_leave_with_their_file():
    table, settings = with_test_rows(OWN, DataSettings(), TEST)
    table = replace(table, columns=tuple(with_missing(c, ["-999"]) for c in table.columns))
    assert table.column("x").doubtful.tolist() == [4]
    assert not len(without_test_rows(table, settings)[0].column("x").doubtful)
