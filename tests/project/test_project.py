"""The project's own shape: imports, catalogues, samples and the wheel."""

import ast
import math
import os
import re
import shutil
import subprocess
import sys
import zipfile
from functools import cache
from string import Formatter
from xml.etree.ElementTree import canonicalize

import numpy as np
import pytest
from books import ALL_SHEETS, ROOT, differences, parts, stored

import xlgen
from xlgen import sheets
from xlgen.defaults import plan_book
from xlgen.source import load_source
from xlgen.words import words_in

SOURCES = sorted((ROOT / "xlgen").rglob("*.py"))
BASE = {"addresses", "arrays", "dataset", "errors", "limits", "rules", "version"}
SHARED = BASE | {"engine", "plan", "inputs", "results", "words"}
DESCRIBING = SHARED | {"book", "homework", "layout", "xlsx", "workings"}
WORKBOOK = DESCRIBING | {"sheets", "manifest"}
READING = WORKBOOK | {"data", "recipe", "saved", "source", "defaults"}
MAY_IMPORT = {
    **dict.fromkeys(BASE, BASE),
    **dict.fromkeys(("plan", "inputs", "results", "words", "recipe"), SHARED),
    "engine": {"arrays"},
    "xlsx": BASE,
    "layout": BASE | {"xlsx", "results"},
    "manifest": SHARED | {"homework", "xlsx"},
    "data": SHARED | {"recipe"},
    "book": SHARED | {"layout", "xlsx"},
    "workings": DESCRIBING,
    "sheets": WORKBOOK,
    **dict.fromkeys(("saved", "source", "defaults"), READING),
    "logs": SHARED | {"data", "xlsx"},
    "audit": READING,
    "homework": SHARED | {"data", "layout", "logs", "xlsx"},
    "commands": READING | {"audit", "homework", "logs"},
    "terminal": SHARED | {"commands", "homework", "logs"},
    "cli": BASE | {"recipe", "terminal", "commands"},
    "__init__": BASE | {"audit", "commands", "homework", "logs"},
    "__main__": {"cli"},
}


@cache
def nodes(path):
    return list(ast.walk(ast.parse(path.read_text("utf-8"))))


def imported(path):
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_one_way():
    for path in SOURCES:
        home = path.relative_to(ROOT / "xlgen").parts[0].removesuffix(".py")
        modules = list(imported(path))
        own = {parts[1] for parts in modules if parts[0] == "xlgen" and parts[1:]}
        assert own & set(MAY_IMPORT) <= MAY_IMPORT[home] | {home}, path
        if home in ("engine", "layout", "workings", "sheets"):
            assert "openpyxl" not in {parts[0] for parts in modules}, path


def test_both_catalogues_have_the_same_keys_and_fields():
    def fields(lang):
        return {
            key: {name for _, name, _, _ in Formatter().parse(text) if name}
            for key, text in words_in(lang).texts.items()
        }

    assert fields("ja") == fields("en")


def test_no_text_in_the_catalogue_is_unused(monkeypatch):
    """A key counts as used if the code spells it out, or if one of these builds looks it up."""
    words, used = words_in("en"), set()

    class Watched(dict):
        def __getitem__(self, key):
            used.add(key)
            return super().__getitem__(key)

        def get(self, key, default):
            return self[key] if key in self else default  # noqa: SIM401

    monkeypatch.setattr(words, "texts", Watched(words.texts))
    small = {"steps": 9, "batch_steps": 3, "room": 3, "sheets": ALL_SHEETS}
    table = {"id": list("abcd"), "x": [1, 2, 3, 4], "died": [1, 3, 6, 8], "n": [9, 9, 8, 9]}
    for source in ("article", "study-hours", "penguins", "blank"):
        sheets.describe(plan_book(load_source(source, small)))
    xlgen.build(table, target="died", trials="n", keep="id", **small | {"sheets": "exercise"})
    xlgen.build(sheets="homework")
    xlgen.build(output="plain.xlsx", steps=9)
    # Only when a workbook of 0.2.0 is verified does About list Homework.
    used.add("homework.about")
    xlgen.compare(np.array([[0, 0, -0.05], [0, -0.04875, 1.5]]))

    def literals(folder):
        own = (node for path in SOURCES if folder in path.as_posix() for node in nodes(path))
        return {node.value for node in own if isinstance(node, ast.Constant)}

    used |= literals("xlgen")
    # These sections' keys are chosen by what happens, and are spelt without their section.
    for section, folders in SPELT_APART.items():
        used |= {f"{section}.{key}" for folder in folders for key in literals(folder)}
    assert not (unused := set(words.texts) - used), " ".join(sorted(unused))


