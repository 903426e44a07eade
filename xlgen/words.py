"""The label catalogues in `locales/`."""

import tomllib
import zlib
from functools import cache
from pathlib import Path

from xlgen.model import Note
from xlgen.rules import NUMBER, Choice, Rule, Text

LANGUAGES = ("en", "ja")


class Words:
    """One language's texts: `words("lesson.title")`, with `{fields}` given as keywords."""

    def __init__(self, lang: str) -> None:
        self.lang = lang
        files = sorted((Path(__file__).parent / "locales" / lang).glob("*.toml"))
        source = "\n".join(file.read_text("utf-8") for file in files)
        self.texts: dict[str, str] = {
            f"{section}.{key}": text
            for section, entries in tomllib.loads(source).items()
            for key, text in entries.items()
        }
        # Lets `verify` tell whether a workbook's messages were written from this wording.
        self.digest = zlib.crc32(source.encode())

    def __call__(self, key: str, /, **fields: object) -> str:
        return self.texts[key].format(**fields)

    def note(self, note: Note) -> str:
        return self(f"note.{note.key}", **note.fields)

    def rule(self, rule: Rule) -> str:
        """What a rule admits, as a noun phrase."""
        if isinstance(rule, Choice):
            if rule.source:
                return self("rule.listed")
            return self("rule.choice", options=" / ".join(rule.options))
        if isinstance(rule, Text):
            return self("exercise.text_rule", longest=rule.longest)
        if rule == NUMBER:
            return self("rule.number")
        low, high = (f"{end:,f}".rstrip("0").rstrip(".") for end in (rule.low, rule.high))
        return self("rule.whole" if rule.whole else "rule.interval", low=low, high=high)


@cache
def words_in(lang: str) -> Words:
    return Words(lang)
