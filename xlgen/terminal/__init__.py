"""What the commands' reports share."""

import json
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any
from unicodedata import east_asian_width

_BAR_WIDTH = 30
# Work that is over sooner needs no bar.
_SECONDS_UNSEEN = 0.3


def progress_bar() -> Callable[[int, int], None] | None:
    started = time.monotonic()

    def draw(done: int, total: int) -> None:
        if time.monotonic() - started > _SECONDS_UNSEEN:
            filled = "#" * (_BAR_WIDTH * done // total)
            bar = f"[{filled:<{_BAR_WIDTH}}] {done / total:4.0%}"
            line = bar if done < total else " " * len(bar) + "\r"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    return draw if sys.stderr and sys.stderr.isatty() else None


def as_json(result: Any) -> str:
    """With null for NaN and infinity, which JSON lacks."""
    fields = json.loads(json.dumps(asdict(result), default=str), parse_constant=lambda _: None)
    return json.dumps(fields, indent=2)


def shown(value: float | str) -> str:
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def weights_text(values: Iterable[float]) -> str:
    *weights, bias = values
    named = (f"w{j} = {shown(w)}" for j, w in enumerate(weights, 1))
    return ", ".join([*named, f"b = {shown(bias)}"])


def text_width(text: str) -> int:
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in text)
