"""The manual's commands and examples, run as they are written, and its links."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import bpstudio
from bpstudio.cli import main

ROOT = Path(__file__).parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
OPTIMISER_PAGE, EXPORTS_PAGE = DOCS / "adding-an-optimiser.md", DOCS / "exports.md"

FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^(?:bpstudio|python3 packaging/start\.py) +(?!test\b)(\w.*)", re.MULTILINE)


def blocks(page, *languages):
    found = FENCED.findall(page.read_text("utf-8"))
    return [code for language, code in found if language in languages]


def commands(page):
    lines = COMMAND.findall("".join(blocks(page, "sh", "")))
    return [shlex.split(line, comments=True) for line in lines]


def links(page):
    """Each link within the project, as a file and the heading in it, if any."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def each_page(has_examples):
    pages = [page for page in PAGES if has_examples(page)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def worked_model(readers_folder):
    Path("model.json").write_text(blocks(DOCS / "model-file.md", "json")[0])
    return bpstudio.load_model("model.json")


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in links(page):
            assert file.exists(), (page.name, file)
            assert not anchor or anchor in anchors(file), (page.name, anchor)


def test_the_readme_leads_to_every_page():
    reached = {file for page in (README, DOCS / "index.md") for file, _ in links(page)}
    assert {README, *reached} >= set(PAGES)


@each_page(lambda page: commands(page) and page != OPTIMISER_PAGE)
def test_commands(page, readers_folder):
    for arguments in commands(page):
        if arguments[0] == "record":  # which makes an application of its own
            subprocess.run([sys.executable, "-m", "bpstudio", *arguments], check=True)
        else:
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, (arguments, result.output)
        if "--out" in arguments:
            assert Path(arguments[arguments.index("--out") + 1]).exists()


@each_page(lambda page: blocks(page, "python") and page not in (OPTIMISER_PAGE, EXPORTS_PAGE))
def test_python_examples(page, readers_folder):
    if ["samples"] in commands(page):
        CliRunner().invoke(main, ["samples"])
    for example in blocks(page, "python"):
        exec(example, {})


def test_the_exports_in_python(worked_model):
    worked_model.export("model.py")
    worked_model.export("model.onnx")
    script = "".join(blocks(EXPORTS_PAGE, "python"))
    script += "print(model.predict(rows)[0], prediction[0])"
    assert subprocess.check_output([sys.executable, "-c", script]).split() == [b"yes", b"yes"]


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_the_export_in_c(worked_model):
    worked_model.export("model.c")
    Path("main.c").write_text(blocks(EXPORTS_PAGE, "c")[0])
    subprocess.run(["gcc", "-std=c99", "main.c", "-o", "main", "-lm"], check=True)
    answer, probability = subprocess.check_output([Path("main").resolve()], text=True).split()
    expected = worked_model.predict({"heat": [26], "alloy": ["steel"]})["p_yes"][0]
    assert (answer, probability) == ("yes", f"{expected:.4f}")


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if not line.startswith("+"))
        assert text.count(before) == 1, before
        text = text.replace(before, "".join(line[1:] for line in lines))
    return text


def test_adding_an_optimiser(readers_folder, tmp_path):
    package = shutil.copytree(ROOT / "bpstudio", tmp_path / "checkout" / "bpstudio")
    folder = package / "core" / "optimizers"
    (folder / "nesterov.py").write_text(blocks(OPTIMISER_PAGE, "python")[0], "utf-8")
    registry, (diff,) = folder / "__init__.py", blocks(OPTIMISER_PAGE, "diff")
    registry.write_text(patched(registry.read_text("utf-8"), diff), "utf-8")

    program = [sys.executable, "-c", "from bpstudio.cli import main; main()"]
    environment = {**os.environ, "PYTHONPATH": str(package.parent)}
    for arguments in commands(OPTIMISER_PAGE):
        output = subprocess.check_output([*program, *arguments], env=environment)
        assert arguments == ["samples"] or b"nesterov" in output.lower()
    answers = bpstudio.load_model("model.json").predict("iris.csv")["predicted_species"]
    species = [line.split(",")[-1] for line in Path("iris.csv").read_text("utf-8").split()[1:]]
    assert (answers == species).mean() > 0.9
