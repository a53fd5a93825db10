"""`python -m cheetah JOB.npz RESULT.json`: grow one tree and measure it.

`experiments.spu.grow_on_cheetah` writes the job and reads the result.
"""

import json
import re
import sys
import time
from pathlib import Path

import jax
import numpy as np
from spu import libspu

from .circuit import Circuit
from .growth import grow, halve
from .machine import Machine


def main(job_path: Path, result_path: Path) -> None:
    jax.config.update("jax_enable_x64", True)
    log = result_path.with_suffix(".log")
    log_to(log)
    with np.load(job_path) as job:
        codes, widths, vertical = job["codes"], job["widths"], bool(job["vertical"])
        circuit = Circuit(widths, codes.shape[1], int(job["min_size"]), float(job["purity"]))
        ot_kind = str(job["ot_kind"])
    holdings = halve(codes, widths, vertical)

    start = time.perf_counter()
    machine = Machine(ot_kind)
    verdicts = grow(machine, circuit, holdings, widths, vertical)
    seconds = time.perf_counter() - start - machine.seconds_compiling

    # Each party logs one such line for each program. Keys and OTs are set up inside programs.
    traffic = re.findall(r"total send bytes (\d+),.* send actions (\d+)", log.read_text())
    sent, messages = np.array(traffic, np.int64).sum(axis=0).tolist()
    result = {"seconds": seconds, "bytes": sent, "messages": messages, "verdicts": verdicts}
    result_path.write_text(json.dumps(result))


def log_to(path: Path) -> None:
    options = libspu.logging.LogOptions()
    options.enable_console_logger = False
    options.system_log_path = str(path)
    libspu.logging.setup_logging(options)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
