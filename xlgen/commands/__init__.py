"""One folder per command, named as the user knows it."""
