"""One module per quantity: its formulas, each beside the value that the engine gives for it.

A working is a class or a function that takes the `Book`. A sheet gets it with `book.ask`, which
makes it once. It places its own cells on a hidden sheet, except for those that a reader sees,
which it leaves for the sheet to place. What no sheet asks for is not written.
"""
