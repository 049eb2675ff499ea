import os
import sys
from pathlib import Path
from subprocess import PIPE, Popen

import pytest

from bpstudio.errors import StudioError
from bpstudio.files.atomic import check_destination, replacing
from bpstudio.files.project import open_project, save_project
from bpstudio.study.workspace.workspace import Workspace


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "model.json"
    path.write_bytes(b"old")
    return path


@pytest.mark.parametrize(
    ("failure", "seen"), [(OSError(28, "Disk full"), StudioError), (KeyError(), KeyError)]
)
def test_a_failed_save_leaves_the_old_file_and_nothing_else(old, failure, seen):
    with pytest.raises(seen), replacing(old) as file:
        file.write(b"new")
        raise failure
    assert old.read_bytes() == b"old"
    assert list(old.parent.iterdir()) == [old]


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_a_save_keeps_links_and_permissions(old):
    old.chmod(0o600)
    link = old.with_name("link.json")
    link.symlink_to(old)
    with replacing(link) as file:
        file.write(b"new")
    assert link.is_symlink()
    assert (old.read_bytes(), old.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("no/m.json", "does not exist"), (".", "is a folder"), ("model.json", "its own input")],
)
def test_hopeless_destinations_are_refused(old, name, cause):
    with pytest.raises(StudioError, match=cause):
        check_destination(old.parent / name, old)


SAVE_AND_WAIT = """
import sys
from pathlib import Path
from bpstudio.files.project import save_project
from bpstudio.files.formats.project.archive import Archive
from bpstudio.study.workspace.workspace import Workspace

def put_and_wait(archive, array, put=Archive.put):
    put(archive, array)
    archive.zip.fp.flush()
    print("saving", flush=True)
    sys.stdin.read()

Archive.put = put_and_wait
save_project(Workspace.of_example("xor"), Path(sys.argv[1]))
"""


def test_a_process_killed_during_a_save_leaves_the_old_project_whole(tmp_path):
    save_project(Workspace.of_example("moons"), path := tmp_path / "p.bpstudio")
    before, command = path.read_bytes(), [sys.executable, "-c", SAVE_AND_WAIT, path]
    with Popen(command, stdin=PIPE, stdout=PIPE, text=True, cwd=Path(__file__).parents[2]) as child:
        said = child.stdout.readline()
        child.kill()
    assert said == "saving\n"
    assert [partial.stat().st_size > 0 for partial in tmp_path.glob(".*.partial")] == [True]
    assert path.read_bytes() == before
    assert open_project(path).example.key == "moons"


@pytest.mark.parametrize("code", [5, 32, None])
def test_a_file_that_is_open_elsewhere_is_said_to_be(tmp_path, monkeypatch, code):
    def refuse(source, target):
        error = PermissionError(13, "Access is denied", str(source), None, str(target))
        error.winerror = code
        raise error

    (path := tmp_path / "answers.csv").write_text("old")
    monkeypatch.setattr(type(path), "replace", refuse)
    with pytest.raises(StudioError) as refusal, replacing(path) as file:
        file.write(b"new")
    assert ("another program has it open" in str(refusal.value)) == bool(code)
    assert [each.read_text("utf-8") for each in tmp_path.iterdir()] == ["old"]
