"""Turns sheet descriptions into a file, and reads cells back. Knows nothing of regression."""
