import gc
import itertools

import pytest
from books import ALL_SHEETS
from hypothesis import HealthCheck, settings

import xlgen
from xlgen import cli

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_finish():
    # Otherwise the collector walks all of SciPy and scikit-learn again during every build.
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def build(tmp_path):
    """Builds into a new file, with few spare rows to keep it quick, and returns its path."""
    numbers = itertools.count()
    return lambda source="article", **options: (
        xlgen.build(source, tmp_path / f"book{next(numbers)}.xlsx", **{"room": 8} | options).path
    )


@pytest.fixture
def run(capsys):
    """Runs the command line, and returns its status, output and errors."""

    def command(*arguments):
        status = cli.run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command


@pytest.fixture(scope="session")
def every_sheet(tmp_path_factory):
    """A small workbook with every kind of block. Tests must change only copies of it."""
    path = tmp_path_factory.mktemp("shared") / "every-sheet.xlsx"
    return xlgen.build(
        "study-hours", path, sheets=ALL_SHEETS, steps=24, batch_steps=6, room=12
    ).path
