"""Reads a user's table, and gives each column its role. `loading` is the way in."""
