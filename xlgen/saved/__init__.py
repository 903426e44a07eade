"""Reads back a workbook that xlgen wrote, of any format, for `verify` and for building it again."""
