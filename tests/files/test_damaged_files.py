"""Whatever is done to a file, it either opens and works, or is refused with a `StudioError`.

For a longer run, set BPSTUDIO_DAMAGE_SECONDS to the time for each kind of file, and
BPSTUDIO_DAMAGE_SEED to vary it. The file that failed is left in the test's temporary folder.
"""

import copy
import io
import itertools
import json
import os
import random
import re
import sys
import time
import tomllib
import zipfile
from dataclasses import replace
from datetime import date
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.data.reading import read_table
from bpstudio.errors import StudioError
from bpstudio.files.lesson_file import checked_lesson
from bpstudio.files.model_file import model_bytes, read_model
from bpstudio.files.project import open_project, save_project
from bpstudio.study.evaluation.scores import scores
from bpstudio.study.model.model import Model
from bpstudio.study.workspace.workspace import KeptRun, Workspace

SECONDS = float(os.environ.get("BPSTUDIO_DAMAGE_SECONDS", 0))
SEED = int(os.environ.get("BPSTUDIO_DAMAGE_SEED", 0))
QUICK_CASES = 30
MORE_MEMORY = 2 * 2**30

NUMBERS = [0, 1, -1, 2, 3, 0.5, -0.5, 1e-320, 1e308, -1e308, 10**6, 2**61, 10**30, 10**400]
WORDS = ["", "x", "y", "kind", "é\n", "auto", "softmax", "linear", "number", "category", "text"]
ODD = [None, True, False, [], {}, [[]], [0], ["x", "x"], {"x": 1}, float("nan"), float("inf")]
SCRAPS = [
    b"",
    b"\0",
    b"\xff",
    b"\xff\xfe",
    b"1e999",
    b"9" * 30,
    *(bytes([c]) for c in b"\"',;\t\r\n{}%?-<"),
]
COLUMNS = {
    "x": [i % 7 + 0.5 for i in range(24)],
    "kind": ["a b", "c", "d"] * 8,
    "day": [date(2020, 1, i + 1) for i in range(24)],
    "y": [None if i == 4 else i * i / 3 for i in range(24)],
}
LESSON = """
title = "Damage"
[[step]]
title = "An example"
data = {example = "moons", size = 30, noise = 0.1}
network = {hidden = [2], activation = "tanh"}
training = {optimizer = "adam", rate = 0.1, epochs = 2, seed = 1}
race = {entrants = [{optimizer = "gd", rate = 0.1}, {optimizer = "lbfgs"}]}
reshaping = {method = "obd"}
[[step]]
title = "Rows of its own"
data.target = ["y"]
data.columns = {x = [1, 2, 3, 4.5], kind = ["a", "b", "a", "b"], y = [0, 1, 1, 0]}
"""

pytestmark = pytest.mark.timeout(60 + SECONDS)


