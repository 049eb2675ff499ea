"""`bpstudio samples`."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from bpstudio.cli import main
from bpstudio.resources import resource_path


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def samples(*arguments):
    return CliRunner().invoke(main, ["samples", *arguments], catch_exceptions=False)


@pytest.mark.parametrize("folder", [[], ["new"]])
def test_it_copies_and_lists_the_tables_and_their_licences(folder):
    listed = [Path(line) for line in samples(*folder).stdout.splitlines()]
    assert set(listed) == set(Path(*folder).rglob("*.*"))
    names = {"mortar.csv", "iris.csv", "penguins.csv", "digits.csv", "scikit-learn-licence.txt"}
    assert names <= {path.name for path in listed}
    copy = Path(*folder, "mortar.csv")
    assert copy.read_bytes() == resource_path("samples", "mortar.csv").read_bytes()
    copy.chmod(0o444)
    assert samples(*folder).exit_code == 0


def test_a_different_file_is_replaced_only_by_force():
    (mine := Path("iris.csv")).write_text("mine")
    refused = samples()
    assert refused.exit_code == 2
    assert "iris.csv" in refused.stderr and "--force" in refused.stderr
    assert list(Path().iterdir()) == [mine] and mine.read_text() == "mine"
    assert samples("--force").exit_code == 0
    assert mine.read_text().startswith("sepal_length")


@pytest.mark.parametrize("folder", ["a-file", "a-file/folder", "no/such/folder"])
def test_what_cannot_be_a_folder_is_refused(folder):
    Path("a-file").touch()
    assert samples(folder).exit_code == 2
