"""Recalculates a workbook in a real engine, and compares its cells with NumPy by name."""
