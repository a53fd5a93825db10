"""A tree in Graphviz's DOT language."""

from typing import Any

from cctree.tree.tree import Tree
from cctree.views.outline import FOLDED, Extent, caption, outline

_LONGEST = 80  # characters of a name or value
# In a label, dot expands backslash codes such as \N, and HTML entities too.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def render_graphviz(tree: Tree, **options: Any) -> str:
    """The options are those of `Extent`."""
    extent = Extent(**options)
    lines = [
        "digraph cctree {",
        "  graph [rankdir=LR, ordering=out, splines=false, nodesep=0.1, ranksep=0.8, "
        f"fontname=Helvetica, fontsize=11, labelloc=t, label={_label(*caption(tree, extent))}];",
        '  node [shape=box, style="rounded,filled", color="#8a94a3", height=0.3, '
        "fontname=Helvetica, fontsize=10];",
        '  edge [arrowhead=none, color="#8a94a3", tailport=e, headport=w];',
    ]
    for index, entry in enumerate(outline(tree, extent, _LONGEST)):
        label = _label(entry.condition, entry.detail)
        dashed = ', style="rounded,filled,dashed"' if entry.kind == FOLDED else ""
        lines.append(f'  {index} [label={label}, fillcolor="{entry.colour}"{dashed}];')
        if entry.parent >= 0:
            lines.append(f"  {entry.parent} -> {index};")
    return "\n".join([*lines, "}"])


def _label(*lines: str) -> str:
    return '"' + "\\n".join(line.translate(_ESCAPES) for line in lines if line) + '"'
