"""What is measured. Each module has `tasks(bench)`, which lists its measurements."""
