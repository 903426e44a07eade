"""The sizes past which xlgen refuses to start. docs/reference/commands.md lists them."""

from xlgen.errors import XlgenError

DATA_ROWS = 200_000
# That the rows of a table of counts stand for.
SAMPLES = 1_000_000_000
MODEL_COLUMNS = 100
# Room for the most weights several times over, with their gradients and inputs.
NUMBERS_IN_LOG_ROW = 1_000
STEPS = 1_000_000
BATCH_STEPS = 10_000
WORKBOOK_CELLS = 25_000_000
TABLE_CELLS = 25_000_000
INPUT_BYTES = 300_000_000
VERIFY_BYTES = 2_000_000_000
# On one sheet, and in all the array formulas. Twice a workbook's, since users add cells too.
VERIFY_CELLS = 2 * WORKBOOK_CELLS
# Small enough that no product of an input and a trained weight can overflow.
MAGNITUDE = 1e50


def require(amount: int, limit: int, what: str, remedy: str) -> None:
    """Refuse an amount past its limit, saying what to reduce."""
    if amount > limit:
        raise XlgenError(f"Too many {what}: {amount:,}, and the limit is {limit:,}. {remedy}")
