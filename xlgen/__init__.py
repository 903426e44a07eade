"""Excel workbooks in which logistic regression trains in live formulas."""

from importlib import import_module
from typing import TYPE_CHECKING

from xlgen.errors import XlgenError
from xlgen.version import __version__

if TYPE_CHECKING:
    from xlgen.building import BuildResult, FitResult, build
    from xlgen.checking.audit import Mismatch
    from xlgen.checking.verifying import VerifyResult, verify
    from xlgen.logs.comparing import CompareResult, compare

__all__ = [
    "BuildResult",
    "CompareResult",
    "FitResult",
    "Mismatch",
    "VerifyResult",
    "XlgenError",
    "__version__",
    "build",
    "compare",
    "verify",
]

# Each command loads only what it uses.
_HOMES = {
    "building": ("build", "BuildResult", "FitResult"),
    "checking.audit": ("Mismatch",),
    "checking.verifying": ("verify", "VerifyResult"),
    "logs.comparing": ("compare", "CompareResult"),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"xlgen.{module}"), name)
    raise AttributeError(f"module 'xlgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
