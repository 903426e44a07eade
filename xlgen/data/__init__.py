"""Reads a user's table, and turns it into model columns and a 0/1 target."""
