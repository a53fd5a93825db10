"""Ways to run several parties, and tables to run them on."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np
import pandas as pd

from cctree.samples import ignored_columns, sample_path
from protocols.errors import PeerError
from protocols.network.link import Link
from protocols.network.loopback import connected_pair
from protocols.network.mesh import Network
from protocols.network.topology import neighbours


def in_threads(functions, network_type=Network, connect=connected_pair, hubs=None, **options):
    """Run function(network) for each party over real sockets, and return their results."""
    names = [f"party {index}" for index in range(len(functions))]
    links = [{} for _ in functions]
    for me in range(len(functions)):
        for peer in filter(me.__gt__, neighbours(me, len(functions), hubs)):
            links[me][peer], links[peer][me] = map(Link, connect())

    def play(me):
        with network_type(me, names, links[me], hubs=hubs, **options) as network:
            result = functions[me](network)
            network.finish()
            return result

    with ThreadPoolExecutor(len(functions)) as pool:
        futures = [pool.submit(play, me) for me in range(len(functions))]
    errors = [future.exception() for future in futures if future.exception()]
    if errors:
        raise min(errors, key=lambda error: isinstance(error, PeerError))
    return [future.result() for future in futures]


class Recording(Network):
    """Keeps every message that this party received."""

    def __enter__(self):
        self.received = []
        return super().__enter__()

    def receive(self, peer, size=None):
        self.received.append(super().receive(peer, size))
        return self.received[-1]


@cache
def sample(name):
    """A bundled table's schema, and its codes as attributes by rows."""
    from cctree.tables import draft_schema, encode, read_table, settle_schema

    table = read_table(sample_path(name), ignore=ignored_columns(name))
    schema = settle_schema([draft_schema(table)])
    return schema, encode(table, schema)


def tables_of(schema, codes, partition, cuts=None):
    """DataFrames, one a party. Vertical ones get an `id` column and different orders of rows."""
    frame = pd.DataFrame(
        {
            a.name: pd.Categorical.from_codes(row, a.values)
            for a, row in zip(schema, codes, strict=True)
        }
    )
    if partition == "horizontal":
        edges = [0, *(cuts or [len(frame) // 3]), len(frame)]
        return [frame.iloc[start:stop] for start, stop in pairwise(edges)]
    cut, ids = (cuts or [len(schema) // 2])[0], np.arange(len(frame)).astype(str)
    return [frame.iloc[:, :cut].assign(id=ids), frame.iloc[:, cut:].assign(id=ids)[::-1]]
