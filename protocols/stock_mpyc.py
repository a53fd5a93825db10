"""MPyC's modules, as a copy of our own.

MPyC keeps its runtime in module globals. A program that uses both cctree and MPyC therefore gets
two copies: its own `import mpyc`, before or after ours, finds everything as MPyC leaves it.
"""

import os
import sys
from types import ModuleType
from unittest import mock

__all__ = ["asyncoro", "gmpy", "runtime", "sectypes"]


def _take_out() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "mpyc"]
    return {name: sys.modules.pop(name) for name in names}


_hosts = _take_out()
try:
    # Importing MPyC parses sys.argv and may start processes, unless it thinks that its docs are
    # being built. Even then it sets up logging.
    with mock.patch.dict(os.environ, READTHEDOCS="True"), mock.patch("logging.basicConfig"):
        from mpyc import asyncoro, gmpy, runtime, sectypes
finally:
    _take_out()
    sys.modules.update(_hosts)
