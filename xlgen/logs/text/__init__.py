"""Parses a log into columns of numbers. Nothing here knows the update rule."""
