import compileall
import gc
import hashlib
import inspect
import itertools
import os
import pickle
import re
import shutil
from pathlib import Path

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


def pytest_configure(config):
    # With PYTHONDONTWRITEBYTECODE set, every process that a test starts would compile xlgen anew.
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(xlgen.__file__).parent, quiet=2)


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


@pytest.fixture(scope="session")
def shelf(tmp_path_factory, worker_id):
    """A folder of built workbooks, which all the workers of this run share."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "shelf"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def build(tmp_path, shelf, request):
    """Builds into a new file, with few spare rows to keep it quick, and returns its path.

    Many tests want the same workbook, so they get copies of one. A build from a file, and one in
    a test that patches something, is always made afresh.
    """
    numbers = itertools.count()
    patches = "monkeypatch" in inspect.signature(request.function).parameters

    def built(source="article", **options):
        path, options = tmp_path / f"book{next(numbers)}.xlsx", {"room": 8} | options
        if patches or any(map(is_file, (source, *options.values()))):
            return xlgen.build(source, path, **options).path
        kept = shelf / hashlib.sha256(pickle.dumps((source, sorted(options.items())))).hexdigest()
        if kept.exists():
            return shutil.copyfile(kept, path)
        xlgen.build(source, path, **options)
        # Renamed into place, so that the other worker never finds half a file.
        shutil.copyfile(path, tmp_path / kept.name).replace(kept)
        return path

    return built


def is_file(value):
    return isinstance(value, str | Path) and os.path.isfile(value)  # noqa: PTH113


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
    return libreoffice.running()


@pytest.fixture(scope="session")
def every_sheet(tmp_path_factory):
    """A small workbook with every kind of block. Tests must change only copies of it."""
    path = tmp_path_factory.mktemp("shared") / "every-sheet.xlsx"
    return xlgen.build(
        "study-hours", path, sheets=ALL_SHEETS, steps=24, batch_steps=6, room=12
    ).path
