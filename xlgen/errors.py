"""The one error that xlgen raises, and helpers for wording it."""

from collections.abc import Iterable


class XlgenError(Exception):
    """Bad input, or a file that cannot be read or written. The message says what to do."""


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items for a message, cutting a long list short."""
    texts = [str(item) for item in items]
    return ", ".join(texts[:most]) + (", …" if len(texts) > most else "")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or nothing."""
    import difflib

    by_case = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), by_case, n=1)
    return f" Did you mean '{by_case[nearest[0]]}'?" if nearest else ""
