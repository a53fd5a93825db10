"""The inputs of composition and of the privacy check, when they come as files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from cctree.algebra import Block, Derivation, Term, compose_term, parse_term, term_of, tree_of
from cctree.algebra.terms import refuse_large
from cctree.algebra.trees import NotACCTree
from cctree.composition.forest import Forest
from cctree.composition.privacy import PrivacyCheck
from cctree.schema import Schema
from cctree.spelling import name_key
from cctree.tree.file import tree_file
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.errors import InputError


def load_inputs(
    paths: Sequence[Path], schema: Schema | None = None, *, any_term: bool = False
) -> tuple[list[Tree], list[Derivation]]:
    """A tree for each file, and Table 2's derivation for each term that had to be made into one."""
    contents = [_read(tree_file(path)) for path in paths]
    schema = schema or next((tree.schema for tree in contents if isinstance(tree, Tree)), None)
    if schema is None:
        raise InputError("A term does not list its attributes' values. Give `schema`.")
    trees, derivations = [], []
    for path, content in zip(paths, contents, strict=True):
        with _naming_file(path):
            if isinstance(content, Tree):
                _require_schema(content.schema, schema)
                trees.append(content)
                continue
            term = parse_term(content, schema)
            try:
                trees.append(tree_of(term))
            except NotACCTree as fault:
                if not any_term:
                    raise InputError(
                        f"{fault} Check that it is whole and was made with this schema. "
                        "Or add `any_term=True` to compose it as it is."
                    ) from None
                derivations.append(compose_term(term))
                trees.append(tree_of(derivations[-1].result))
    return trees, derivations


def derive(trees: Sequence[Tree]) -> Derivation:
    """Table 2, rule by rule, on the sum of the trees' terms over data sets S1, S2 and so on."""
    blocks, size = list[Block](), 0
    for number, tree in enumerate(trees, 1):
        term = term_of(tree, f"S{number}")
        refuse_large(size := size + term.size)
        blocks += term.blocks
    return compose_term(Term(trees[0].schema, tuple(blocks)))


def load_for_check(
    tree_path: Path, data: Path, check: PrivacyCheck, separator: str | None = None
) -> tuple[Tree, Integers]:
    """A tree and its rows, with the schema widened by the check's columns that the tree ignores."""
    from cctree.tables import draft_schema, encode, read_table, settle_schema

    tree = Tree.load(tree_path)
    named = {name_key(name): name for name in (*check.public, *check.sensitive)}
    if outside := named.keys() - set(map(name_key, tree.schema.names)):
        extra = read_table(data, columns=outside, separator=separator)
        if missing := sorted(outside - set(map(name_key, extra.names))):
            raise InputError(f"{data} has no column {named[missing[0]]!r}. Check its spelling.")
        added = settle_schema([draft_schema(extra)], keep=extra.names)
        tree = replace(tree, schema=Schema((*tree.schema, *added)))
    return tree, encode(read_table(data, schema=tree.schema, separator=separator), tree.schema)


def _read(path: Path) -> Tree | str:
    """A term has to wait as text until the schema is known."""
    with _naming_file(path):
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise InputError("This is not UTF-8 text. Save it as UTF-8.") from None
        if not text.lstrip().startswith("{"):
            return text
        tree = Tree.parse(text)
        Forest([tree])  # refuses a path that splits twice on one attribute
        return tree


def _require_schema(found: Schema, agreed: Schema) -> None:
    if found != agreed:
        alike = set(agreed) & set(found)
        unlike = [attribute.name for attribute in (*agreed, *found) if attribute not in alike]
        where = f"attribute {unlike[0]!r}" if unlike else "the order of the attributes"
        raise InputError(
            f"This tree is over another schema, which differs in {where}. "
            "Grow all the trees with the same `schema`."
        )


@contextmanager
def _naming_file(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
