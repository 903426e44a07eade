"""Finds the spreadsheet programs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from xlgen.audit.engines import find_libreoffice

# Debian's python3-uno is built for the system's Python.
# For another LibreOffice, put its soffice first on PATH and name its Python here.
UNO_PYTHON = Path(os.environ.get("XLGEN_UNO_PYTHON", "/usr/bin/python3"))


def _has_uno():
    return UNO_PYTHON.exists() and not subprocess.run([UNO_PYTHON, "-c", "import uno"]).returncode


def need(program):
    """Skip without a spreadsheet program, unless XLGEN_REQUIRE_PROGRAMS makes that a failure."""
    found = {"libreoffice": find_libreoffice(), "gnumeric": shutil.which("ssconvert")}
    if not (_has_uno() if program == "uno" else found.get(program, True)):
        stop = pytest.fail if os.environ.get("XLGEN_REQUIRE_PROGRAMS") else pytest.skip
        stop(f"{program} is not installed")
