"""The command line: parses arguments, calls the library, and sets the exit status."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import xlgen
from xlgen import terminal
from xlgen.errors import XlgenError

FINE, DISAGREES, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def main() -> int:
    """Set the process up for one short run, and make that run."""
    # The matrices here are small: starting BLAS's threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run is short and its big objects hold no cycles, so collecting would only walk them.
    gc.disable()
    atexit.register(gc.freeze)
    if hasattr(signal, "SIGPIPE"):
        # End quietly when a reader such as `head` has seen enough.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            # Unwinding removes a half-written file.
            signal.signal(number, lambda caught, _: sys.exit(128 + caught))
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            # It was closed, so nobody wants what is written to it.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return run(sys.argv[1:])
    finally:
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except OSError:
                # Else Python would try again on its way out, and change the exit status.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def run(arguments: Sequence[str]) -> int:
    try:
        try:
            # From deep in a chain of imports, CPython maps and unmaps a block of its stack
            # thousands of times while these load, which costs a tenth of a default build.
            import numpy  # noqa: F401

            if "verify" not in arguments[:1]:
                import openpyxl  # noqa: F401

            options = vars(make_parser().parse_args(arguments))
            command = options.pop("command")
            return FINE if command(**options) else DISAGREES
        finally:
            sys.stdout.flush()
    except XlgenError as error:
        status, complaint = BAD_INPUT, f"xlgen: {error}"
    except OSError as error:
        what = error.filename or "cannot write the output"
        status, complaint = BAD_INPUT, f"xlgen: {what}: {error.strerror or error}."
    except MemoryError:
        status, complaint = BAD_INPUT, "xlgen: out of memory. Use fewer rows, columns or steps."
    except KeyboardInterrupt:
        status, complaint = INTERRUPTED, "\nxlgen: interrupted."
    with suppress(OSError):
        print(complaint, file=sys.stderr)
    return status


def _build(**options: Any) -> bool:
    from xlgen.terminal.build import built

    print(built(xlgen.build(progress=terminal.progress_bar(), **options)))
    return True


def _verify(json: bool, **options: Any) -> bool:
    from xlgen.terminal.verify import verified

    result = xlgen.verify(progress=terminal.progress_bar(), **options)
    print(terminal.as_json(result) if json else verified(result))
    return result.ok


def _compare(json: bool, **options: Any) -> bool:
    from xlgen.terminal.compare import compared

    result = xlgen.compare(progress=terminal.progress_bar(), **options)
    print(terminal.as_json(result) if json else compared(result))
    return result.ok


def _mark(json: bool, **options: Any) -> bool:
    from xlgen.terminal.mark import marked, progress_count

    result = xlgen.mark(progress=progress_count(), **options)
    print(terminal.as_json(result) if json else marked(result))
    return result.ok


def _examples(name: str | None, output: str | None) -> bool:
    from xlgen import recipe

    if output and not name:
        raise XlgenError("Name the example to write, as in: xlgen examples article -o mine.toml")
    if name and output:
        content = recipe.example(name).read_bytes()
        try:
            with Path(output).open("xb") as file:
                file.write(content)
        except FileExistsError:
            raise XlgenError(f"{output} exists already. Choose another name with -o.") from None
    elif name:
        # As bytes, so that a redirected copy is UTF-8 whatever the terminal's encoding.
        sys.stdout.buffer.write(recipe.example(name).read_bytes())
    else:
        for key, path in recipe.examples().items():
            print(f"{key:<13}{recipe.load(path).title}")
    return True


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="xlgen",
        description=xlgen.__doc__,
        epilog="Exit status: 0 fine, 1 the numbers disagree, 2 bad input.",
    )
    parser.add_argument("--version", action="version", version=f"xlgen {xlgen.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, action: object, summary: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        added.set_defaults(command=action)
        return added

    _add_build_arguments(command("build", _build, "write a workbook"))
    verify = command("verify", _verify, "recalculate a workbook and compare it with NumPy")
    verify.add_argument("book", metavar="BOOK", help="a workbook made by xlgen, edited or not")
    verify.add_argument(
        "--engine",
        choices=("ironcalc", "libreoffice"),
        default="ironcalc",
        help="what recalculates: the built-in ironcalc, or libreoffice (default: ironcalc)",
    )
    verify.add_argument(
        "--lang",
        choices=("en", "ja"),
        default="en",
        help="the report's language, en or ja (default: en)",
    )
    compare = command("compare", _compare, "check the log of your own SGD program")
    compare.add_argument(
        "log", metavar="LOG", help="the weights that your program printed, or - for standard input"
    )
    _add_build_arguments(compare)
    mark = command("mark", _mark, "mark a class's homework workbooks or logs")
    mark.add_argument("files", nargs="+", metavar="FILE", help="a workbook, a log or a folder")
    mark.add_argument(
        "--tolerance", type=float, metavar="X", help="how far an answer may be off (default: 0.005)"
    )
    _add_build_arguments(mark, "--source")
    for reporting in (verify, compare, mark):
        reporting.add_argument("--json", action="store_true", help="print the result as JSON")
    examples = command("examples", _examples, "list the built-in recipes, or copy one")
    examples.add_argument("name", nargs="?", metavar="NAME")
    examples.add_argument("-o", "--output", metavar="FILE", help="write it to a new file")
    return parser


def _add_build_arguments(parser: argparse.ArgumentParser, source: str = "source") -> None:
    add = parser.add_argument
    add(
        source,
        nargs="?",
        default="article",
        metavar="SOURCE",
        help="an example, a recipe, a data file or a workbook of xlgen's (default: article)",
    )
    add("-o", "--output", metavar="FILE", help="the workbook to write (default: output/NAME.xlsx)")
    add("--force", action="store_true", help="replace a file that another program has saved")
    _add_recipe_options(parser)


def _add_recipe_options(parser: argparse.ArgumentParser) -> None:
    from xlgen.recipe import KEYS
    from xlgen.rules import Choice, Interval

    add = parser.add_argument_group("settings, which override a recipe's").add_argument
    for name, (kind, _, metavar, summary, _) in KEYS.items():
        details: dict[str, Any] = {"metavar": metavar}
        if kind is bool:
            details = {"action": argparse.BooleanOptionalAction}
        elif kind is dict:
            details["action"] = "append"
        elif isinstance(kind, Interval):
            details["type"] = int if kind.whole else float
        elif isinstance(kind, Choice):
            details["metavar"] = "|".join(map(str, kind.options))
        if summary:
            add(f"--{name.replace('_', '-')}", help=summary, **details)
