"""Filters and formula columns, from their text to the rows and columns that they give."""

import numpy as np
import pytest

from bpstudio.data.choices import with_formula
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.filtering import filtered
from bpstudio.data.reading import table_from_columns
from bpstudio.errors import StudioError

TABLE = table_from_columns(
    "t",
    {
        "a": [1.5, 2, None, 4, 5, 0],
        "fly ash": [6.5, 0, 4, 3, None, 1],
        "kind": ["A", "B", "A", None, "C", "B"],
        "day": [f"2024-03-{day}" for day in (11, 16, 13, 14, 12, 15)],
        "strength": [1.1, 2.3, 3.2, 4.7, 5.1, 6.4],
    },
)


def dataset(**settings):
    return Dataset.of(TABLE, DataSettings.of(**settings))


@pytest.mark.parametrize(
    ("rule", "verdicts"),  # y meets it, n fails it, and ? has no value
    [
        ("a >= 2", "ny?yyn"),
        ("A => 2", "ny?yyn"),
        ('KIND = "a" and `Fly Ash` > 5', "ynnnnn"),
        ("1 < a <= 4", "yy?ynn"),
        ('kind = "a"', "yny?nn"),
        ("kind != B", "yny?yn"),
        ("a > 4 or `fly ash` > 3", "ynynyn"),
        ("a > 1 and `fly ash` > 5", "ynnn?n"),
        ('a = 0 or a > 1 AND kind = "A"', "yn??ny"),
        ('(a = 0 or a > 1) and kind = "A"', "yn??nn"),
        ("((a + 1) * 2 > 6)", "nn?yyn"),
        ("a / `fly ash` < 1", "y??n?y"),
        ('"2024-03-12" < day <= "2024-03-14"', "nnyynn"),
    ],
)
def test_rules(rule, verdicts):
    found = filtered(TABLE, rule)
    assert "".join(np.where(found.meets, "y", np.where(found.fails, "n", "?"))) == verdicts


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"where": ['kind = "Z"']}, "has no level"),
        ({"where": ["kind > 1"]}, "is a category"),
        ({"where": ["day > 2024-03-12"]}, "date in quotes"),
        ({"where": ["a > 1 and"]}, "ends too soon"),
        ({"where": ["fly ash > 1"]}, "goes in backticks: `fly ash`"),
        ({"where": ["a > 1 && a < 3"]}, "the words and, or"),
        ({"where": ['kind = "A']}, "not closed"),
        ({"where": ["not a > 1"]}, 'The names are "a", '),
        ({"where": ["a"]}, "compares two things"),
        ({"where": ["a > 9"]}, "leaves no row"),
        ({"where": ["(" * 200 + "a > 1" + ")" * 200]}, "brackets in a row"),
        ({"column": ["x = " + "a+" * 1200 + "a"]}, "too long"),
        ({"column": [f"x{i} = a" for i in range(101)]}, "limit of 100"),
        ({"column": ["x = __import__('os')"]}, "not a function"),
        ({"column": ["x = z + 1", "z = a"]}, 'no "z"'),
        ({"column": ["A = a + 1"]}, "already"),
        ({"column": ["x = 3"]}, "same in every row"),
        ({"column": ["x = ln(-1 - a)"]}, "no value in any row"),
        ({"column": ["x = strength * 2", "z = x + a"], "ignore": ["x"]}, '"z" reads the target'),
    ],
)
def test_a_slip_is_refused_in_a_sentence(settings, reason):
    with pytest.raises(StudioError, match=reason):
        dataset(**settings)


def test_a_filter_counts_what_it_leaves_out():
    made = dataset(where=["a >= 2"])
    assert sorted(made.used) == [1, 3, 4]
    assert "Left out 2 rows by the filter a >= 2." in made.notes
    assert "Left out 1 row with no value for the filter a >= 2." in made.notes


def test_a_class_that_is_filtered_away_has_no_output():
    assert dataset(target=["kind"], where=["kind != A"]).targets[0].levels == ("B", "C")


def test_a_formula_is_an_input_and_is_missing_where_it_has_no_value():
    made = dataset(column=["r = a / `fly ash`", "s = 1 / r"], ignore=["a"], log=["r"])
    assert [c.name for c in made.targets] == ["strength"]
    assert [c.name for c in made.inputs] == ["fly ash", "kind", "r", "s"]
    assert [c.name for c in made.raw_inputs] == ["fly ash", "kind", "a"]
    expected = [6.5 / 1.5, np.nan, np.nan, 0.75, np.nan, np.nan]
    np.testing.assert_allclose(made.table.column("s").numbers, expected)
    assert any('"r" has no value in 3 rows' in note for note in made.notes)


def test_the_result_that_a_target_restates_is_no_input():
    made = dataset(column=["yield = strength / (a + 1)"], target=["yield"])
    assert [c.name for c in made.inputs] == ["a", "fly ash", "kind"]


def test_removing_a_formula_target_brings_the_old_target_back():
    added = with_formula(dataset().schema, None, "z = ln(strength)", "target")
    removed = with_formula(Dataset.of(TABLE, added).schema, "z", None, "input")
    assert (added.target, removed.target, removed.ignore) == (("z",), ("strength",), ())


def test_a_huge_number_is_refused_where_only_a_formula_reads_it():
    table = table_from_columns("t", {"a": [1e308, 1.5e308, 2, 3], "y": [1.1, 2.3, 3.2, 4.7]})
    settings = DataSettings.of(target=["y"], column=["size = log(a)"], ignore=["a"])
    with pytest.raises(StudioError, match=r'"a" has 1\.5e\+308 on row 2, too large'):
        Dataset.of(table, settings)
