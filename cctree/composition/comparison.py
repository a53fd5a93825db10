"""Section 3.5: how unlike two agents' data are, and how near a composed tree is to the central."""

import numpy as np
from sklearn.metrics import adjusted_rand_score

from cctree.algebra.terms import common_schema
from cctree.tree.tree import Tree
from protocols.arrays import Integers
from protocols.errors import InputError


def divergence(p_codes: Integers, q_codes: Integers) -> float:
    """Definition 16: D(P || Q) between two tables' distributions of whole rows.

    Where Q lacks a row of P, the paper sets the logarithm to 1. It names no base. With the natural
    one the sum is still positive unless P = Q; in bits it could be zero or negative.
    """
    if len(p_codes) != len(q_codes) or not p_codes.size or not q_codes.size:
        raise InputError("Divergence needs two tables with rows, encoded by the same schema.")
    rows = np.ascontiguousarray(np.concatenate([p_codes, q_codes], axis=1).T)
    distinct, kinds = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_inverse=True)
    p, q = (
        np.bincount(part, minlength=len(distinct)) / len(part)
        for part in np.split(kinds, [p_codes.shape[1]])
    )
    both = (p > 0) & (q > 0)
    return float(p[both] @ np.log(p[both] / q[both]) + p[q == 0].sum())


def agreement(one: Tree, other: Tree, codes: Integers) -> float:
    """The adjusted Rand index of two trees' clusters on these rows: 1 if alike, 0 by chance."""
    common_schema(one.schema, other.schema)
    return float(adjusted_rand_score(one.assign(codes), other.assign(codes)))
