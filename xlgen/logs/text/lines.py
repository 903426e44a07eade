"""Reads a log that is printed lines: labelled numbers, lists and arrays, among other chatter.

Lines with the same words around their numbers are of one shape. The shape that holds the weights
gives the rows, and shapes that come once for each of its lines add columns.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from xlgen.data.text import fold
from xlgen.logs.text.columns import LogColumn, ParsedLog
from xlgen.logs.text.labels import WEIGHT_STEMS, Vocabulary

_NUMBER = re.compile(
    r"((?:[-+]|(?<![a-z\d_.θβみ]))(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|(?:nan|inf(?:inity)?)\b))"
)
_WORD = re.compile(r"[^\W\d]\w*")
_REWRITES = (
    # What Python prints around a number.
    ("(", re.compile(r"np\.(?:float|int)\d+|array(?=\()|tensor(?=\()"), ""),
    ("=", re.compile(r", ?(?:dtype|device|grad_fn|requires_grad)=[^,)]*"), ""),
    # An index belongs to its label, and a counter's value does not.
    ("", re.compile(rf"\b({WEIGHT_STEMS})[\[( ](\d+)[\])]?(?= ?[:=])"), r"\1\2"),
    ("", re.compile(r"(epoch|step|iter|iteration|重み(?=\d+\.\d))(?=\d)"), r"\1 "),
    (
        ",",
        re.compile(r"((?:epoch|step|iter|iteration|update|k)[ =:]+\d{1,3}),(?=\d{3}\b(?![.,]\d))"),
        r"\1",
    ),
)
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(\d+),(\d+)(?![\d.]|,[-\d])")
_CONTINUATION = re.compile(r"\s*[-\[\d]|\s*(nan|inf)\b|\s*$")
# The roles whose label goes on to name a list of numbers.
_LISTED = ("weight", "bias", "")
_SAMPLED_TEXT = 20_000
_LONGEST_ARRAY = 300


@dataclass
class _Shape:
    labels: list[str]
    roles: list[str]
    lines: list[int] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)

    @property
    def weights(self) -> list[int]:
        return [j for j, role in enumerate(self.roles) if role in ("weight", "bias", "input")]

    @property
    def weight_labels(self) -> list[str]:
        return [self.labels[j] for j in self.weights]

    @property
    def keys(self) -> list[tuple[str, int]]:
        """Each number's label, and how often that came before."""
        return [(label, self.labels[:j].count(label)) for j, label in enumerate(self.labels)]


def read_lines(label: str, text: str, vocabulary: Vocabulary) -> ParsedLog | None:
    shapes = _shapes(_rewritten(text.lower()), vocabulary)
    width = len(vocabulary.inputs) + 1

    def promise(shape: _Shape) -> float:
        digits = len(shape.rows) * sum(map(len, shape.rows[-1]))
        if "weight" in shape.roles and len(shape.rows) > 1:
            return digits * 1e6
        return digits * (1 if len(shape.labels) >= width else 1e-3)

    if not shapes:
        return None
    main = max(shapes, key=promise)
    kin = [s for s in shapes if s is not main and s.weight_labels == main.weight_labels != []]
    others = [s for s in shapes if s is not main and not any(s is each for each in kin)]
    lines, rows = _merged(main, kin)
    columns = list(map(LogColumn, main.labels, zip(*rows, strict=True)))
    earlier: list[LogColumn] = []
    for shape in others:
        if (len(lines) > 3 or any(shape.roles)) and (found := _beside(lines, shape)):
            (earlier if shape.lines[-1] < lines[-1] else columns).extend(found)
        elif "epoch" in shape.roles and "epoch" not in main.roles and len(shape.lines) > 1:
            earlier.append(_epochs(lines, shape))
    return ParsedLog(label, earlier + columns, lines)


def _rewritten(text: str) -> str:
    sample = text[:_SAMPLED_TEXT]
    for sign, pattern, replacement in _REWRITES:
        if sign in sample and (pattern.search(sample) or pattern.search(text[-_SAMPLED_TEXT:])):
            text = pattern.sub(replacement, text)
    commas = len(_DECIMAL_COMMA.findall(sample))
    if commas > max(len(re.findall(r"\d\.\d", sample)), len(re.findall(r",.*", sample))):
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    return text


