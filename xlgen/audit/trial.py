"""Recalculates a workbook with other inputs. A large one is tried in a second process, while the
first checks it as it stands; ironcalc would not let a thread do so."""

import gc
import json
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import astuple
from pathlib import Path
from typing import Self

from xlgen.audit.comparison import Audit, Mismatch
from xlgen.audit.edits import trial_edits
from xlgen.audit.engines import IronCalc
from xlgen.audit.expectation import Expectation
from xlgen.errors import XlgenError
from xlgen.saved.cells import NamedCells
from xlgen.saved.package import Package

# Beyond this, a trial would double a wait that is already long.
CELLS_TRIED = 2_000_000
# Once unpacked. A smaller workbook can afford several trials, and a larger one no second copy.
_BYTES_WORTH_A_PROCESS = range(5_000_000, 130_000_000)


def _first_fault(expected: Expectation, live: IronCalc) -> tuple[Mismatch | None, int]:
    package = expected.cells.package
    for edits in trial_edits(expected, apart=package.size < _BYTES_WORTH_A_PROCESS.start):
        for cell, value in edits:
            live.write(cell, value)
        audit = Audit(NamedCells(package, live.recalculate()))
        if audit.wrong:
            return audit.verdict("not_live")
    return None, 0


class Trial:
    def __init__(self, package: Package) -> None:
        self._process = None
        if package.size in _BYTES_WORTH_A_PROCESS and (os.cpu_count() or 1) > 1:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, package.path],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                stderr=subprocess.PIPE,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )

    def begin(self, copy: Path) -> None:
        """`copy` is the package's bare copy."""
        if self._process and self._process.stdin:
            # If the process has ended already, `outcome` reports why.
            with suppress(OSError):
                self._process.stdin.write(os.fsencode(copy) + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()

    def outcome(self, expected: Expectation, live: IronCalc) -> tuple[Mismatch | None, int]:
        """The first bad cell, and the number of bad cells."""
        if not self._process:
            return _first_fault(expected, live)
        printed, errors = self._process.communicate()
        if status := self._process.returncode:
            cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
            raise XlgenError(
                f"the process that tries other inputs stopped with status {status}. {cause}".strip()
            )
        fields, wrong = json.loads(printed.splitlines()[-1])
        return fields and Mismatch(*fields), wrong


def _main(path: Path) -> None:
    gc.disable()
    package = Package(path)
    live = IronCalc(package, Path(os.fsdecode(sys.stdin.buffer.readline()[:-1])))
    mismatch, wrong = _first_fault(Expectation(NamedCells(package, live), followed=None), live)
    print(json.dumps([mismatch and astuple(mismatch), wrong]), flush=True)
    # Freeing the model cell by cell would keep the other process waiting.
    os._exit(0)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
