"""`python -m programs`: do the job in the current folder, and measure it.

`experiments.spu` writes `job.json` and `codes.npy`, and reads `result.json`.
"""

import json
import os
import re
import time
from pathlib import Path
from typing import Any

import jax
import numpy as np
from spu import libspu

from . import growth, kmeans, matching
from .circuit import Circuit
from .machine import Machine

LOG = Path("spu.log")


def measure(job: dict[str, Any]) -> dict[str, Any]:
    """Seconds with set-up and without compiling, the traffic, and the answer."""
    if "files" in job:
        start = time.perf_counter()
        common = matching.intersect(job["files"], job["column"])
        return {"seconds": time.perf_counter() - start, "answer": common}
    codes, widths, vertical = np.load("codes.npy"), np.array(job["widths"]), job["vertical"]
    holdings = growth.deal(codes, widths, vertical, len(job["routes"]))
    circuit = Circuit(widths, codes.shape[1], job["min_size"], job["purity"])

    start = time.perf_counter()
    machine = Machine(job["routes"], job["ot_kind"], job["pack"])
    if job["clusters"]:
        answer = kmeans.cluster(machine, holdings, job["clusters"]).tolist()
    else:
        answer = growth.grow(machine, circuit, holdings, widths, vertical)
    seconds = time.perf_counter() - start - machine.seconds_compiling

    # Each party logs one such line for each program. Keys and OTs are set up inside programs.
    traffic = re.findall(r"total send bytes (\d+),.* send actions (\d+)", LOG.read_text())
    sent, messages = np.array(traffic, np.int64).sum(axis=0).tolist()
    return {"seconds": seconds, "answer": answer, "bytes": sent, "messages": messages}


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    options = libspu.logging.LogOptions()
    options.enable_console_logger = False
    options.system_log_path = str(LOG)
    libspu.logging.setup_logging(options)
    Path("result.json").write_text(json.dumps(measure(json.loads(Path("job.json").read_text()))))
    os._exit(0)  # SPU's sockets would wait for each other
