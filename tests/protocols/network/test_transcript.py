"""The shape of every protocol's messages is pinned to the wire version.

After a deliberate change, this raises WIRE_VERSION and pins the new shapes:

    python -m tests.protocols.network.test_transcript
"""

import hashlib
import json
from functools import partial
from pathlib import Path

import numpy as np

from cctree.criterion import Thresholds
from cctree.joint.run import take_part
from cctree.schema import Attribute, Schema
from protocols.network import frames
from protocols.network.launch import launch
from tests.parties import deal

PINNED = Path(__file__).with_name("transcripts.json")
SCHEMA = Schema(
    tuple(Attribute(name, tuple("wxyz"[:n])) for name, n in {"a": 3, "b": 2, "c": 4}.items())
)
PAPERS_TREE, CLUSTERS = Thresholds(min_size=25), Thresholds(min_size=10, n_clusters=2)
VERTICAL = {"owners": [0, 1, 1], "label_receivers": (0, 1)}
RUNS = {
    "horizontal": {"reveal_sizes": True},
    "horizontal, many rows allowed": {"max_rows": 1 << 20},
    "horizontal, three holders": {"cuts": [20, 50]},
    "horizontal, mpyc": {"cuts": [20, 50], "backend": "mpyc"},
    "vertical": VERTICAL,
    "vertical, shuffled": VERTICAL | {"reveal_sizes": True, "match": "intersection"},
    "vertical, three holders": {"owners": [0, 1, 2], "match": "intersection"},
    "clusters": {"thresholds": CLUSTERS, "reveal_profiles": True},
    "clusters, vertical": VERTICAL | {"thresholds": CLUSTERS},
    "paper, horizontal": {"protocol": "paper"},
    "paper, vertical": {"protocol": "paper", "owners": [0, 1, 1]},
    "compose": {"protocol": "compose"},
}


def seeded_codes():
    """From a hash, since NumPy does not promise that a seed gives the same numbers for ever."""
    octets = np.frombuffer(hashlib.shake_128(b"transcript").digest(3 * 90), np.uint8)
    return (octets.reshape(3, -1) % SCHEMA.widths[:, None]).astype(np.uint16)


def sent_by(runs, worker):
    """For each run, to whom this party sent each message, and its length."""
    logs = []
    with worker.connect() as network:
        send = network.send

        def logged(peer, payload):
            logs[-1].append((peer, memoryview(payload).nbytes))
            send(peer, payload)

        network.send = logged
        for plan, holding in runs:
            logs.append([])
            take_part(network, plan, holding)
    return logs


def shapes():
    by_topology = {}
    for name, choices in RUNS.items():
        plan, holdings = deal(SCHEMA, codes=seeded_codes(), **{"thresholds": PAPERS_TREE} | choices)
        by_topology.setdefault((len(holdings), plan.hubs), {})[name] = plan, holdings
    found = {}
    for (parties, hubs), deals in by_topology.items():
        jobs = [
            partial(sent_by, [(plan, holdings[me]) for plan, holdings in deals.values()])
            for me in range(parties)
        ]
        logs = launch(jobs, hubs=hubs, preload=["tests.parties", "cctree.joint.oblivious.protocol"])
        for name, run in zip(deals, zip(*logs, strict=True), strict=True):
            sizes = [size for log in run for _, size in log]
            digest = hashlib.sha256(json.dumps(run).encode()).hexdigest()[:16]
            found[name] = f"{len(sizes)} messages, {sum(sizes)} bytes, {digest}"
    return found


def test_messages_change_only_with_the_wire_version():
    pinned = json.loads(PINNED.read_text())
    assert pinned == {"wire version": frames.WIRE_VERSION} | shapes(), __doc__


def renew():
    pinned, found = json.loads(PINNED.read_text()), shapes()
    changed = any(pinned.get(name, shape) != shape for name, shape in found.items())
    version = max(frames.WIRE_VERSION, pinned["wire version"] + changed)
    source = Path(frames.__file__)
    old, new = (f"WIRE_VERSION = {number}" for number in (frames.WIRE_VERSION, version))
    source.write_text(source.read_text().replace(old, new))
    PINNED.write_text(json.dumps({"wire version": version} | found, indent=2) + "\n")


if __name__ == "__main__":
    renew()
