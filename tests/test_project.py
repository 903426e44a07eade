"""The project's own shape: imports, catalogues, samples and the wheel."""

import ast
import os
import re
import shutil
import subprocess
import sys
import zipfile
from string import Formatter
from xml.etree.ElementTree import canonicalize

import pytest
from books import ROOT, differences, parts, stored

from xlgen.words import words_in

SOURCES = sorted((ROOT / "xlgen").rglob("*.py"))
BASE = {"dataset", "errors", "limits", "rules", "version"}
SHARED = BASE | {"engine", "model", "words", "manifest"}
WORKBOOK = SHARED | {"study", "sheets", "xlsx"}
PLANNING = WORKBOOK | {"data", "recipe", "sources", "planning"}
MAY_IMPORT = {
    **dict.fromkeys(BASE, BASE),
    **dict.fromkeys(("model", "words", "manifest", "recipe", "study"), SHARED),
    "engine": set(),
    "xlsx": BASE,
    "data": SHARED | {"xlsx"},
    "sheets": WORKBOOK,
    "sources": SHARED | {"data", "recipe"},
    "planning": PLANNING,
    "commands": PLANNING | {"terminal"},
    "terminal": set(),
    "cli": {"errors", "recipe", "terminal", "commands"},
    "__init__": BASE | {"commands"},
    "__main__": {"cli"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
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
        if home in ("engine", "study", "sheets"):
            assert "openpyxl" not in {parts[0] for parts in modules}, path


def test_both_catalogues_have_the_same_keys_and_fields():
    def fields(lang):
        return {
            key: {name for _, name, _, _ in Formatter().parse(text) if name}
            for key, text in words_in(lang).texts.items()
        }

    assert fields("ja") == fields("en")


def test_no_text_in_the_catalogue_is_unused():
    code = "".join(path.read_text("utf-8") for path in SOURCES).lower()
    known = set(re.findall(r"\w+", code))
    # Some keys are put together from two parts, such as odds + _heading.
    pieces = {piece for word in known for piece in word.split("_")}
    last_parts = {key.partition(".")[2] for key in words_in("en").texts}
    assert {key for key in last_parts - known if not set(key.split("_")) <= pieces} == set()


def layout(path):
    """Each part without its values, whose last digits vary between machines."""
    values = re.compile(r"(<(\w+:)?v>)[^<]*")
    return {
        name: canonicalize(values.sub(r"\1", xml), rewrite_prefixes=True)
        for name, xml in parts(path).items()
        if not name.startswith("docProps")
    }


@pytest.mark.parametrize(
    ("name", "source", "lang"),
    [
        ("article", "article", "en"),
        ("article-ja", "article", "ja"),
        ("study-hours", "study-hours", "en"),
    ],
)
def test_the_samples_are_current(build, name, source, lang):
    sample, fresh = ROOT / "output" / f"{name}.xlsx", build(source, lang=lang)
    assert differences(stored(sample), stored(fresh)) == []
    kept, made = layout(sample), layout(fresh)
    assert [part for part in kept | made if kept.get(part) != made.get(part)] == []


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
    python("-m", "xlgen", "build", "penguins", "--lang", "ja")
    assert python("-m", "xlgen", "verify", "output/penguins.xlsx").startswith("OK")
