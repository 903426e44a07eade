"""The label catalogues in `locales/`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from xlgen.dataset import Note
from xlgen.rules import NUMBER, Choice, Rule, Text

LANGUAGES = ("en", "ja")


class Words:
    """One language's texts: `words("lesson.title")`, with `{fields}` given as keywords."""

    def __init__(self, lang: str, texts: Mapping[str, str]) -> None:
        self.lang, self.texts = lang, texts

    def __call__(self, key: str, /, **fields: object) -> str:
        return self.texts[key].format(**fields)

    def reworded(self, texts: Mapping[str, str]) -> "Words":
        """These words, as a workbook from another release had them."""
        return Words(self.lang, {**self.texts, **texts})

    def note(self, note: Note) -> str:
        return self(f"note.{note.key}", **note.fields)

    def rule(self, rule: Rule) -> str:
        """What a rule admits, as a noun phrase."""
        key, fields = rule_wording(rule)
        return self(key, **fields)


def rule_wording(rule: Rule) -> Note:
    if isinstance(rule, Choice):
        if rule.source:
            return Note("rule.listed", {})
        return Note("rule.choice", {"options": " / ".join(map(str, rule.options))})
    if isinstance(rule, Text):
        return Note("rule.text", {"longest": rule.longest})
    if rule == NUMBER:
        return Note("rule.number", {})
    low, high = (f"{end:,.8f}".rstrip("0").rstrip(".") for end in (rule.low, rule.high))
    return Note("rule.whole" if rule.whole else "rule.interval", {"low": low, "high": high})


@cache
def words_in(lang: str) -> Words:
    files = sorted((Path(__file__).parent / "locales" / lang).glob("*.toml"))
    sections = tomllib.loads("\n".join(file.read_text("utf-8") for file in files))
    return Words(
        lang,
        {
            f"{name}.{key}": text
            for name, entries in sections.items()
            for key, text in entries.items()
        },
    )
