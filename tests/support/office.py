"""A running LibreOffice, in which tests make real edits. Its calls are those of `Hands`."""

import atexit
import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

from programs import UNO_PYTHON, need

from xlgen.audit.engines import find_libreoffice


class Office:
    def __init__(self, process):
        self._process = process

    def __getattr__(self, name):
        def call(*arguments):
            print(json.dumps([name, arguments], default=str), file=self._process.stdin, flush=True)
            answer = json.loads(self._process.stdout.readline())
            assert "error" not in answer, answer["error"]
            return answer["value"]

        return call

    def __getitem__(self, place):
        """A single value, or else a flat list."""
        cells = [cell for row in self.read(place) for cell in row]
        return cells if len(cells) > 1 else cells[0]


@cache
def running():
    """One LibreOffice serves all of a worker's tests, since it takes seconds to start."""
    need("libreoffice")
    need("uno")
    # By its bare name where that serves, since the other Python may have a PATH of its own.
    program = "soffice" if shutil.which("soffice") else find_libreoffice()
    command = [UNO_PYTHON, Path(__file__).with_name("office_hands.py"), program]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen(command, cwd=Path(__file__).parent, text=True, **pipes)
    # It ends when its input does.
    atexit.register(process.communicate)
    return Office(process)
