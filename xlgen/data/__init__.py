"""Reads a user's table into a Dataset. `loader` and `revision` are the ways in.

`files` turns bytes into a grid, `table` finds the table in it, and `columns` reads each column.
"""
