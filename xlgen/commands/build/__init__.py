"""`xlgen.build`: from a source and options to a workbook."""
