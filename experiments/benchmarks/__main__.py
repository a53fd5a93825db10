"""python -m experiments.benchmarks [NAME ...]"""

import argparse
from importlib import import_module

from cctree.cli import guarded

NAMES = ("primitives", "scale", "interfaces", "compose")

parser = argparse.ArgumentParser(
    "python -m experiments.benchmarks", description="Time cctree. Use an otherwise idle machine."
)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(NAMES)} (default: all)")
chosen = parser.parse_args().names or NAMES
if unknown := set(chosen) - set(NAMES):
    parser.error(f"no benchmark is called {', '.join(unknown)}")
for name in chosen:
    print(f"\n## {name}\n", flush=True)
    if status := guarded(parser.prog, import_module(f"{__package__}.{name}").main):
        raise SystemExit(status)
