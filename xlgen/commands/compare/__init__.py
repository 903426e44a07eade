"""`xlgen.compare`: checks the log of someone's own SGD program."""
