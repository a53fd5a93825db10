"""Failures that a user can act on. Each message names the cause and the remedy.

A message names a setting as Python does, in backticks: `id_column`, `match='intersection'`. The
command line shows its flag instead.
"""


class Error(Exception):
    """Shown as one message, without a traceback."""


class InputError(Error, ValueError):
    """A file, a setting or an argument cannot be used."""


class PeerError(Error):
    """Another party failed, fell silent or broke the wire format."""
