"""Parses the log of a learner's SGD program, and diagnoses it. `verdict.judge` is the way in."""
