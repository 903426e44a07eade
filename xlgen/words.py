"""The label catalogues in `locales/`."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from xlgen.dataset import Note
from xlgen.rules import NUMBER, Choice, Rule, Text

LANGUAGES = ("en", "ja")
_SECTION = re.compile(r"\[(\w+)\]\n")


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


class _Catalogue(Mapping[str, str]):
    """Parses a file when one of its sections is first wanted. Most runs need few of them."""

    def __init__(self, folder: Path) -> None:
        sources = (file.read_text("utf-8") for file in sorted(folder.glob("*.toml")))
        self._sources = {name: source for source in sources for name in _SECTION.findall(source)}
        self._parsed = cache(tomllib.loads)

    def _section(self, name: str) -> dict[str, str]:
        return self._parsed(self._sources[name])[name]  # type: ignore[no-any-return]

    def __getitem__(self, key: str) -> str:
        section, _, name = key.partition(".")
        return self._section(section)[name]

    def __iter__(self) -> Iterator[str]:
        return (f"{name}.{key}" for name in self._sources for key in self._section(name))

    def __len__(self) -> int:
        return sum(len(self._section(name)) for name in self._sources)


@cache
def words_in(lang: str) -> Words:
    return Words(lang, _Catalogue(Path(__file__).parent / "locales" / lang))
