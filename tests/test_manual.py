"""The manual's links, and its examples, which run as written against the installed wheel."""

import os
import re
import shlex
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from filelock import FileLock

import bpstudio
from bpstudio.resources import resource_path
from tests.installed import ROOT, Installed

README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, *sorted(DOCS.glob("*.md"))]
OPTIMISER_PAGE, EXPORTS_PAGE = DOCS / "adding-an-optimiser.md", DOCS / "exports.md"

FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
NOT_PROGRAMS = {"text", "json", "toml", "csv", "diff", "c"}
# The only commands that are not run. They install, open the window, or run these very tests.
NOT_RUN = re.compile(
    r"(uv tool|pipx|pip) install .*|python packaging/bundle\.py|.* ~/\.local/.*"
    r"|bpstudio|python3 packaging/start\.py( test)?"
)


def blocks(page):
    found = FENCED.findall(page.read_text("utf-8"))
    return [(language, textwrap.dedent(code)) for language, code in found]


def block(page, language):
    return next(code for each, code in blocks(page) if each == language)


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", "").splitlines())
    return [words for words in lines if words and not NOT_RUN.fullmatch(" ".join(words))]


def script_of(examples):
    """One Python program that runs the blocks in order. A line that it cannot run fails."""
    steps = []
    for language, code in examples:
        assert language in {"sh", "python", *NOT_PROGRAMS}, f"Name the language of: {code}"
        if language == "python":
            steps.append(f"exec({code!r}, session)")
        for words in commands(code) if language == "sh" else ():
            assert words[0] in ("bpstudio", "python3"), f"No rule covers: {shlex.join(words)}"
            program = "sys.executable" if words[0] == "python3" else "shutil.which('bpstudio')"
            steps.append(f"subprocess.run([{program}, *{words[1:]!r}], check=True)")
            if "--out" in words:
                steps.append(f"os.stat({words[words.index('--out') + 1]!r})")
    start = "import os, shutil, subprocess, sys; session = {'__name__': '__main__'}"
    return "\n".join([start, *steps]) if steps else ""


def links(page):
    """Each link within the project, as a file and the heading in it, if any."""
    for target in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def has_examples(page):
    return any(kind == "python" or (kind == "sh" and commands(code)) for kind, code in blocks(page))


def case(page):
    quick = page == README or page.name.startswith("walk-")
    return pytest.param(page, id=page.name, marks=() if quick else pytest.mark.slow)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    folder = tmp_path_factory.getbasetemp()
    shared = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    studio = Installed(shared / "installed")
    with FileLock(shared / "installed.lock"):
        if not studio.package.exists():
            studio.install()
    return studio


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in links(page):
            assert file.exists(), (page.name, file)
            assert not anchor or anchor in anchors(file), (page.name, anchor)


def test_the_readme_leads_to_every_page():
    reached = {file for page in (README, DOCS / "index.md") for file, _ in links(page)}
    assert {README, *reached} >= set(PAGES)


def test_no_line_of_an_example_is_passed_over():
    for page in PAGES:
        script_of(blocks(page))
    for example in (("sh", "cat runs.csv"), ("", "bpstudio samples"), ("bash", "bpstudio samples")):
        with pytest.raises(AssertionError):
            script_of([example])


def test_the_examples_get_the_installed_studio_and_not_the_checkout(installed):
    script = (
        "import shutil, bpstudio.resources as resources\n"
        "print(resources.__file__, resources.resource_path(), shutil.which('bpstudio'), sep='\\n')"
    )
    module, resources, command = map(Path, installed.python(script).splitlines())
    assert module.parent == resources.parent == installed.package
    assert command.parent == installed.scripts
    assert not installed.package.is_relative_to(ROOT)
    with pytest.raises(AssertionError, match="no-such\\.csv"):
        installed.python(script_of([("sh", "bpstudio inspect no-such.csv")]))


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    "page", [case(page) for page in PAGES if has_examples(page) and page != OPTIMISER_PAGE]
)
def test_the_examples_of_a_page(page, installed):
    installed.python(script_of(blocks(page)))


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_the_export_in_c():
    model = bpstudio.train(resource_path("samples", "mortar.csv"), epochs=5).model
    model.export("model.c")
    Path("main.c").write_text(block(EXPORTS_PAGE, "c"))
    subprocess.run(["gcc", "-std=c99", "main.c", "-o", "main", "-lm"], check=True)
    row = {"cement": [400], "water": [180], "admixture": [5], "sand": ["river"], "age": [28]}
    expected = model.predict(row)["predicted_strength"][0]
    printed = subprocess.check_output([Path("main").resolve()], text=True)
    assert float(printed) == pytest.approx(expected, abs=1e-4)


def patched(text, diff):
    for hunk in diff.split("@@\n"):
        lines = hunk.splitlines(keepends=True)
        before = "".join(line[1:] for line in lines if not line.startswith("+"))
        assert text.count(before) == 1, before
        text = text.replace(before, "".join(line[1:] for line in lines))
    return text


@pytest.mark.slow
def test_adding_an_optimiser(installed, tmp_path_factory):
    """This page's Python is a new module, so it goes into a copy of the package."""
    package = shutil.copytree(installed.package, tmp_path_factory.mktemp("changed") / "bpstudio")
    folder = package / "core" / "optimizers"
    (folder / "nesterov.py").write_text(block(OPTIMISER_PAGE, "python"), "utf-8")
    registry, diff = folder / "__init__.py", block(OPTIMISER_PAGE, "diff")
    registry.write_text(patched(registry.read_text("utf-8"), diff), "utf-8")

    examples = blocks(OPTIMISER_PAGE)
    examples.remove(("python", block(OPTIMISER_PAGE, "python")))
    output = installed.python(script_of(examples), PYTHONPATH=str(package.parent))
    assert "nesterov" in output.lower()
    answers = bpstudio.load_model("model.json").predict("iris.csv")["predicted_species"]
    species = [line.split(",")[-1] for line in Path("iris.csv").read_text("utf-8").split()[1:]]
    assert (answers == species).mean() > 0.9
