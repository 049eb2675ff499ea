import numpy as np
import pytest

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.examples import EXAMPLES
from bpstudio.data.table import Column, Table
from bpstudio.study.evaluation.leaks import leak_notes

RNG = np.random.default_rng(1)
A, B, C, D, NOISE = RNG.uniform(1, 9, (5, 2000))
FLAGS = (RNG.random((4, 2000)) < 0.04) * 1.0


def notes(inputs, y):
    named = [*zip("abcd", inputs, strict=False), ("y", y * 1.0)]
    table = Table("t", tuple(Column.of_numbers(*each) for each in named))
    return leak_notes(Dataset.of(table, DataSettings()))


@pytest.mark.parametrize(
    ("inputs", "y", "named"),
    [
        (FLAGS, FLAGS[:3].any(axis=0) | (NOISE < 1.02), '"a", "b" and "c"'),
        ((A, B, C, D), np.round(A + B + D, 2), '"a", "b" and "d"'),
        ((np.where(NOISE < 2, np.nan, A), B, C), A + B, '"a" and "b"'),
        ((1000 * A, 1000 * A + B, B + C, D), B, '"a" and "b"'),
        ((A, B - 5, C, D), (B - 5) * C, '"b" and "c"'),
        ((A, B, C, D), A / D, '"a" and "d"'),
    ],
    ids=["or", "sum", "gaps", "difference", "product", "ratio"],
)
def test_columns_that_together_give_the_target_away(inputs, y, named):
    (note,) = notes(inputs, y)
    assert note.startswith(f"{named} together")


@pytest.mark.parametrize(
    ("inputs", "y"),
    [
        ((A, B, C), A + B + C),
        ((A, B, C), A + B + NOISE / 10),
        (FLAGS, FLAGS.any(axis=0)),
        (FLAGS, FLAGS[:2].any(axis=0) | (NOISE < 1.3)),
    ],
)
def test_an_honest_table_is_not_doubted(inputs, y):
    assert not notes(inputs, y)


@pytest.mark.parametrize("key", EXAMPLES)
def test_no_example_has_a_joint_leak(key):
    found = leak_notes(Dataset.of(EXAMPLES[key].make(), EXAMPLES[key].settings))
    assert not [note for note in found if "together" in note]
