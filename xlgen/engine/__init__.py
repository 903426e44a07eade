"""The maths in NumPy, stated apart from the formulas so that each checks the other.

A weight vector holds one weight per input and then the bias. Samples count from 1.
"""
