"""What is measured, and how it is shown.

Each module has `tasks(runner)`, which lists its measurements, and `report(rows, output)`, which
draws them. One with several figures or tables names them in `PARTS`.
"""
