"""Formulas that take a roundabout way, because some spreadsheet program needs them to."""


def is_below(left: object, right: object) -> str:
    """left < right. ironcalc takes numbers within 2e-16 of each other as equal."""
    return f"SIGN({left}-{right})<0"


def is_above(left: object, right: object) -> str:
    """left > right, for the same reason."""
    return f"SIGN({left}-{right})>0"


def exceeds(value: object, tiny: object) -> str:
    """value > tiny, for a positive bound that ironcalc would take as equal to 0."""
    return f"{value}/{tiny}>1"


def failing_with(*cells: object) -> str:
    """A term that adds nothing, but passes on an error in any of the cells.

    Use it where a formula would otherwise give a number for a bad input: every program takes an
    empty cell as 0, and they differ on what SUMPRODUCT makes of errors.
    """
    return "".join(f"+0*{cell}" for cell in cells)


def after_chain(chain: object) -> str:
    """A term that adds nothing, but has a long chain of cells worked out from its top.

    Asked for a later cell first, LibreOffice recurses too deep. It then begins an array formula
    again, or reports a circular reference.
    """
    return f"+0*COUNT({chain})"


def count_equal(cells: object, value: object) -> str:
    """COUNTIF for a long column. With COUNTIF itself, ironcalc goes through the whole sheet."""
    return f"SUMPRODUCT(({cells}={value})*1)"


def are_numbers(cells: object) -> str:
    """ISNUMBER for an array formula, where ironcalc would test only the first cell. A number is
    less than any text, and an empty cell is not. An error stays an error."""
    return f'({cells}<"")'


def remainders(product: object, divisor: object) -> str:
    """MOD for an array formula, where ironcalc would divide only the first value."""
    return f"({product}-{divisor}*INT({product}/{divisor}))"


def zeros_like(cells: object) -> str:
    """A 0 for each of some cells, whatever they hold. If an array formula gives a single value,
    LibreOffice changes its first cell and leaves the earlier values in the others."""
    return f'IFERROR(0*({cells}=""),0)'