def _whole_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, joined to those over which an array runs on."""
    lines, at = text.split("\n"), 0
    while at < len(lines):
        first, line = at, lines[at]
        at += 1
        while (
            line.count("[") > line.count("]")
            and at < min(len(lines), first + _LONGEST_ARRAY)
            and _CONTINUATION.match(lines[at])
        ):
            line += " " + lines[at]
            at += 1
        yield first + 1, line


def _shapes(text: str, vocabulary: Vocabulary) -> list[_Shape]:
    shapes: dict[str, _Shape] = {}
    for number, line in _whole_lines(text):
        parts = _NUMBER.split(line)
        if len(parts) > 1:
            key = "\0".join(parts[::2]).replace(" ", "")
            if (shape := shapes.get(key)) is None:
                labels = _labels(parts[::2], vocabulary)
                shape = shapes[key] = _Shape(labels, list(map(vocabulary.role, labels)))
            shape.lines.append(number)
            shape.rows.append(parts[1::2])
    return list(shapes.values())


def _labels(gaps: list[str], vocabulary: Vocabulary) -> list[str]:
    """A number is named by the words before it. With none, it is the next in a list."""
    labels, label = [], ""
    for gap, following in pairwise(gaps):
        words = [fold(word) for word in _WORD.findall(gap)]
        if words:
            # 回目 and the like follow their number, and run straight into the next label.
            words[-1] = words[-1].removeprefix("回目").removeprefix("の")
            known = [word for word in words[:-3:-1] if vocabulary.role(word)]
            is_value = len(words) < 2 or words[-2] not in ("grad", "gradient", "delta")
            label = known[0] if known and is_value else "_".join(words[-2:])
        elif (
            re.search(r"[\])][^\[(]*$|^[^\])]*[\[(]", gap) or vocabulary.role(label) not in _LISTED
        ):
            label = ""
        labels.append("回" if following.lstrip().startswith("回") else label)
    return labels


def _merged(main: _Shape, kin: list[_Shape]) -> tuple[list[int], list[list[str]]]:
    """Add lines that print the same weights in other words: a start, or a remark on some rows."""
    if not kin:
        return main.lines, main.rows
    records = dict(zip(main.lines, main.rows, strict=True))
    counters = {
        label
        for label, role in zip(main.labels, main.roles, strict=True)
        if role in ("step", "sample")
    }
    for shape in kin:
        is_start = len(shape.lines) == 1 and shape.lines[0] < main.lines[0]
        is_closing = len(shape.lines) == 1 and shape.lines[0] > main.lines[-1]
        if not is_start and (is_closing or not counters <= set(shape.labels)):
            continue
        places = {key: j for j, key in enumerate(shape.keys)}
        wanted = [places.get(key) for key in main.keys]
        rows = [["" if j is None else row[j] for j in wanted] for row in shape.rows]
        fresh = [0] if is_start else _fresh_rows(main, shape.lines, rows)
        records.update((shape.lines[i], rows[i]) for i in fresh)
    lines = sorted(records)
    return lines, [records[line] for line in lines]


def _fresh_rows(main: _Shape, lines: list[int], rows: list[list[str]]) -> list[int]:
    """Lines that print the weights before each update, or after each epoch, repeat a neighbour."""
    own, said = (np.array(each, dtype=object)[:, main.weights] for each in (rows, main.rows))
    following = np.searchsorted(main.lines, lines)
    decimals = [[len(cell.partition(".")[2]) for cell in each[-1]] for each in (own, said)]
    for near in (following - 1, following):
        gap = np.abs(own.astype(float) - said[np.clip(near, 0, len(said) - 1)].astype(float))
        fresh = np.flatnonzero((gap > 0.51 * 10.0 ** -np.min(decimals, axis=0)).any(axis=1))
        if len(fresh) <= 1:
            return list(fresh)
    return list(range(len(rows)))


def _epochs(lines: list[int], shape: _Shape) -> LogColumn:
    """Each row's epoch, from a line that stands above the rows of each epoch or below them."""
    j, is_heading = shape.roles.index("epoch"), shape.lines[-1] < lines[-1]
    nearest = np.searchsorted(shape.lines, lines) - is_heading
    return LogColumn(shape.labels[j], [shape.rows[i][j] if i >= 0 else "" for i in nearest])


def _beside(lines: list[int], shape: _Shape) -> list[LogColumn]:
    """A shape's numbers as further columns, if one of its lines comes with each row."""
    if abs(len(shape.lines) - len(lines)) > 2:
        return []
    own, at = np.array(shape.lines), np.array(lines)
    bounds = np.concatenate([[0], at, [np.inf]])
    following, pairings = np.searchsorted(own, at), []
    for nearest, low, high in ((following - 1, bounds[:-2], at), (following, at, bounds[2:])):
        nearest = np.clip(nearest, 0, len(own) - 1)
        paired = (low < own[nearest]) & (own[nearest] < high)
        distance = np.abs(own[nearest] - at)[paired].sum()
        pairings.append((int(paired.sum()), -int(distance), np.where(paired, nearest, -1).tolist()))
    count, _, chosen = max(pairings)
    if count < max(len(lines) - 2, 1):
        return []
    rows = [*shape.rows, [""] * len(shape.labels)]
    return list(map(LogColumn, shape.labels, zip(*(rows[i] for i in chosen), strict=True)))
