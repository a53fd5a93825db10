"""The `cctree` command.

Each module listed in `COMMANDS` has `register(commands)`, which adds its parsers and sets `run` on
them. They import NumPy and the rest inside `run`, so that `--help` answers at once.
"""

import argparse
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from protocols.errors import Error

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]

COMMANDS = [
    "demo",
    "fit",
    "schema",
    "assign",
    "sample",
    "keys",
    "study",
    "party",
    "show",
    "sweep",
    "compose",
    "privacy",
]


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="cctree",
        description="Cluster joint categorical data without showing each other the records.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        import_module(f"{__name__}.{name}").register(commands)
    args = parser.parse_args(argv)
    return guarded(parser.prog, lambda: args.run(args))


def guarded(program: str, action: Callable[[], int | None]) -> int:
    """Turn what a user can act on into one line on stderr, and an exit status."""
    # Unwinding, not dying, is what stops child processes and removes half-written files.
    fatal = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        return action() or 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Error as error:
        message, status = str(error), 1
    except OSError as error:
        message, status = f"{error.filename}: {error.strerror}" if error.filename else str(error), 1
    except MemoryError:
        message, status = "Out of memory. Raise min_size, or use fewer attributes or values.", 1
    except KeyboardInterrupt:
        message, status = "Interrupted.", 130
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)
    print(f"{program}: {message}", file=sys.stderr)
    return status
