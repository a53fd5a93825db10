"""A schema as a JSON file that people can review and edit."""

import json
from pathlib import Path

from cctree.schema import Schema
from protocols.errors import InputError


def dump_schema(schema: Schema) -> str:
    """One attribute a line."""
    entries = ",\n ".join(json.dumps(entry, ensure_ascii=False) for entry in schema.to_json())
    # JSON escapes only some of the characters that cannot be seen or that steer a terminal.
    visible = (c if c.isprintable() or c == "\n" else json.dumps(c)[1:-1] for c in entries)
    return f"[\n {''.join(visible)}\n]\n"


def load_schema(path: Path | str) -> Schema:
    """Read a schema file, or the schema inside a `tree.json`."""
    try:
        content = json.loads(Path(path).read_bytes())
        return Schema.from_json(content.get("schema") if isinstance(content, dict) else content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except RecursionError:
        raise InputError(f"{path} is nested more deeply than any schema.") from None
    except ValueError as error:
        raise InputError(
            f"{path} is not valid JSON ({error}). Correct it, or draft one with `cctree schema`."
        ) from None
