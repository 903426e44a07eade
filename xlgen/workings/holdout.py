"""The hold-out: how many of each row's samples, of each class, are kept out of training."""

from xlgen.arrays import Floats
from xlgen.book import ROWS, Book
from xlgen.dataset import with_next_lines
from xlgen.engine import holdout
from xlgen.engine.holdout import ALMOST_ZERO, PRIME, WHOLE
from xlgen.inputs import HOLDOUT, SEED
from xlgen.layout.page import Calc, Named
from xlgen.workings.names import below_headings
from xlgen.workings.rows import Rows
from xlgen.workings.values import padded
from xlgen.workings.workarounds import are_numbers, remainders, zeros_like

# Data's first column, from its heading down. The banner above that depends on every input, so with
# the whole column a new learning rate would work the hold-out and the fit out again.
LINE_COLUMN = "data_line_column"
_ZEROS = zeros_like("row_number")


def line_numbers(book: Book) -> Floats:
    """Data's first column. The build numbers the spare rows too, and any row with no line in a
    source file, so that a row that is typed or pasted later keeps its side when it is sorted."""
    return book.witness.lines(with_next_lines(padded(book.data.lines, book.plan.room)))


def held_out(book: Book, seed: Calc, zeros: Named, ones: Named) -> tuple[Calc, Calc]:
    """Each row's held-out samples, and how many of those have t = 1, for the caller to place.
    `zeros` and `ones` are each row's samples of a class, and stand for array formulas."""
    section, share = book.section("holdout"), book.checked(HOLDOUT)
    in_parts = f"INT({share}*{WHOLE}+{holdout.ROUNDING})"
    parts = section.calc("holdout_parts", in_parts, holdout.parts(share.values))
    key, classes = _keys(book, seed, parts), (zeros, ones)
    sizes = [each.values.sum() for each in classes]
    size = section.calc("class_size", [f"SUM({each})" for each in classes], sizes, array="rows")
    quota = section.calc(
        "class_quota",
        f"MIN(INT(([{size}]*{parts}+{WHOLE // 2})/{WHOLE}),MAX([{size}]-1,0))",
        [holdout.quota(each, share.values) for each in sizes],
    )
    held, cutoffs = zip(
        *(holdout.held_out(each.values, key.values, share.values) for each in classes), strict=True
    )
    cutoff_formulas, held_formulas = [], []
    for i, each in enumerate(classes, 1):
        whole, remainder = "0", f"{each}*{parts}"
        if book.ask(Rows).counted:
            whole, remainder = f"INT({remainder}/{WHOLE})", remainders(remainder, WHOLE)
        wanted, ratio = f"[{quota}]-SUM({whole})", f"{key}/({remainder}+{ALMOST_ZERO:G})"
        cutoff_formulas.append(f"IF({wanted}>0,SMALL({ratio},{wanted}),0)")
        held_formulas.append(f"{whole}+({ratio}<=[class_cutoff({i})])")
    section.add(Calc("class_cutoff", cutoff_formulas, list(cutoffs), array="rows"))

    if split := book.witness.training_split(book.plan.room):
        count, trained_ones = split
        held = zeros.values - (count - trained_ones), ones.values - trained_ones

    def column(name: str, formula: str, values: Floats) -> Calc:
        return book.calc(name, f"IF({parts}=0,{_ZEROS},{formula})", values, array="whole")

    held_ones = column("row_held_ones", held_formulas[1], held[1])
    return column("row_held", f"{held_formulas[0]}+{held_ones}", held[0] + held[1]), held_ones


def _keys(book: Book, seed: Calc, parts: Calc) -> Calc:
    """They are 0 while nothing is held out."""
    section, position = book.section("holdout_keys", ROWS), book.ask(Rows).position
    line = below_headings(book, LINE_COLUMN, heading_row="1")
    in_use = bool(parts.number)
    number = f"IFERROR(INT({line})/({are_numbers(line)}*(ABS({line})<{PRIME})),-{position})"
    mapped = f"({number}*(MOD([{seed}(3)],{PRIME - 1})+1)+[{seed}(2)])"
    drawn = holdout.draws(book.ask(line_numbers), int(book.typed(SEED)))
    cube = remainders(f"{remainders('row_draw*row_draw', PRIME)}*row_draw", PRIME)
    for name, formula, values in (
        ("row_draw", remainders(mapped, PRIME), drawn),
        ("row_key", f"{cube}*{book.plan.room}+{position}", holdout.keys(drawn)),
    ):
        key = section.add(
            Calc(name, f"IF({parts}=0,{_ZEROS},{formula})", values * in_use, array="whole")
        )
    return key