SPELT_APART = {
    "role": ("xlgen/dataset",),
    "section": ("xlgen/workings",),
    "note": ("xlgen/data", "xlgen/saved", "xlgen/source"),
    **dict.fromkeys(
        ("cause", "brief", "result", "read", "reading", "mark", "mistake"),
        ("commands/compare", "commands/mark", "xlgen/homework", "xlgen/logs", "engine", "terminal"),
    ),
    "verify": ("commands/verify", "xlgen/audit", "terminal"),
    "kind": ("commands/verify", "xlgen/audit", "terminal"),
}


def layout(path):
    """Each part without its values, whose last digits vary between machines."""
    found = {}
    for name, xml in parts(path).items():
        # The rows are xlgen's own text. The rest is spelt by whichever XML library is there.
        values = r"<v>[^<]*" if "worksheets" in name else r"(?<=[<:]v>)[^<]*"
        pieces = re.split(r"(?s)(<row .*</row>)", re.sub(values, "", xml))
        rest = canonicalize("".join(pieces[::2]), rewrite_prefixes=True)
        found[name] = None if name.startswith("docProps") else (rest, pieces[1::2])
    return found


@pytest.mark.parametrize(
    ("name", "source", "lang"),
    [
        ("article", "article", "en"),
        ("article-ja", "article", "ja"),
        ("study-hours", "study-hours", "en"),
        ("blank", "blank", "en"),
        ("blank-ja", "blank", "ja"),
    ],
)
def test_the_samples_are_current(name, source, lang):
    sample, fresh = ROOT / "output" / f"{name}.xlsx", xlgen.build(source, lang=lang).path
    # The blank workbook holds no results.
    assert source == "blank" or differences(stored(sample), stored(fresh)) == []
    kept, made = layout(sample), layout(fresh)
    assert [part for part in kept | made if kept.get(part) != made.get(part)] == []
    # So building it again, on any processor, leaves a clone as it was.
    assert zipfile.ZipFile(sample).comment[14:] == zipfile.ZipFile(fresh).comment[14:]


def test_a_file_that_differs_only_in_rounding_is_left_in_place(monkeypatch):
    first = xlgen.build(steps=9).path.read_bytes()
    monkeypatch.setattr("xlgen.engine.sgd.exp", lambda z: math.exp(z) * (1 + 4e-16))
    assert xlgen.build(steps=9).path.read_bytes() == first
    assert xlgen.build(steps=9, force=True).path.read_bytes() != first
    for tiny in (1e-17, 2e-17):
        assert stored(xlgen.build(steps=9, initial_b=tiny).path)["initial_b"] == tiny


def test_the_wheel_builds_and_verifies_outside_the_checkout(tmp_path):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True)

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    shutil.unpack_archive(wheel, tmp_path / "site", "zip")
    assert "xlgen/py.typed" in zipfile.ZipFile(wheel).namelist()
    assert str(tmp_path) in python("-c", "import xlgen.recipe; print(xlgen.recipe.example('or'))")
    python("-m", "xlgen", "build", "penguins", "--lang", "ja", "--steps", 20, "--room", 5)
    assert python("-m", "xlgen", "verify", "output/penguins.xlsx").startswith("OK")
