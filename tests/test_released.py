"""What release 0.1.0 saved still opens, and what it accepted is still accepted."""

import json
from pathlib import Path

import click
import pytest

import bpstudio
from bpstudio.cli.commands import COMMANDS
from bpstudio.data.reading import read_table
from bpstudio.files.project import open_project
from bpstudio.study.model.model import Model


@pytest.fixture
def released(shared_data):
    if not (folder := shared_data.parent / "released" / "0.1.0").is_dir():
        pytest.skip("the release's files are not here")
    return folder


def refused_flags(path):
    """Each line of the file is a command and its flags."""
    commands, refused = {command.name: command for command in COMMANDS}, []
    for name, *flags in map(str.split, path.read_text("utf-8").splitlines()):
        options = commands[name].get_params(click.Context(commands[name]))
        known = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
        refused += [f"{name} {flag}" for flag in flags if flag not in known]
    return refused


def test_every_flag_is_still_accepted():
    assert refused_flags(Path(__file__).parent / "files" / "samples" / "flags-0.1.0.txt") == []


def test_every_flag_in_the_releases_own_list_is_accepted(released):
    assert refused_flags(released / "flags.txt") == []


def test_the_releases_models_and_projects_give_their_answers(released):
    everything = json.loads((released / "expected.json").read_text("utf-8"))
    saved = {path.name for path in released.iterdir() if path.suffix in (".json", ".bpstudio")}
    assert set(everything) == saved - {"expected.json"}
    for name, expected in everything.items():
        if name.endswith(".bpstudio"):
            experiment, epoch = open_project(released / name).experiment, expected.pop("epoch")
            assert experiment.run.epoch == epoch, name
            assert experiment.resumed().advance().run.epoch == epoch + 1, name
            answers = Model.of(experiment).predict(read_table(released / "new.csv")).columns
        else:
            answers = bpstudio.load_model(released / name).predict(released / "new.csv")
        for column, values in expected.items():
            near = values if isinstance(values[0], str) else pytest.approx(values, rel=0, abs=1e-9)
            assert answers[column].tolist() == near, name
