"""`xlgen.verify`: recalculates a workbook in a real engine, and compares it with NumPy by name."""
