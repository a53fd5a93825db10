"""The feature-cluster algebra and the two rewriting systems of the second paper.

Sheikhalishahi, Mejri, Tawbi and Martinelli, "Privacy-aware Data Sharing in a Tree-based
Categorical Clustering Algorithm". In the paper's order: `features`, `elements`, `terms`,
`relations`, `rewriting`. `cctree.composition.merge` is Table 2 for trees too large to write out.
"""

from cctree.algebra.elements import Elements
from cctree.algebra.features import Features
from cctree.algebra.parsing import parse_term
from cctree.algebra.rewriting import Derivation, check_term, compose_term
from cctree.algebra.terms import Block, Term
from cctree.algebra.trees import term_of, tree_of

__all__ = [
    "Block",
    "Derivation",
    "Elements",
    "Features",
    "Term",
    "check_term",
    "compose_term",
    "parse_term",
    "term_of",
    "tree_of",
]
