"""The first paper's two building blocks, on each party's private numbers.

    python examples/wap_and_comparison.py -M2 --backend paillier 30/4 45/6

Holds:  each party, in a process of its own, a sum and a count.
Learns: all, the sum of the sums over the sum of the counts (WAP), and whether party 0's sum is at
        least party 1's (SNC).
"""

import argparse
import re
from fractions import Fraction
from functools import partial

import numpy as np

from protocols.backends import BACKENDS, Backend
from protocols.backends.interface import ALICE, BOB
from protocols.division import quotients
from protocols.network.launch import launch
from protocols.network.mesh import Network
from protocols.network.worker import Worker

BOUND = 255  # public: no party's number is larger
PLACES = 16  # binary places of an average that is found by division


def wap(backend: Backend, total: int, count: int, network: Network) -> Fraction:
    """The exact fraction from `Ratios`. A backend with only `Circuits` divides shared numbers."""
    if backend.ratios:
        ratios = backend.open_ratios(network)
        return ratios.weighted_averages(np.array([[total]]), np.array([count]))[0, 0]
    circuits, bits = backend.open_circuits(network), (network.size * BOUND).bit_length()
    totals, counts = circuits.total(np.array([total << PLACES])), circuits.total(np.array([count]))
    average = quotients(circuits, totals, counts, (bits + PLACES, bits, bits + PLACES), 64)
    return Fraction(int(circuits.reveal(average, bits + PLACES)[0]), 1 << PLACES)


def compare(backend: Backend, total: int, count: int, network: Network) -> bool:
    """SNC from `Ratios`. A backend with only `Circuits` opens the sign of the difference."""
    ours = np.array([total if network.me in (ALICE, BOB) else 0])
    if backend.ratios:
        return bool(backend.open_ratios(network).at_least(ours, BOUND)[0])
    circuits = backend.open_circuits(network)
    difference = circuits.total(-ours if network.me == BOB else ours)
    return not circuits.reveal(circuits.is_negative(difference, BOUND.bit_length() + 1), 1)[0]


def party(block: str, backend: str, total: int, count: int, worker: Worker) -> str:
    """One party's whole run. It is given its own two numbers and no others."""
    with worker.connect() as network:
        answer = {"WAP": wap, "SNC": compare}[block](BACKENDS[backend], total, count, network)
        cost = network.finish()
    shown = f"{float(answer):.6g}" if block == "WAP" else answer
    return f"{block}: {shown} in {cost.rounds} rounds and {cost.bytes:,} bytes"


def sum_and_count(text: str) -> tuple[int, int]:
    """Such as 30/4."""
    if found := re.fullmatch(r"(\d{1,3})/(\d{1,3})", text):
        total, count = map(int, found.groups())
        if total <= BOUND and 1 <= count <= BOUND:
            return total, count
    raise argparse.ArgumentTypeError(f"give a sum of 0 to {BOUND} over a count of 1 to {BOUND}")


def main() -> None:
    """Run each block by itself, so that each has its own cost."""
    parser = argparse.ArgumentParser(description="WAP and secure comparison on their own.")
    parser.add_argument("-M", type=int, default=2, choices=(2, 3), help="the number of parties")
    parser.add_argument("--backend", choices=BACKENDS, default="mpyc")
    parser.add_argument("numbers", nargs="*", type=sum_and_count, metavar="SUM/COUNT")
    arguments = parser.parse_args()
    backend, parties = BACKENDS[arguments.backend], arguments.M
    numbers = arguments.numbers or [(30, 4), (45, 6), (25, 6)][:parties]
    if len(numbers) != parties:
        parser.error(f"give one SUM/COUNT for each of the {parties} parties")
    if parties > (backend.max_parties or parties):
        parser.error(f"backend {backend.name} takes at most {backend.max_parties} parties")

    print(f"Backend {backend.name}: {backend.trust_model(parties)}")
    for block in ("WAP", "SNC"):
        jobs = [partial(party, block, backend.name, *own) for own in numbers]
        print(launch(jobs, hubs=(ALICE, BOB) if backend.two_party else None)[0])


if __name__ == "__main__":
    main()