@pytest.fixture(autouse=True)
def memory_cap():
    if sys.platform != "linux" or not SECONDS:
        yield
        return
    import resource

    before = resource.getrlimit(resource.RLIMIT_DATA)
    used = int(Path("/proc/self/statm").read_text("utf-8").split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (used + MORE_MEMORY, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_DATA, before)


def damaged_bytes(content, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        at, length = rng.randrange(len(content) + 1), rng.choice([0, 1, 1, 8, 60])
        before, span, after = content[:at], content[at : at + length], content[at + length :]
        middle = rng.choice(
            [rng.choice(SCRAPS), rng.choice(SCRAPS), rng.randbytes(length), span * 2]
        )
        content = before if rng.random() < 0.05 else before + middle + after
    return content


def flipped(content, rng):
    """The length stays, so that a format's offsets still lead to the damage."""
    changed = bytearray(content)
    changed[rng.randrange(len(changed))] = rng.randrange(256)
    return bytes(changed)


def places(node, path=()):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(min(len(node), 4)):
            yield (*path, key)
            yield from places(node[key], (*path, key))


def damaged_value(document, rng):
    document = copy.deepcopy(document)
    every = list(places(document))
    *path, key = rng.choice(every)
    parent = reduce(getitem, path, document)
    old, luck = parent[key], rng.random()
    if luck < 0.12:
        del parent[key]
    elif luck < 0.2 and isinstance(parent, list):
        parent.append(old)
    elif luck < 0.4:
        parent[key] = rng.choice(ODD + NUMBERS + WORDS)
    elif luck < 0.8 and isinstance(old, int | float | str | None):
        parent[key] = rng.choice(WORDS if isinstance(old, str) else NUMBERS)
    else:  # a value of the same type from elsewhere gets past the first checks
        others = (reduce(getitem, place, document) for place in every)
        parent[key] = copy.deepcopy(rng.choice([o for o in others if type(o) is type(old)]))
    return document


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def damaged_member(content, rng):
    members = unzipped(content)
    name = rng.choice([*members, *(n for n in members if n.endswith(("sheet1.xml", ".csv")))])
    numbers = list(re.finditer(rb"\d+", members[name]))
    if numbers and rng.random() < 0.4:
        found, new = rng.choice(numbers), str(rng.choice(NUMBERS)).encode()
        members[name] = members[name][: found.start()] + new + members[name][found.end() :]
    else:
        members[name] = damaged_bytes(members[name], rng)
    return zipped(members)


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return repr(value) if isinstance(value, float) else json.dumps(value)


@cache
def table_file(kind):
    frame, file = pl.DataFrame(COLUMNS), io.BytesIO()
    if kind == "xlsx":
        with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            book.set_properties({"created": date(2020, 1, 1)})
            frame.write_excel(book)
    elif kind == "parquet":
        frame.write_parquet(file, compression="uncompressed")
    elif kind == "arff":
        file.write(b"@relation r\n@attribute x real\n@attribute kind {'a b',c,d}\n")
        file.write(b"@attribute day date\n@attribute y numeric\n@data\n{0 1, 3 2}\n")
        frame.write_csv(file, include_header=False, null_value="?")
    else:
        frame.write_csv(file)
    return file.getvalue()


def workspace(folder, optimizer=None):
    (folder / "whole.csv").write_bytes(table_file("csv"))
    state = Workspace.of_file(folder / "whole.csv")
    experiment = state.experiment.with_settings(state.experiment.setup.requested, optimizer)
    return state.with_experiment(experiment.advance().advance())


def project_file(state, folder):
    save_project(state, folder / "whole.bpstudio")
    return (folder / "whole.bpstudio").read_bytes()


def use_project(path):
    state = open_project(path)
    for experiment in (state.experiment, *(run.experiment for run in state.kept)):
        scores(experiment)
        scores(experiment.resumed().advance())


def tables(kind):
    def cases(folder):
        whole = table_file(kind)
        ways = {
            "xlsx": [flipped, *[damaged_member] * 4],
            "parquet": [damaged_bytes, *[flipped] * 4],
        }
        return read_table, lambda rng: rng.choice(ways.get(kind, [damaged_bytes]))(whole, rng)

    return cases


def models(folder):
    states = [workspace(folder), Workspace.of_example("xor")]
    documents = [json.loads(model_bytes(Model.of(state.experiment))) for state in states]
    both = [state.experiment.dataset.table for state in states]

    def use(path):
        model = read_model(path)
        model.predict(both[model.outputs.task == "classification"])

    def damage(rng):
        if rng.random() < 0.1:
            return damaged_bytes(json.dumps(documents[0]).encode(), rng)
        return json.dumps(damaged_value(rng.choice(documents), rng)).encode()

    return use, damage


def project_values(folder):
    example = Workspace.of_example("xor")
    example = replace(example, kept=(KeptRun("kept", example.experiment.advance(), None),))
    states = [workspace(folder, OPTIMIZERS["adam"]()), example]
    projects = [unzipped(project_file(state, folder)) for state in states]

    def damage(rng):
        members = rng.choice(projects)
        document = damaged_value(json.loads(members["project.json"]), rng)
        return zipped(members | {"project.json": json.dumps(document)})

    return use_project, damage


def project_bytes(folder):
    whole = project_file(workspace(folder), folder)
    return use_project, lambda rng: rng.choice([flipped, damaged_member, damaged_member])(
        whole, rng
    )


def optimizer_memory(folder):
    files = [project_file(workspace(folder, kind()), folder) for kind in OPTIMIZERS.values()]
    projects = [(m, m["project.json"]) for m in map(unzipped, files)]

    def damage(rng):
        optimizer_state = {}
        while not optimizer_state:
            members, text = rng.choice(projects)
            document = json.loads(text)
            optimizer_state = document["experiments"][0]["run"]["optimizer_state"]
        name = rng.choice(list(optimizer_state))
        stored = optimizer_state.pop(name)
        shape = stored["shape"]
        shape = rng.choice(
            [shape] * 5 + [[], [0], [1], [3], [*shape, 1], [shape[0] + 1, *shape[1:]]]
        )
        kind = rng.choice(["<f8"] * 6 + ["<i8", "|b1"])
        with np.errstate(all="ignore"):
            array = np.full(shape, rng.choice([0, 1, -1, 1e308, np.nan, np.inf])).astype(kind)
        if rng.random() < 0.85:
            optimizer_state[name] = {"member": "new", "type": kind, "shape": shape}
        return zipped(members | {"new": array.tobytes(), "project.json": json.dumps(document)})

    return use_project, damage


def lessons(folder):
    def use(path):
        lesson = checked_lesson(path)
        scores(lesson.workspace(len(lesson.step) - 1, train=False).experiment.advance())

    def damage(rng):
        if rng.random() < 0.15:
            return damaged_bytes(LESSON.encode(), rng)
        document = damaged_value(tomllib.loads(LESSON), rng)
        return "\n".join(f"{key} = {toml(value)}" for key, value in document.items()).encode()

    return use, damage


KINDS = {kind: tables(kind) for kind in ("csv", "arff", "xlsx", "parquet")} | {
    each.__name__: each
    for each in (models, project_values, project_bytes, optimizer_memory, lessons)
}


# A weight of 1e308 is valid, and NumPy may say what comes of it.
@pytest.mark.filterwarnings("ignore:overflow encountered:RuntimeWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_works_or_is_refused(kind, tmp_path):
    use, damage = KINDS[kind](tmp_path)
    path, end, worked = tmp_path / "damaged", time.monotonic() + SECONDS, 0
    for case in itertools.count():
        if case >= QUICK_CASES and time.monotonic() >= end:
            break
        path.write_bytes(damage(random.Random(f"{SEED} {case}")))
        try:
            use(path)
        except StudioError:
            continue
        worked += 1
    assert worked, "every file was refused, so the undamaged one is probably at fault"


@pytest.mark.parametrize("kind", [pl.Date, pl.Datetime("ms")])
def test_a_parquet_date_beyond_the_calendar_is_refused(kind, tmp_path):
    days = pl.Series([2**30 if kind == pl.Date else 10**15, 1]).cast(kind)
    pl.DataFrame({"day": days}).write_parquet(tmp_path / "t.parquet")
    with pytest.raises(StudioError):
        read_table(tmp_path / "t.parquet")


def test_a_parquet_page_with_a_negative_count_is_refused(tmp_path):
    # A page's header opens a struct (2c) with its count of values (15), here 24 (30) or -1 (01).
    whole = table_file("parquet")
    for page in re.finditer(b"\x2c\x15\x30", whole):
        (tmp_path / "t").write_bytes(whole[: page.end() - 1] + b"\x01" + whole[page.end() :])
        with pytest.raises(StudioError, match="damaged"):
            read_table(tmp_path / "t")
    assert (tmp_path / "t").exists()


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        ("styles", b"UTF-8", b"UTF-9"),
        ("worksheets/sheet1", b'"B2"', b'"xfd1048576"'),
        ("worksheets/sheet1", b'"B2"', b'"B1' + b"0" * 30 + b'"'),
        ("worksheets/sheet1", b'"B2"', b'"ABCDEFGH2"'),
        ("worksheets/sheet1", b'r="B2"', b'r = "B4000000000"'),
        ("worksheets/sheet1", b">43831<", b">-1e18<"),
        ("sharedStrings", b'uniqueCount="', b'uniqueCount="400000000'),
    ],
)
def test_a_workbook_that_would_stop_its_reader_is_refused(part, old, new, tmp_path):
    members, name = unzipped(table_file("xlsx")), f"xl/{part}.xml"
    (tmp_path / "t.xlsx").write_bytes(zipped(members | {name: members[name].replace(old, new)}))
    with pytest.raises(StudioError):
        read_table(tmp_path / "t.xlsx")


def test_cells_with_no_references_are_placed_by_their_rows(tmp_path):
    members, name = unzipped(table_file("xlsx")), "xl/worksheets/sheet1.xml"
    sheet, path = re.sub(rb'<c r="\w+"', b"<c", members[name]), tmp_path / "t.xlsx"
    path.write_bytes(zipped(members | {name: sheet}))
    assert read_table(path).rows == 24
    path.write_bytes(zipped(members | {name: sheet.replace(b'r="25"', b'r="4000000000"')}))
    with pytest.raises(StudioError, match="past the limit"):
        read_table(path)


def test_a_lesson_with_a_list_for_its_optimiser_is_refused(tmp_path):
    (tmp_path / "l.toml").write_text(LESSON.replace('"adam"', '["adam"]'))
    with pytest.raises(StudioError, match="step 1, training: optimizer must be a name"):
        checked_lesson(tmp_path / "l.toml")


def test_a_lesson_with_more_digits_than_python_reads_is_refused(tmp_path):
    (tmp_path / "l.toml").write_text(LESSON.replace("4.5", "9" * 5000))
    with pytest.raises(StudioError, match="not a valid lesson"):
        checked_lesson(tmp_path / "l.toml")


def test_a_lesson_with_a_number_beyond_any_float_opens(tmp_path):
    (tmp_path / "l.toml").write_text(LESSON.replace("4.5", str(10**400)))
    assert checked_lesson(tmp_path / "l.toml").title == "Damage"


@pytest.mark.parametrize(
    ("optimizer", "change"),
    [
        ("lm", lambda e, _: e["run"]["optimizer_state"]["damping"].update(member="zero")),
        ("adam", lambda e, _: e["run"]["optimizer_state"].pop("square")),
        ("adam", lambda e, zero: e["run"]["optimizer_state"].update(mean=zero)),
        ("adam", lambda e, _: e["optimizer"]["settings"].update(batch_size=10**400)),
    ],
)
def test_an_optimiser_that_could_not_step_is_refused(optimizer, change, tmp_path):
    members = unzipped(project_file(workspace(tmp_path, OPTIMIZERS[optimizer]()), tmp_path))
    document = json.loads(members["project.json"])
    change(document["experiments"][0], {"member": "zero", "type": "<f8", "shape": [1]})
    members |= {"zero": bytes(8), "project.json": json.dumps(document)}
    (tmp_path / "p.bpstudio").write_bytes(zipped(members))
    with pytest.raises(StudioError, match="damaged"):
        open_project(tmp_path / "p.bpstudio")
