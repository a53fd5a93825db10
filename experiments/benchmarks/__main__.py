import sys

from experiments.benchmarks import run

run(sys.argv[1:])
