"""Any scrap of text is read or refused, and raises nothing else."""

from contextlib import suppress

import pytest

from bpstudio.data.reading import read_text
from bpstudio.data.reading.options import ReadOptions
from bpstudio.errors import StudioError


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("b c2.5\n\n", {"first_line": 2}),
        ("when\n1.5 a\n2.5 b\n3.5 c\n", {"delimiter": "whitespace"}),
    ],
)
def test_a_scrap_has_no_more_rows_than_lines(text, options):
    with suppress(StudioError):
        assert read_text("scrap", text, ReadOptions(**options)).rows <= text.count("\n")
