"""A finished tree, with the shorthands that Python users call."""

from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

from cctree.files import new_file
from cctree.tree.file import dump_tree, parse_nodes, tree_file
from cctree.tree.nodes import Nodes
from cctree.tree.rules import Rule, rules_of
from protocols.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Tree(Nodes):
    """Either kind of tree. `Nodes` describes its arrays."""

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        """From the content of a `tree.json`."""
        return parse_nodes(text, cls)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """From a `tree.json`, or a folder of results."""
        path = tree_file(Path(path))
        try:
            return cls.parse(path.read_bytes())
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the tree in the format of a run's `tree.json`."""
        if Path(path).exists() and not overwrite:
            raise InputError(f"{path} exists. Choose another path, or pass `overwrite=True`.")
        with new_file(Path(path), overwrite=overwrite) as scratch:
            scratch.write_text(dump_tree(self), encoding="utf-8")

    def rules(self, cluster: int) -> list[Rule]:
        """A row is in the cluster exactly if it meets one of these."""
        if not 0 <= cluster < self.cluster_count:
            raise InputError(f"Clusters run from 0 to {self.cluster_count - 1}, so not {cluster}.")
        return rules_of(self, cluster)

    def rule(self, cluster: int) -> str:
        """What the cluster's rows have in common, such as "colour = red and size = big"."""
        return self._view("conditions:cluster_rule", cluster)

    def to_text(self, **extent: Any) -> str:
        """This and the next two take the options of `views.outline.Extent`."""
        return self._view("text:render_text", **extent)

    def to_graphviz(self, **extent: Any) -> str:
        """Source for Graphviz's `dot`."""
        return self._view("graphviz:render_graphviz", **extent)

    def draw(self, **extent: Any) -> "Figure":  # noqa: UP037 (inspect.signature would evaluate it)
        """A matplotlib figure."""
        return self._view("figure:draw_tree", **extent)

    def __str__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self._view("report:render_frame")

    def _view(self, name: str, *arguments: Any, **options: Any) -> Any:
        """Views are found by name, like backends, so a tree loads none until it is shown."""
        return resolve_name(f"cctree.views.{name}")(self, *arguments, **options)
