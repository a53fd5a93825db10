"""`python run_experiments.py -M2` compares the protocols. See docs/experiments.md."""

import sys

from experiments.cli import main

if __name__ == "__main__":
    sys.exit(main())
