"""Checks the log of a learner's SGD program. `verdict.judge` takes a log through these steps:

1. `text` parses it into columns of numbers.
2. `layouts` lists which columns may be the weights, and `timings` lists how many updates may lie
   between the rows. `readings` combines the two with the possible orders of the samples.
3. `diagnosis` looks for a reading under which plain SGD explains every row. If there is none, it
   asks `candidates` for a known cause, and then `observations` for what the log still shows.
4. `verdict` puts the diagnosis into numbers and words.

`run` checks rows against one of the update rules in `programs`, within the printed digits.
"""
