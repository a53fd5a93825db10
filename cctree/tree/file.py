"""`tree.json`, written and read without recursion in Python, since trees can be deep.

The papers' tree has format 1, and a tree of K clusters format 2.
"""

import json
import sys
from collections import deque
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from cctree.criterion import GROUPED, Thresholds
from cctree.records import parse
from cctree.schema import MAX_ATTRIBUTES, Attribute, Schema
from cctree.tree.nodes import LEAF_MARKS, Grouping, Nodes
from protocols.errors import InputError

NEWEST_FORMAT = 2
_ANSWERS = ("yes", "no")  # the children of a split that tests a range
_VERDICTS = {mark: verdict for verdict, mark in LEAF_MARKS.items()}


class _Document(Struct):
    min_size: int
    schema: Any
    root: Any
    purity: float = Thresholds.purity
    clusters: int | None = None
    epsilon: float | None = None
    sizes: list[Annotated[int, Meta(ge=0, le=2**62)]] | None = None
    merges: tuple[tuple[int, int], ...] = ()
    moves: tuple[int, ...] = ()


def dump_tree(tree: Nodes) -> str:
    """One node a line, indented by depth."""
    names = [_quote(name) for name in tree.schema.names]
    keys = [[f"{_quote(key)}: " for key in _keys(a, tree.ranges is not None)] for a in tree.schema]
    verdicts, clusters = tree.verdicts.tolist(), tree.clusters.tolist()
    sizes = None if tree.sizes is None else tree.sizes.tolist()
    schema = ",\n  ".join(_quote(entry) for entry in tree.schema.to_json())
    parts = [f'{_quote(_settings(tree))[:-1]},\n "schema": [\n  {schema}],\n "root": ']
    depth = 0
    for node, path in tree.walk():
        if path:
            attribute, child = path[-1]
            closing = "}}" * (depth - len(path)) + "," if child else ""
            depth = len(path)
            parts.append(f"{closing}\n {' ' * depth}{keys[attribute][child]}")
        more = "" if sizes is None else f', "size": {sizes[node]}'
        if (verdict := verdicts[node]) < 0:
            parts.append(f'{{"leaf": "{LEAF_MARKS[verdict]}", "cluster": {clusters[node]}{more}}}')
            continue
        if tree.ranges is not None:
            more = f', "in": {_quote(tree.schema[verdict].values[slice(*tree.ranges[node])])}'
        parts.append(f'{{"split": {names[verdict]}{more}, "children": {{')
    return "".join(parts) + "}}" * depth + "}\n"


def tree_file(path: Path) -> Path:
    """A folder of results stands for its tree."""
    return path / "tree.json" if path.is_dir() else path


def parse_nodes[Kind: Nodes](text: str | bytes, kind: type[Kind]) -> Kind:
    """The tree in `text`, as an instance of `kind`."""
    match content := _parse_deep_json(text):
        case {"format": 1, "purity": _, "root": _} if "clusters" not in content:
            return _from_document(parse(content, _Document, "the tree"), kind)
        case {"format": 2, "clusters": int(), "root": _}:
            return _from_document(parse(content, _Document, "the tree"), kind)
        case {"format": int(version)} if version > NEWEST_FORMAT:
            raise InputError(f"This tree has format {version}; upgrade cctree to read it.")
    raise InputError("This is not a tree. Give the tree.json that a run wrote.")


def _settings(tree: Nodes) -> dict[str, Any]:
    thresholds, grouping = tree.thresholds, tree.grouping
    if grouping is None:
        return {"format": 1, "min_size": thresholds.min_size, "purity": float(thresholds.purity)}
    settings = {
        "format": 2,
        "clusters": thresholds.n_clusters,
        "min_size": thresholds.min_size,
        "epsilon": thresholds.epsilon and float(thresholds.epsilon),
        "sizes": None if grouping.sizes is None else grouping.sizes.tolist(),
        "merges": grouping.merges,
        "moves": grouping.moves,
    }
    return {key: value for key, value in settings.items() if value is not None}


def _keys(attribute: Attribute, binary: bool) -> tuple[str, ...]:
    return _ANSWERS if binary else attribute.values


def _from_document[Kind: Nodes](document: _Document, kind: type[Kind]) -> Kind:
    schema, binary = Schema.from_json(document.schema), document.clusters is not None
    thresholds = Thresholds(document.min_size, document.purity, document.clusters, document.epsilon)
    index = {name: position for position, name in enumerate(schema.names)}
    verdicts, ranges, sizes, clusters = [], [], [], []
    queue = deque([document.root])
    while queue:
        match node := queue.popleft():
            case {"leaf": str(mark), "cluster": int(cluster)} if mark in _VERDICTS:
                verdicts.append(_VERDICTS[mark])
                clusters.append(cluster)
            case {"split": str(name), "children": dict(children)} if name in index:
                keys = _keys(schema[index[name]], binary)
                if children.keys() != set(keys):
                    each = "yes and one for no" if binary else "each of its values"
                    raise InputError(f"A split on {name!r} needs one child for {each}.")
                verdicts.append(index[name])
                queue.extend(children[key] for key in keys)
            case _:
                raise InputError("A node is neither a leaf nor a split on a listed attribute.")
        sizes.append(node.get("size"))
        if binary:
            ranges.append(_range(schema[verdicts[-1]], node) if verdicts[-1] >= 0 else (0, 0))
    if binary:
        tree = kind(schema, thresholds, np.array(verdicts), ranges=np.array(ranges))
        return _grouped(tree, document, clusters)
    sized = all(type(size) is int and 0 <= size < 2**63 for size in sizes)
    tree = kind(schema, thresholds, np.array(verdicts), np.array(sizes) if sized else None)
    if GROUPED in verdicts or clusters != tree.clusters[tree.verdicts < 0].tolist():
        raise _misnumbered()
    return tree


def _range(attribute: Attribute, node: dict[str, Any]) -> tuple[int, int]:
    match node.get("in"):
        case [first, *_] as values if first in attribute.values:
            low = attribute.values.index(first)
            listed = list(attribute.values[low : low + len(values)])
            if values == listed and len(values) < len(attribute.values):
                return low, low + len(values)
    raise InputError(f'A split on {attribute.name!r} needs some consecutive values under "in".')


def _grouped[Kind: Nodes](tree: Kind, document: _Document, breadth_first: list[int]) -> Kind:
    by_node = dict(zip(np.flatnonzero(tree.verdicts < 0).tolist(), breadth_first, strict=True))
    clusters = tuple(by_node[leaf] for leaf in tree.leaves.tolist())
    numbers = list(dict.fromkeys(clusters))
    if numbers != list(range(len(numbers))) or (tree.verdicts[tree.leaves] != GROUPED).any():
        raise _misnumbered()
    sizes = None if document.sizes is None else np.array(document.sizes)
    if sizes is not None and len(sizes) != len(numbers):
        raise InputError("The sizes are not one for each cluster; was the file edited?")
    return replace(tree, grouping=Grouping(clusters, document.merges, document.moves, sizes))


def _misnumbered() -> InputError:
    return InputError("The clusters are not numbered depth first; was the file edited?")


def _parse_deep_json(text: str | bytes) -> Any:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + 2 * MAX_ATTRIBUTES)  # two objects for each level of the tree
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError("This file is nested more deeply than any tree.") from None
    except ValueError as error:
        raise InputError(
            f"This is not valid JSON ({error}). Give a tree.json, or its folder."
        ) from None
    finally:
        sys.setrecursionlimit(limit)


def _quote(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
