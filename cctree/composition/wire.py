"""A CCTree term as it travels: a digest of the schema, then the factorised term, level by level.

Each subterm takes two bytes: 0 if it is atomic, or j + 1 if it is a sum over the values of
attribute j, whose subterms follow in schema order. A structure has exactly one spelling, so the
bytes can hold no count, no leaf mark and no trace of the order of the rows.
"""

import hashlib
import json

import numpy as np

from cctree.composition.forest import Forest
from cctree.criterion import COMPOSED, Thresholds
from cctree.schema import Schema
from cctree.tree.nodes import MAX_NODES
from cctree.tree.tree import Tree
from protocols.errors import InputError

_DIGEST_SIZE = 16
_SUBTERM = np.dtype("<u2")


def pack_term(tree: Tree) -> bytes:
    """The tree's splits as a message."""
    return _digest(tree.schema) + np.maximum(tree.verdicts + 1, 0).astype(_SUBTERM).tobytes()


def unpack_term(message: bytes, schema: Schema, thresholds: Thresholds) -> Tree:
    """Raises InputError unless the message is a CCTree term over `schema`, within the limit."""
    nodes, odd = divmod(len(message) - _DIGEST_SIZE, _SUBTERM.itemsize)
    if nodes < 1 or odd:
        raise InputError("It is cut short.")
    if nodes > MAX_NODES:
        raise InputError(f"It passes the limit of {MAX_NODES:,} nodes.")
    if not message.startswith(_digest(schema)):
        raise InputError("It is over another schema.")
    attributes = np.frombuffer(message, _SUBTERM, offset=_DIGEST_SIZE).astype(np.int64) - 1
    if attributes.max() >= len(schema):
        raise InputError("It splits on an attribute that is not in the schema.")
    tree = Tree(schema, thresholds, np.where(attributes < 0, COMPOSED, attributes))
    every_node_has_a_parent = (tree.first_child[:-1] > np.arange(nodes)).all()
    if tree.first_child[-1] != nodes or not every_node_has_a_parent:
        raise InputError("Its splits do not have one branch for each value.")
    Forest([tree])  # refuses a path that splits twice on one attribute
    return tree


def _digest(schema: Schema) -> bytes:
    return hashlib.sha256(json.dumps(schema.to_json()).encode()).digest()[:_DIGEST_SIZE]
