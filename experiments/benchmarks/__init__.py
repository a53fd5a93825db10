"""Timings of single features; each module runs with `python -m`."""
