"""Excel workbooks in which logistic regression trains in live formulas."""

from importlib import import_module
from typing import TYPE_CHECKING

from xlgen.errors import XlgenError
from xlgen.version import __version__

if TYPE_CHECKING:
    from xlgen.audit.comparison import Mismatch
    from xlgen.commands.build import BuildResult, FitResult, build
    from xlgen.commands.compare import CompareResult, compare
    from xlgen.commands.mark import mark
    from xlgen.commands.verify import VerifyResult, verify
    from xlgen.homework.results import Marked, MarkResult
    from xlgen.logs.verdict import Working

__all__ = [
    "BuildResult",
    "CompareResult",
    "FitResult",
    "MarkResult",
    "Marked",
    "Mismatch",
    "VerifyResult",
    "Working",
    "XlgenError",
    "__version__",
    "build",
    "compare",
    "mark",
    "verify",
]

# Each command loads only what it uses.
_HOMES = {
    "commands.build": ("build", "BuildResult", "FitResult"),
    "audit.comparison": ("Mismatch",),
    "commands.verify": ("verify", "VerifyResult"),
    "commands.compare": ("compare", "CompareResult"),
    "logs.verdict": ("Working",),
    "commands.mark": ("mark",),
    "homework.results": ("Marked", "MarkResult"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"xlgen.{module}"), name)
    raise AttributeError(f"module 'xlgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
