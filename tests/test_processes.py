"""Child processes: their answers, their deaths, and that none outlives its parent."""

import os
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from bpstudio import processes, progress
from bpstudio.processes import ChildDied, ProcessPool, call_in_child

ROOT = Path(__file__).parents[1]
FIT = """
import bpstudio
def fit(rows=12):
    data = {"x": [i / rows for i in range(rows)], "y": [(i % 7) / 3 for i in range(rows)]}
    return bpstudio.fit(data).report["weights"]
"""


def python(script):
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", script]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)


def living():
    """Each process's parent and the clock ticks that it has used, by its id."""
    found = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            fields = path.read_text("utf-8").rpartition(")")[2].split()
            if fields[0] != "Z":
                found[int(path.parent.name)] = int(fields[1]), int(fields[11])
    return found


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def test_a_child_is_reused_until_it_dies():
    first = call_in_child(os.getpid)
    assert call_in_child(os.write, 1, b"a stray print") == 13
    with pytest.raises(ZeroDivisionError):
        call_in_child(divmod, 1, 0)
    assert call_in_child(os.getpid) == first != os.getpid()
    with pytest.raises(ChildDied, match="code 3"):
        call_in_child(os._exit, 3)
    assert call_in_child(os.getpid) != first
    assert call_in_child(os.getenv, "OPENBLAS_NUM_THREADS") == "1"


def test_an_idle_child_is_let_go(monkeypatch):
    monkeypatch.setattr(processes, "_IDLE", 0)
    first = call_in_child(os.getpid)
    wait_for(lambda: call_in_child(os.getpid) != first)


def test_cancelling_does_not_wait_for_the_call():
    def cancel(_):
        raise progress.Cancelled

    with progress.watched(cancel), pytest.raises(progress.Cancelled):
        call_in_child(time.sleep, 3600)


def test_the_current_folder_is_not_imported_from(tmp_path, monkeypatch):
    for name in ("numpy", "random", "pickle", "bpstudio"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", f".{os.pathsep}")
    with closing(ProcessPool(1)) as pool:
        for name in ("numpy", "random", "bpstudio"):
            file = pool.submit(eval, f"__import__('{name}').__file__").result()
            assert file == __import__(name).__file__


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    "script",
    [FIT + "fit(20000)", "import bpstudio.processes as p; p.call_in_child(exec, 'while 1: pass')"],
    ids=["fit", "endless"],
)
def test_a_killed_parent_leaves_no_worker(script):
    with python(script) as parent:

        def children():
            return {pid: ticks for pid, (of, ticks) in living().items() if of == parent.pid}

        try:
            wait_for(lambda: any(ticks > 50 for ticks in children().values()))
            workers = set(children())
        finally:
            parent.kill()
    assert workers
    wait_for(lambda: not workers & living().keys())


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs fork")
def test_fit_works_in_a_multiprocessing_pool():
    pool = "with multiprocessing.get_context('fork').Pool(1) as pool: print(pool.apply(fit))"
    with python(f"import multiprocessing\n{FIT}\n{pool}") as parent:
        assert int(parent.communicate()[0]) >= 2
