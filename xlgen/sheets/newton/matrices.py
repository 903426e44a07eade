"""The Newton sheet's table, and the matrix work that it does more than once."""

import numpy as np

from xlgen.engine import rank
from xlgen.layout import theme
from xlgen.layout.page import Calc, Fixed, Named
from xlgen.layout.table import Table
from xlgen.parts.book import Book
from xlgen.results import Result
from xlgen.study.rank import Rank
from xlgen.xlsx.description import Area, Style

IDENTITY = "newton_identity"


def outer(matrix: object, vector: object) -> str:
    """A matrix with its rows and its columns multiplied by a vector."""
    return f"{matrix}*{vector}*TRANSPOSE({vector})"


def scaled_inverse(matrix: object, unit: object, added: str) -> str:
    return f"MINVERSE({outer(matrix, unit)}+{IDENTITY}*{added})"


class Workings:
    """Columns are headed by `newton.<key>` in the catalogue: a heading, and after a bar a note."""

    def __init__(self, book: Book, table: Table) -> None:
        self._words, self.table = book.words, table
        self._symbols = ["x0", *book.numbered("x{j}")]

    def group(self, key: str, lead: int | None = None) -> None:
        self.table.group(self._words(f"newton.{key}"), lead)

    def add(
        self,
        key: str,
        content: Named,
        style: Style | str = theme.DECIMALS,
        start: Named | None = None,
    ) -> Area:
        heading, _, note = self._words(f"newton.{key}").partition("|")
        return self.table.add(heading, note, theme.PLAIN, content, style, start)

    def matrix(
        self, key: str, content: Named, style: str = theme.DECIMALS, start: Named | None = None
    ) -> Area:
        note = self._words(f"newton.{key}")
        return self.table.add(self._symbols, note, theme.PREDICTION, content, style, start)

    def rank(self, found: Rank, products: Result, candidates: Result) -> None:
        """A Cholesky factorisation, a row at a time, that passes over each explained column."""
        scaled, factor, left, kept = found.scaled, found.factor, found.pivots, found.kept
        diagonal, above = f"[{products}(k,k)]", f"[{factor}(:k-1,k)]"
        enough = f"[{left}]/{rank.LEAST_PIVOT:G}>1"
        rest = f"([{scaled}(k,:)]-MMULT(TRANSPOSE({above}),[{factor}(:k-1,:)]))"
        row = f"IF({enough},{rest}/SQRT([{left}]),[{scaled}(k,:)]*0)"
        unit = f"[{candidates}]/SQRT(1-SIGN({diagonal})+{diagonal})"
        self.add("unit", Calc.of(found.unit, unit))
        self.matrix("scaled", Calc.array(scaled, outer(products, found.unit)))
        self.add("pivot", Calc.of(left, f"[{scaled}(k,k)]-SUMSQ({above})"), theme.SCIENTIFIC)
        zeros = Fixed("", np.zeros((1, len(self._symbols))))
        self.matrix("factor", Calc.of(factor, row, array_rows=1), start=zeros)
        self.add("kept", Calc.of(kept, f"IF({enough},1,0)"), theme.WHOLE)
        self.matrix(
            "inverse", Calc.array(found.inverse, scaled_inverse(scaled, kept, f"(1-{kept})"))
        )
