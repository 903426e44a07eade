"""The blank workbook's workings.

Any other workbook has its target, categories and levels fixed by the build. Here formulas find
them: `columns` reads each pasted column alone, and `model` chooses the model's columns among them.
The other modules stand in for the few workings that need to know the outcome.
"""

from xlgen.book import Book
from xlgen.workings import alerts, case, classes, table_faults
from xlgen.workings.blank import faults, lines, names, values
from xlgen.workings.lines import Lines
from xlgen.workings.names import Names
from xlgen.workings.values import Values


def with_stand_ins(book: Book) -> Book:
    """Any other workbook is returned as it is."""
    if not book.plan.is_blank:
        return book
    book.stand_ins = {
        Values: values.PastedValues,
        Names: names.PastedNames,
        Lines: lines.PastedLines,
        classes.named_classes: names.named_classes,
        case.typed_case: values.typed_case,
        case.model_columns: values.case_columns,
        table_faults.message: faults.message,
        alerts.notice: faults.notice,
        alerts.doubts: faults.guesses,
        alerts.unused_columns: faults.left_out,
    }
    return book
