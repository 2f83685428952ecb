"""Each module here is a section of the benchmark.

It has a docstring, whose first line is its help, and `run(lab, selection)`, which yields its tables.
"""
