import gc
import itertools
import os
import re

import office as libreoffice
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


# `pytest -m fast` runs these, unless they need a spreadsheet program.
FAST = re.compile(
    r"tests/(data|engine|homework)/|tests/\w+/test_(article|batch|fit|log_forms|resolve|roc|run)\."
)
# For the workers, which have a core each.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "office" in item.fixturenames:
            # One process serves them all.
            item.add_marker(pytest.mark.xdist_group("office"))
        elif FAST.match(item.nodeid) and not re.search("libreoffice|gnumeric", item.name):
            item.add_marker(pytest.mark.fast)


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


@pytest.fixture
def no_trial(monkeypatch):
    """`verify` recalculates once, and tries no other inputs. That takes a third of the time."""
    monkeypatch.setattr("xlgen.commands.verify.CELLS_TRIED", 0)


@pytest.fixture(scope="session")
def office():
    with libreoffice.running() as running:
        yield running


@pytest.fixture(scope="session")
def every_sheet(tmp_path_factory):
    """A small workbook with every kind of block. Tests must change only copies of it."""
    path = tmp_path_factory.mktemp("shared") / "every-sheet.xlsx"
    return xlgen.build(
        "study-hours", path, sheets=ALL_SHEETS, steps=24, batch_steps=6, room=12
    ).path
