"""A tree as indented text."""

from typing import Any

from cctree.tree.tree import Tree
from cctree.views.outline import Extent, caption, outline


def render_text(tree: Tree, extent: Extent | None = None, **options: Any) -> str:
    """The options are those of `Extent`."""
    extent = extent or Extent(**options)
    lines = caption(tree, extent)
    for entry in outline(tree, extent):
        detail = f"  ({entry.detail})" if entry.detail else ""
        lines.append(f"{'|  ' * entry.depth}{entry.condition}{detail}")
    return "\n".join(lines)
