import os
from pathlib import Path

import pytest

from bpstudio.gui.libraries import import_libraries
from bpstudio.resources import resource_path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if "WINDIR" in os.environ:  # off screen, Qt does not ask Windows for its fonts
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
import_libraries()  # as the application does

NO_SHARED_DATA = "the collected data files are not here"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail a test that would be skipped.")


def refuse_skip(report, config):
    if report.skipped and config.option.no_skips and NO_SHARED_DATA not in str(report.longrepr):
        report.outcome, report.longrepr = "failed", f"--no-skips forbids: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return refuse_skip((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return refuse_skip((yield), collector.config)


@pytest.fixture(scope="session")
def shared_data():
    """Real files beside the checkout, which a bare clone lacks. Only for tests of those files."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(NO_SHARED_DATA)
    return folder


@pytest.fixture(scope="session")
def csv_of(tmp_path_factory):
    """Gives the path of an example's file, or of a table in tests/tables.py, by its name."""
    from tests.tables import TABLES

    def path_of(name):
        if name not in TABLES:
            return resource_path("examples", f"{name}.csv")
        path = tmp_path_factory.mktemp("table") / f"{name}.csv"
        TABLES[name]().to_csv(path, index=False)
        return path

    return path_of
