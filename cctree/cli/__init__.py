"""The `cctree` command.

Each module listed in `COMMANDS` has `register(commands)`, which adds its parsers and sets `run` on
them. They import NumPy and the rest inside `run`, so that `--help` answers at once.
"""

import argparse
import ast
import io
import math
import os
import re
import shlex
import signal
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module
from typing import TYPE_CHECKING, Any, TextIO

from protocols.errors import Error

if TYPE_CHECKING:
    type Commands = argparse._SubParsersAction[argparse.ArgumentParser]

COMMANDS = [
    "demo",
    "fit",
    "schema",
    "assign",
    "sample",
    "keys",
    "study",
    "party",
    "verify",
    "show",
    "sweep",
    "compose",
    "privacy",
]
# Any other setting's flag is its name, with hyphens.
FLAGS = {
    "budget_bytes": "--budget",
    "check": "--sensitive",
    "computing": "--compute",
    "folder": "--out",
    "id_column": "--id",
    "n_clusters": "--clusters",
    "name": "--as",
    "samples": "--privacy-samples",
}
_SETTING = re.compile(r"(?<![^\s(])`([a-z_]+)(?:=([^`]+))?`")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    parser = argparse.ArgumentParser(
        prog="cctree",
        description="Cluster joint categorical data without showing each other the records.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        import_module(f"{__name__}.{name}").register(commands)
    args = parser.parse_args(argv)
    return guarded(parser.prog, lambda: args.run(args))


def guarded(
    program: str, action: Callable[[], int | None], settings: Collection[str] | None = None
) -> int:
    """Turn what a user can act on into one line on stderr, and an exit status.

    A program that has flags for only some `settings` lists them, and advises no others.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # it may carry a file, such as labels
        sys.stdout.reconfigure(encoding="utf-8")
    with redirect_stdout(_Tolerant(sys.stdout)), redirect_stderr(_Tolerant(sys.stderr)):
        message, status = _attempt(action)
        if message:
            print(f"{program}: {in_flags(message, settings)}", file=sys.stderr, flush=True)
    return status


def in_flags(message: str, settings: Collection[str] | None = None) -> str:
    """With flags in place of Python's names, and without advice on any but `settings`."""
    if settings is not None:
        cause, *advice = re.split(r"(?<=\.) ", message)
        usable = [s for s in advice if all(name in settings for name, _ in _SETTING.findall(s))]
        message = " ".join([cause, *usable])
    return _SETTING.sub(lambda match: _flag(*match.groups()), message)


def _flag(setting: str, literal: str | None) -> str:
    """As it can be pasted into a shell."""
    flag = FLAGS.get(setting, "--" + setting.replace("_", "-"))
    try:
        value = ast.literal_eval(literal or "True")
    except ValueError, SyntaxError:
        return f"{flag} {literal}"
    if value is True:
        return flag
    if setting == "budget_bytes":  # its flag is in megabytes
        value = math.ceil(value / 1e6)
    if isinstance(value, dict):
        value = [f"{name}={','.join(map(str, edges))}" for name, edges in value.items()]
    items = map(str, value if isinstance(value, list) else [value])
    return " ".join(f"{flag}{'=' if i.startswith('-') else ' '}{shlex.quote(i)}" for i in items)


def _attempt(action: Callable[[], int | None]) -> tuple[str, int]:
    # Unwinding, not dying, is what stops child processes and removes half-written files.
    fatal = [s for s in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(s) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        status = action() or 0
        sys.stdout.flush()
        return "", status
    except Error as error:
        return str(error), 1
    except OSError as error:
        return f"{error.filename}: {error.strerror}" if error.filename else str(error), 1
    except MemoryError:
        return "Out of memory. Raise `min_size`, or use fewer attributes or values.", 1
    except KeyboardInterrupt:
        return "Interrupted.", 130
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


class _Tolerant:
    """A stream whose reader may leave, as `head` does. The work goes on, and its output is lost."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._try(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._try(self._stream.flush)

    def _try(self, operation: Callable[..., object], *arguments: str) -> None:
        try:
            operation(*arguments)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self._stream.fileno())
