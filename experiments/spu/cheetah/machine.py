"""Two SPU runtimes that compile and run JAX functions on shares."""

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

PARTIES = (0, 1)
FRACTION_BITS = 24
SECRET = libspu.Visibility.VIS_SECRET


class Machine:
    """Both parties' runtimes, kept for the whole tree. Values stay in them, under names."""

    def __init__(self, ot_kind: str) -> None:
        settings = {
            "protocol": "CHEETAH",
            "field": "FM64",
            "fxp_fraction_bits": FRACTION_BITS,
            # Packing a matrix product saves bytes but costs time, and time is what we compare.
            "cheetah_2pc_config": {"ot_kind": ot_kind, "disable_matmul_pack": True},
            "experimental_enable_colocated_optimization": True,  # an input stays with its owner
            "enable_pphlo_profile": True,  # logs the traffic
        }
        config = libspu.RuntimeConfig()
        config.ParseFromJsonString(json.dumps(settings))
        link = libspu.link.Desc()
        link.recv_timeout_ms = 600_000  # one party may be busy with a large product
        for party in PARTIES:
            link.add_party(f"party{party}", f"thread{party}")
        self.seconds_compiling = 0.0
        self._io = spu.Io(len(PARTIES), config)
        self._threads = ThreadPoolExecutor(len(PARTIES))
        self._types: dict[str, Any] = {}
        self._runtimes = list(
            self._threads.map(
                lambda party: spu.Runtime(libspu.link.create_mem(link, party), config), PARTIES
            )
        )

    def put(self, name: str, value: Array, owner: int) -> None:
        shares = self._io.make_shares(value, SECRET, owner)
        for runtime, share in zip(self._runtimes, shares, strict=True):
            runtime.set_var(name, share)
        self._types[name] = jax.ShapeDtypeStruct(value.shape, value.dtype)

    def run(self, output: str, circuit: Callable[..., Secret], *inputs: str) -> None:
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
        self.run("opened", lambda *secrets: reveal(circuit(*secrets)), *inputs)
        return self._io.reconstruct([runtime.get_var("opened") for runtime in self._runtimes])
