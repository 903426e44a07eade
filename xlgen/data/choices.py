"""What the user may say about a table, and how a message suggests saying it."""

import re
import shlex
from collections.abc import Mapping
from typing import Any, Protocol


class Choices(Protocol):
    @property
    def target(self) -> Any:
        """A column's name, None, or in Python the values themselves."""

    @property
    def features(self) -> tuple[str, ...] | None: ...
    @property
    def exclude(self) -> tuple[str, ...]: ...
    @property
    def keep(self) -> tuple[str, ...]: ...
    @property
    def categorical(self) -> tuple[str, ...]: ...
    @property
    def positive(self) -> object | None: ...
    @property
    def tab(self) -> str | None: ...
    @property
    def encoding(self) -> str | None: ...
    @property
    def decimal(self) -> str | None: ...
    @property
    def count(self) -> str | None: ...
    @property
    def trials(self) -> str | None: ...
    @property
    def header(self) -> bool | None: ...
    @property
    def missing(self) -> tuple[str, ...] | None: ...
    @property
    def reference(self) -> Mapping[str, str]:
        """Each column's reference level."""

    @property
    def predict(self) -> Any:
        """A path, a table in memory, or None."""


def option(flag: str, *values: str) -> str:
    """An option that can be pasted into a shell. Let no punctuation follow it in a message."""
    value = ",".join(values)
    # argparse would take -999 for a number, but -999,NA for another option.
    joint = "=" if value.startswith("-") else " "
    if re.fullmatch(r"[\w.,:/+-][\w.,:/+=-]*", value):
        return f"{flag}{joint}{value}"
    # Windows's cmd knows only double quotes, within which other shells expand these.
    quoted = shlex.quote(value) if re.search(r'["$`\\!]', value) else f'"{value}"'
    return f"{flag}{joint}{quoted}"
