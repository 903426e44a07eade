"""The notes and advice that come from comparing a class's files with each other."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace

from xlgen.data.text import tidy
from xlgen.errors import listing
from xlgen.homework import student_numbers
from xlgen.homework.attempts import WORKBOOK_SUFFIXES
from xlgen.homework.problems import EXERCISE, HOMEWORK, QUANTITIES
from xlgen.homework.results import Marked
from xlgen.words import Words

# Fewer different answers than this may match another student's by chance.
_FEWEST_COPIED = len(QUANTITIES)
_MOST_LISTED = 3


def with_notes(files: Sequence[Marked], words: Words) -> list[Marked]:
    notes = [list(each.notes) for each in files]
    # A student may hand in one workbook and one log.
    for i, others in _alike(
        files, lambda each: _author(each) and (_author(each), not each.answers)
    ):
        names = (tidy(other.file.name) for other in others)
        notes[i].append(words("mark.twice", files=listing(names, _MOST_LISTED)))
    for i, others in _alike(files, lambda f: len(set(f.answers)) >= _FEWEST_COPIED and f.answers):
        if copies := [other.student for other in others if _author(other) != _author(files[i])]:
            notes[i].append(words("mark.same_answers", students=listing(copies, _MOST_LISTED)))
    # The exercise shows its own key, so it must not pass unnoticed for the homework.
    if any(each.problems == HOMEWORK.name for each in files):
        for i, each in enumerate(files):
            if each.problems == EXERCISE.name:
                notes[i].append(words("mark.other_problems"))
    return [replace(each, notes=tuple(own)) for each, own in zip(files, notes, strict=True)]


def with_advice(files: Sequence[Marked], words: Words) -> list[Marked]:
    """Among homework, a file that fails as a log was hardly meant as one, so advice on logging
    would not help its student."""
    if not any(each.problems for each in files):
        return list(files)
    return [
        replace(each, explanation=words("mark.hand_in"))
        if each.verdict == "unreadable" and each.file.suffix.lower() not in WORKBOOK_SUFFIXES
        else each
        for each in files
    ]


def _author(marked: Marked) -> str | None:
    """A file that was not marked has none: its student has probably handed in another."""
    is_known = marked.student and marked.verdict != "unreadable"
    return student_numbers.canonical(str(marked.student)) if is_known else None


def _alike(
    files: Sequence[Marked], key: Callable[[Marked], Hashable]
) -> Iterator[tuple[int, list[Marked]]]:
    """The place of each file that shares its key, with the other files that have that key."""
    groups = defaultdict(list)
    for i, each in enumerate(files):
        if value := key(each):
            groups[value].append(i)
    for group in groups.values():
        if len(group) > 1:
            yield from ((i, [files[j] for j in group if j != i]) for i in group)
