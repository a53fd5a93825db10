"""`tree.json`, written and read without recursion in Python, since trees can be deep."""

import json
import sys
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np

from cctree.criterion import Thresholds
from cctree.schema import MAX_ATTRIBUTES, Schema
from cctree.tree.tree import LEAF_MARKS, Tree
from protocols.errors import InputError

FORMAT = 1
_VERDICTS = {mark: verdict for verdict, mark in LEAF_MARKS.items()}


def dump_tree(tree: Tree) -> str:
    """One node a line, indented by depth."""
    names = [_quote(name) for name in tree.schema.names]
    keys = [[f"{_quote(value)}: " for value in attribute.values] for attribute in tree.schema]
    verdicts, clusters = tree.verdicts.tolist(), tree.clusters.tolist()
    sizes = None if tree.sizes is None else tree.sizes.tolist()
    schema = ",\n  ".join(_quote(entry) for entry in tree.schema.to_json())
    parts = [
        f'{{"format": {FORMAT}, "min_size": {tree.thresholds.min_size}, '
        f'"purity": {float(tree.thresholds.purity)},\n "schema": [\n  {schema}],\n "root": '
    ]
    depth = 0
    for node, path in tree.walk():
        if path:
            attribute, value = path[-1]
            closing = "}}" * (depth - len(path)) + "," if value else ""
            depth = len(path)
            parts.append(f"{closing}\n {' ' * depth}{keys[attribute][value]}")
        size = "" if sizes is None else f', "size": {sizes[node]}'
        if (verdict := verdicts[node]) < 0:
            parts.append(f'{{"leaf": "{LEAF_MARKS[verdict]}", "cluster": {clusters[node]}{size}}}')
        else:
            parts.append(f'{{"split": {names[verdict]}{size}, "children": {{')
    return "".join(parts) + "}}" * depth + "}\n"


def tree_file(path: Path) -> Path:
    """A folder of results stands for its tree."""
    return path / "tree.json" if path.is_dir() else path


def load_tree(path: Path) -> Tree:
    path = tree_file(path)
    try:
        return parse_tree(path.read_bytes())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse_tree(text: str | bytes) -> Tree:
    match _parse_deep_json(text):
        case {"format": 1, "min_size": min_size, "purity": purity, "schema": entries, "root": root}:
            return _from_nodes(Schema.from_json(entries), Thresholds(min_size, purity), root)
        case {"format": int(version)} if version > FORMAT:
            raise InputError(f"This tree has format {version}; upgrade cctree to read it.")
    raise InputError("This is not a tree. Give the tree.json that a run wrote.")


def _from_nodes(schema: Schema, thresholds: Thresholds, root: Any) -> Tree:
    index = {name: position for position, name in enumerate(schema.names)}
    verdicts, sizes, clusters = [], [], []
    queue = deque([root])
    while queue:
        match node := queue.popleft():
            case {"leaf": str(mark), "cluster": int(cluster)} if mark in _VERDICTS:
                verdicts.append(_VERDICTS[mark])
                clusters.append(cluster)
            case {"split": str(name), "children": dict(children)} if name in index:
                values = schema[index[name]].values
                if children.keys() != set(values):
                    raise InputError(f"A split on {name!r} needs one child for each of its values.")
                verdicts.append(index[name])
                queue.extend(children[value] for value in values)
            case _:
                raise InputError("A node is neither a leaf nor a split on a listed attribute.")
        sizes.append(node.get("size"))
    sized = all(type(size) is int and 0 <= size < 2**63 for size in sizes)
    tree = Tree(schema, thresholds, np.array(verdicts), np.array(sizes) if sized else None)
    if clusters != tree.clusters[tree.verdicts < 0].tolist():
        raise InputError("The clusters are not numbered depth first; was the file edited?")
    return tree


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
