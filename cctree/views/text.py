"""A tree as indented text."""

from cctree.tree.tree import Tree
from cctree.views.outline import Extent, caption, outline


def render_text(tree: Tree, extent: Extent) -> str:
    lines = caption(tree, extent)
    for entry in outline(tree, extent):
        detail = f"  ({entry.detail})" if entry.detail else ""
        lines.append(f"{'|  ' * entry.depth}{entry.condition}{detail}")
    return "\n".join(lines)
