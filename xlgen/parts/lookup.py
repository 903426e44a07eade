"""Formulas that find sample n among the Data sheet's rows, by the running total of their counts."""

from xlgen.parts.book import Book

# The Rows sheet's columns, from the start row that stands in while there are no samples.
BEFORE, X, T, ONES = "path_before", "path_x", "path_t", "path_ones"
PLACE = "path_place"
_MOST_ROWS_SEARCHED = 1500


def is_indexed(book: Book) -> bool:
    """Whether Rows lists every sample's place. A search would be slow in ironcalc, and a table
    with counts may have too many samples to list."""
    return not book.rows.counted and book.plan.room > _MOST_ROWS_SEARCHED


def place(book: Book, n: object) -> str:
    """Where the sample's row stands in those columns: its row of the table, plus 1."""
    return f"INDEX({PLACE},{n}+1)" if is_indexed(book) else f"MATCH({n}-0.5,{BEFORE},1)"


def raw_x(at: object, j: object) -> str:
    return f"INDEX({X},{at},{j})"


def model_x(book: Book, at: object, j: str) -> str:
    """An input as SGD trains on it. `j` is a number, or the letter j or k."""
    x, samples = raw_x(at, j if j.isdigit() else f"[{j}]"), book.samples
    if book.plan.room > _MOST_ROWS_SEARCHED:
        # LibreOffice goes over all that INDEX is given, once for each column of formulas.
        x = f"INDEX([{X}(:,{j})],{at})"
    return f"({x}-[{samples.mean}(1,{j})])/[{samples.spread}(1,{j})]" if book.plan.scale else x


def target(book: Book, at: object, n: object) -> str:
    if book.rows.has_trials:
        return f"IF({n}-INDEX({BEFORE},{at})<=INDEX({ONES},{at}),1,0)"
    return f"INDEX({T},{at})"


def update_row(k: object) -> str:
    """Where update k stands in the SGD table. It is sought only if a row has been inserted."""
    return f"IF(INDEX(sgd_path_k,{k}+1)={k},{k}+1,MATCH({k},sgd_path_k,0))"
