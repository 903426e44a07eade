"""The workbook's title."""

import numpy as np

from xlgen.book import Book
from xlgen.layout import phrases
from xlgen.layout.page import Calc, Fixed, Phrase
from xlgen.workings.names import Names
from xlgen.workings.rows import Rows
from xlgen.workings.samples import Samples

_CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
_GATES = {"and": (0, 0, 0, 1), "or": (0, 1, 1, 1), "xor": (0, 1, 1, 0)}


def describe(book: Book) -> Phrase:
    """The recipe's own, or one that follows the target's heading.

    A built-in gate's title is a claim about the data, so it follows them instead.
    """
    own, plain = (
        book.plan.caption("title"),
        book.say("lesson.title", target=book.ask(Names).outcome),
    )
    if book.inputs == 2 and own in (book.words.texts[f"gate.{key}"] for key in _GATES):
        gate = _gate(book)
        titles = [plain, *(book.say(f"gate.{key}") for key in _GATES)]
        return phrases.chosen(gate.name, gate.values, titles)
    return phrases.fixed(own) if own else plain


def _gate(book: Book) -> Calc:
    """Which gate's truth table the training samples are, from 1; or 0."""
    rows, samples = book.ask(Rows), book.ask(Samples)
    (count, ones) = samples.training
    corners = Fixed("gate_x", _CORNERS)
    at = "*".join(f"([{rows.x}(:,{j})]=[{corners}(k,{j})])" for j in (1, 2))
    is_at = (rows.x.values == _CORNERS[:, None]).all(axis=2)
    found = Calc("gate_count", f"SUMPRODUCT({at}*{count})", is_at @ count.values)
    shares = np.where(found.values, is_at @ ones.values / np.maximum(found.values, 1), -1)
    share = Calc("gate_share", f"IF([{found}]=0,-1,SUMPRODUCT({at}*{ones})/[{found}])", shares)
    matches, number = [], 0
    for i, targets in enumerate(_GATES.values(), 1):
        tests = ",".join(f"[{share}({row})]={t}" for row, t in enumerate(targets, 1))
        matches.append(f"IF(AND({tests}),{i},0)")
        number += i * (tuple(shares) == targets and found.values.sum() == samples.count.number)
    formula = f"IFERROR(IF(SUM({found})={samples.count},{'+'.join(matches)},0),0)"
    gate = Calc("gate_number", formula, number)
    for content in (corners, found, share, gate):
        book.section("gate").add(content)
    return gate
