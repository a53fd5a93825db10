"""`python -m experiments.benchmarks.compose` times the composition of large trees."""

import sys

from experiments.benchmarks import run

if __name__ == "__main__":
    run(["compose", *sys.argv[1:]])
