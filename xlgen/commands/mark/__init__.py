"""`xlgen.mark`: marks a whole class's homework workbooks or logs."""
