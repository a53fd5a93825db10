"""An SPU runtime for each party. They compile and run JAX functions on shares."""

import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import spu
from numpy.typing import NDArray
from spu import libspu
from spu.experimental import reveal
from spu.utils import frontend

Array = NDArray[Any]
Secret = Any  # a JAX tracer, which SPU evaluates on shares

FRACTION_BITS = 24
SECRET = libspu.Visibility.VIS_SECRET


def connect(routes: list[list[str]], party: int) -> Any:
    """`routes[i][j]` is where party i reaches party j. If they are empty, the link is in memory."""
    link = libspu.link.Desc()
    link.recv_timeout_ms = link.http_timeout_ms = 600_000  # a party may be busy for long
    for peer, address in enumerate(routes[party]):
        link.add_party(f"party{peer}", address or f"thread{peer}")
    create = libspu.link.create_brpc if routes[0][0] else libspu.link.create_mem
    return create(link, party)


class Machine:
    """All parties' runtimes, kept for the whole job. Values stay in them, under names."""

    def __init__(self, routes: list[list[str]], ot_kind: str, pack: bool) -> None:
        """Two parties run Cheetah on that kind of OT, and three run ABY3."""
        parties = range(len(routes))
        settings = {
            "protocol": "CHEETAH" if len(parties) == 2 else "ABY3",
            "field": "FM64",
            "fxp_fraction_bits": FRACTION_BITS,
            # Packing a matrix product saves bytes but costs time.
            "cheetah_2pc_config": {"ot_kind": ot_kind, "disable_matmul_pack": not pack},
            "experimental_enable_colocated_optimization": True,  # an input stays with its owner
            "enable_pphlo_profile": True,  # logs the traffic
        }
        config = libspu.RuntimeConfig()
        config.ParseFromJsonString(json.dumps(settings))
        self.seconds_compiling = 0.0
        self._io = spu.Io(len(parties), config)
        self._threads = ThreadPoolExecutor(len(parties))
        self._types: dict[str, Any] = {}
        self._runtimes = list(
            self._threads.map(lambda party: spu.Runtime(connect(routes, party), config), parties)
        )

    def put(self, name: str, value: Array, owner: int) -> None:
        """A party's private input."""
        shares = self._io.make_shares(value, SECRET, owner)
        for runtime, share in zip(self._runtimes, shares, strict=True):
            runtime.set_var(name, share)
        self._types[name] = jax.ShapeDtypeStruct(value.shape, value.dtype)

    def run(self, output: str, circuit: Callable[..., Secret], *inputs: str) -> None:
        """Keep the circuit's result in shares. Compiling is timed apart."""
        start = time.perf_counter()
        program, result = frontend.compile(
            frontend.Kind.JAX,
            circuit,
            [self._types[name] for name in inputs],
            {},
            list(inputs),
            [SECRET] * len(inputs),
            lambda _: [output],
        )
        self.seconds_compiling += time.perf_counter() - start
        self._types[output] = jax.ShapeDtypeStruct(result.shape, result.dtype)
        list(self._threads.map(lambda runtime: runtime.run(program), self._runtimes))

    def open(self, circuit: Callable[..., Secret], *inputs: str) -> Array:
        """Tell all parties the circuit's result."""
        self.run("opened", lambda *secrets: reveal(circuit(*secrets)), *inputs)
        return self._io.reconstruct([runtime.get_var("opened") for runtime in self._runtimes])
