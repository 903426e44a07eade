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

from xlgen.commands.verify.audit import Audit, Described, Mismatch
from xlgen.commands.verify.engines import IronCalc
from xlgen.commands.verify.trial import trials
from xlgen.saved.cells import NamedCells
from xlgen.saved.package import Package

# Beyond this, a trial would double a wait that is already long.
CELLS_TRIED = 2_000_000
# Once unpacked. A smaller workbook can afford several trials, and a larger one no second copy.
_BYTES_WORTH_A_PROCESS = range(5_000_000, 130_000_000)


def _tried(described: Described, live: IronCalc) -> tuple[Mismatch | None, int]:
    package = described.cells.package
    for edits in trials(described, apart=package.size < _BYTES_WORTH_A_PROCESS.start):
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
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, package.path],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    bufsize=0,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                )

    def begin(self, copy: Path) -> None:
        """`copy` is the package's bare copy."""
        if self._process and self._process.stdin:
            with suppress(OSError):
                self._process.stdin.write(os.fsencode(copy) + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            with self._process:
                self._process.kill()

    def outcome(self, described: Described, live: IronCalc) -> tuple[Mismatch | None, int]:
        """The first bad cell, and their number. If the other process failed, this one tries."""
        if self._process:
            printed, _ = self._process.communicate()
            if not self._process.returncode:
                fields, wrong = json.loads(printed.splitlines()[-1])
                return fields and Mismatch(*fields), wrong
        return _tried(described, live)


def _main(path: Path) -> None:
    gc.disable()
    package = Package(path)
    live = IronCalc(package, Path(os.fsdecode(sys.stdin.buffer.readline()[:-1])))
    mismatch, wrong = _tried(Described(NamedCells(package, live), follow=False), live)
    print(json.dumps([mismatch and astuple(mismatch), wrong]), flush=True)
    # Freeing the model cell by cell would keep the other process waiting.
    os._exit(0)


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
