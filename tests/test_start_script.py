"""The start script's decisions, with the installers replaced by a record of their commands."""

import ast
import importlib.util
import io
import os
import re
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

CHECKOUT = Path(__file__).parent.parent
SCRIPT = CHECKOUT / "packaging" / "start.py"

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="system packages are Linux's")


@pytest.fixture
def start(tmp_path, monkeypatch):
    """The script, in a checkout of its own, on a Debian system that lacks nothing."""
    script = tmp_path / "packaging" / "start.py"
    script.parent.mkdir()
    script.write_bytes(SCRIPT.read_bytes())
    for name in ("pyproject.toml", "constraints.txt", "packaging/build_hook.py"):
        (tmp_path / name).write_text("")
    spec = importlib.util.spec_from_file_location("start", script)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran, module.exit_codes, module.handed = [], [], []

    def call(command, **options):
        if "-c" in command:  # the kernels' warm-up
            return 0
        module.ran.append(" ".join(command))
        return module.exit_codes.pop(0) if module.exit_codes else 0

    def create(folder, clear, **options):
        module.ran.append(f"venv clear={clear}")
        python = Path(module.program("python"))
        python.parent.mkdir(parents=True, exist_ok=True)
        python.touch()

    module.subprocess = SimpleNamespace(call=call)
    module.venv = SimpleNamespace(create=create)
    module.shutil = SimpleNamespace(which=lambda name: name in ("apt-get", "sudo"))
    module.hand_over = lambda command: module.handed.append((command, Path.cwd()))
    module.can_load = lambda library: True
    module.has_font = lambda: True
    monkeypatch.chdir(script.parent)
    return module


def become(monkeypatch, user_id, typed=None):
    """`typed` is what the user answers; None is no terminal, with a "y" piped in."""
    keyboard = io.StringIO("y\n" if typed is None else typed)
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr(sys, "stdin", keyboard)
    monkeypatch.setattr(os, "geteuid", lambda: user_id)


def test_installs_once_and_again_when_the_requirements_change(start):
    start.main([])
    start.main([])
    assert len(start.ran) == 2
    assert start.ran[0].startswith("venv")
    assert "--constraint constraints.txt" in start.ran[1]
    for name in ("pyproject.toml", "constraints.txt"):
        start.ran.clear()
        (start.ROOT / name).write_text("changed")
        start.main([])
        assert ["pip install" in command for command in start.ran] == [True]


def test_a_failed_install_starts_afresh(start):
    start.exit_codes = [1, 1]
    with pytest.raises(SystemExit, match="pip could not install"):
        start.main([])
    start.ran.clear()
    start.main([])
    assert start.ran[0] == "venv clear=True"


def test_an_environment_that_lost_its_python_is_remade(start):
    start.main([])
    Path(start.program("python")).unlink()
    start.main([])
    assert start.ran.count("venv clear=True") == 2


def test_the_test_stack_comes_only_with_the_tests(start):
    for arguments in ([], ["test"], [], ["test"]):
        start.main(arguments)
    assert ["[test]" in command for command in start.ran[1:]] == [False, True]


def test_an_environment_whose_base_python_has_gone_is_remade(start):
    start.main([])
    (start.ENVIRONMENT / "pyvenv.cfg").write_text(f"home = {start.ROOT / 'gone'}\n")
    start.main([])
    assert start.ran.count("venv clear=True") == 2


def test_pins_without_wheels_give_way(start, capsys):
    start.exit_codes = [1]
    start.main([])
    assert "--constraint" not in start.ran[-1]
    assert start.handed
    assert "tested versions did not install" in capsys.readouterr().err


def test_commands_keep_the_folder_and_standard_output_and_need_no_qt(start, capsys):
    start.can_load = lambda library: False
    folder = Path.cwd()
    start.main(["train", "my data.csv"])
    assert start.handed == [([start.program("bpstudio"), "train", "my data.csv"], folder)]
    output = capsys.readouterr()
    assert output.out == ""
    assert "apt-get" not in output.err


def test_tests_run_in_the_checkout_with_the_extra_arguments(start):
    start.main(["test", "-k", "xor"])
    [(command, folder)] = start.handed
    assert (command[1:3], command[-2:], folder) == (["-m", "pytest"], ["-k", "xor"], start.ROOT)


@linux_only
@pytest.mark.parametrize("arguments", [[], ["test"], ["start.py"]])
def test_root_installs_only_what_is_missing(start, monkeypatch, arguments):
    become(monkeypatch, 0)
    start.can_load = lambda library: library != "libEGL.so.1"
    start.has_font = lambda: False
    start.main(arguments)
    install = "apt-get install -y --no-install-recommends libegl1 fonts-dejavu-core"
    assert start.ran[:2] == ["apt-get update", install]


@linux_only
@pytest.mark.parametrize(("typed", "runs"), [("y\n", True), ("\n", False), (None, False)])
def test_other_users_see_the_command_and_must_agree(start, monkeypatch, capsys, typed, runs):
    become(monkeypatch, 1000, typed)
    start.can_load = lambda library: library != "libEGL.so.1"
    start.provide_qt_libraries()
    steps = ["sudo apt-get update", "sudo apt-get install -y --no-install-recommends libegl1"]
    assert " && ".join(steps) in capsys.readouterr().err
    assert start.ran == (steps if runs else [])


@linux_only
def test_a_python_without_ensurepip_names_the_package(start, monkeypatch):
    become(monkeypatch, 1000)
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=rf"python3\.{sys.version_info.minor}-venv"):
        start.main(["--help"])
    assert start.ran == []


def test_an_old_python_gets_a_sentence_and_no_syntax_error(monkeypatch):
    code = compile(ast.parse(SCRIPT.read_text("utf-8"), feature_version=(3, 6)), SCRIPT, "exec")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"3\.11 or later.*3\.9"):
        patch.setattr(sys, "version_info", (3, 9, 0))
        exec(code, {})


def test_every_requirement_is_pinned():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [line for lines in project["optional-dependencies"].values() for line in lines]
    names = {re.match(r"[\w-]+", line)[0].lower() for line in project["dependencies"] + extras}
    pinned = re.findall(
        r"^([\w-]+)==", (CHECKOUT / "constraints.txt").read_text("utf-8"), re.MULTILINE
    )
    assert names - set(pinned) == {"bpstudio"}
