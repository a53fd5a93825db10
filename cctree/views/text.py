"""A tree as indented text."""

from typing import Any

from cctree.tree.tree import Tree
from cctree.views.conditions import cluster_rule
from cctree.views.outline import Extent, caption, outline


def render_text(tree: Tree, **options: Any) -> str:
    """The options are those of `Extent`."""
    extent = Extent(**options)
    lines = caption(tree, extent)
    for entry in outline(tree, extent):
        detail = f"  ({entry.detail})" if entry.detail else ""
        lines.append(f"{'|  ' * entry.depth}{entry.condition}{detail}")
    if tree.grouping and extent.depth is None and extent.limit is None:
        sizes = extent.sizes(tree)
        for cluster in range(tree.cluster_count):
            size = sizes.text(cluster) if sizes else ""
            lines.append(f"cluster {cluster}{size and f' ({size})'}: {cluster_rule(tree, cluster)}")
    return "\n".join(lines)
