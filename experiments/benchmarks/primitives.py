"""The rate of oblivious transfer, and MPyC against the paper's own schemes."""

import statistics
from functools import partial

from cctree.central import central_tree
from cctree.criterion import Thresholds
from cctree.joint.fitting import fit
from cctree.joint.plan import Method
from experiments.benchmarks.tools import as_table, bundled, halves, heading, row
from protocols.errors import Error
from protocols.network.cost import Cost
from protocols.network.launch import launch
from protocols.network.worker import Worker
from protocols.ot.transfers import Transfers

TRANSFERS, BATCH = 50_000_000, 100_000


def transfer(hashed: bool, worker: Worker) -> Cost:
    with worker.connect() as network:
        transfers = Transfers(network)
        for _ in range(TRANSFERS // BATCH):
            if hashed:
                (transfers.send, transfers.receive)[worker.me](BATCH, 1)
            else:
                (transfers.sender, transfers.receiver)[worker.me].take(BATCH)
        return network.finish()


def main() -> None:
    print("Two processes, semi-honest; set-up included.\n")
    heading("Oblivious transfers", "Millions a second", "Bits each")
    for name, hashed in (("correlated", False), ("random", True)):
        cost = launch([partial(transfer, hashed)] * 2)[0]
        rate, bits = TRANSFERS / cost.seconds / 1e6, 8 * cost.bytes / TRANSFERS
        row(name, f"{rate:.0f}", f"{bits:.1f}")

    schema, codes = bundled("votes")
    print()
    heading("Protocol paper on horizontal votes", "Seconds", "MB", "Rounds")
    times = {}
    for backend, repeats in (("mpyc", 5), ("paillier", 1)):
        method = Method(protocol="paper", backend=backend)
        frames = [half.to_pandas() for half in halves(as_table(schema, codes), "horizontal")]
        outcomes = [fit(frames, method, schema=schema) for _ in range(repeats)]
        if outcomes[0].tree != central_tree(schema, Thresholds(), codes):
            raise Error(f"Backend {backend} did not give the central tree.")
        times[backend] = statistics.median(outcome.cost.seconds for outcome in outcomes)
        cost = outcomes[0].cost
        row(backend, f"{times[backend]:.2f}", f"{cost.bytes / 1e6:.1f}", cost.rounds)
    print(f"\nmpyc is {times['paillier'] / times['mpyc']:.0f} times as fast as paillier.")
