"""Section 3.1: how far does a published term lower an adversary's error at t samples?

The paper compares two Bayes errors, rho(t) without the term and rho(t; C) with it, and gives no
way to compute them. Here each is the error of the best of a few adversaries. One *draw* hands them
t of the agent's rows at random and has them guess the sensitive value of others. Trial draws pick
the best adversary without the term and the best with it; fresh draws then measure those two, so
that the picking does not bias the interval. All of this happens on the agent's own machine.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from cctree.algebra.trees import require_papers_tree
from cctree.schema import Schema
from cctree.spelling import name_key
from cctree.tree.tree import Tree
from protocols.arrays import Floats, Integers
from protocols.errors import InputError

if TYPE_CHECKING:
    from cctree.composition.adversaries import Adversary

MAX_SAMPLES = 10_000
MAX_SENSITIVE_VALUES = 256
_POOL = 20_000  # rows of a larger table that take part, chosen at random
_TARGETS = 1_000  # rows guessed in one draw
_TRIAL_DRAWS, _DRAWS = 25, 100
_STUDENT = 1.984  # the 97.5% point of Student's t with _DRAWS - 1 degrees of freedom


class TooFewRows(InputError):
    """The table has no rows left to guess beside the adversary's samples."""


@dataclass(frozen=True)
class PrivacyCheck:
    """One agent's own requirement. It is no part of the plan, and is never sent."""

    sensitive: tuple[str, ...]  # S
    public: tuple[str, ...] = ()  # P; if empty, every attribute that is not sensitive
    samples: int = 20  # t
    limit: float = 0.05  # p

    def __post_init__(self) -> None:
        if not self.sensitive:
            raise InputError("The privacy check needs a column to protect. Give `sensitive`.")
        public = set(map(name_key, self.public))
        if both := [name for name in self.sensitive if name_key(name) in public]:
            raise InputError(f"Column {both[0]!r} is both public and sensitive; choose one.")
        if not 1 <= self.samples <= MAX_SAMPLES:
            raise InputError(
                f"The adversary's samples must be from 1 to {MAX_SAMPLES:,}, not {self.samples}."
            )
        if not 0 <= self.limit <= 1:
            raise InputError(f"The privacy limit must be from 0 to 1, not {self.limit}.")

    def attributes(self, schema: Schema) -> tuple[list[int], list[int]]:
        """The public and the sensitive attributes. Refuses a check that does not fit the schema."""
        index = {name_key(name): attribute for attribute, name in enumerate(schema.names)}
        for name in (*self.public, *self.sensitive):
            if name_key(name) not in index:
                raise InputError(
                    f"The privacy check names {name!r}, which is not an attribute of the tree. "
                    "Check its spelling; for a column that the tree ignores, use `cctree privacy`."
                )
        sensitive = list(dict.fromkeys(index[name_key(name)] for name in self.sensitive))
        public = {index[name_key(name)] for name in self.public}
        if not (public := public or set(range(len(schema))) - set(sensitive)):
            raise InputError("Every attribute is sensitive; the check needs a public one too.")
        for attribute in sensitive:
            if schema.widths[attribute] > MAX_SENSITIVE_VALUES:
                raise InputError(
                    f"Sensitive column {schema.names[attribute]!r} has more than "
                    f"{MAX_SENSITIVE_VALUES:,} values; group them first."
                )
        return sorted(public), sensitive


@dataclass(frozen=True)
class Leak:
    """Shares of rows whose sensitive value is guessed wrongly."""

    column: str
    samples: int
    error_without: float  # rho(t)
    error_with: float  # rho(t; C)
    margin: float  # half the width of the gain's 95% interval

    @property
    def gain(self) -> float:
        """How far the term lowers the error."""
        return self.error_without - self.error_with

    @property
    def interval(self) -> tuple[float, float]:
        """The gain's 95% interval."""
        return self.gain - self.margin, self.gain + self.margin

    def exceeds(self, limit: float) -> bool:
        """Doubt counts against publishing, so the top of the interval is what is compared."""
        return self.interval[1] > limit

    def __str__(self) -> str:
        return (
            f"With {self.samples:,} samples, the error in guessing {self.column!r} is "
            f"{self.error_without:.3f} without the tree and {self.error_with:.3f} with it: a gain "
            f"of {self.gain:.3f} (95% interval {self.interval[0]:.3f} to {self.interval[1]:.3f})."
        )


def estimate_leaks(tree: Tree, codes: Integers, check: PrivacyCheck) -> list[Leak]:
    """One estimate for each sensitive column. The same inputs always give the same figures."""
    # scikit-learn takes a second to load, which an agent without a check should not pay.
    from cctree.composition.adversaries import adversaries

    require_papers_tree(tree)
    public, sensitive = check.attributes(tree.schema)
    if codes.shape[1] <= check.samples:
        raise TooFewRows(
            f"The privacy check needs more rows than the adversary's {check.samples:,} samples. "
            "Lower `samples`."
        )
    random = np.random.default_rng(0)
    pool = codes[:, random.choice(codes.shape[1], min(codes.shape[1], _POOL), replace=False)]
    leaks = []
    for secret in sensitive:
        blind, informed = adversaries(tree, pool, public, secret)
        everyone = blind + informed  # one who has the term may also ignore it
        random = np.random.default_rng(1)
        trial = _errors(everyone, pool[secret], check.samples, _TRIAL_DRAWS, random).mean(axis=1)
        best = [blind[trial[: len(blind)].argmin()], everyone[trial.argmin()]]
        without, with_it = _errors(best, pool[secret], check.samples, _DRAWS, random)
        margin = _STUDENT * np.std(without - with_it, ddof=1) / np.sqrt(_DRAWS)
        figures = map(float, (without.mean(), with_it.mean(), margin))
        leaks.append(Leak(tree.schema.names[secret], check.samples, *figures))
    return leaks


def _errors(
    adversaries: Sequence[Adversary],
    secrets: Integers,
    samples: int,
    draws: int,
    random: np.random.Generator,
) -> Floats:
    """By adversary and draw. All face the same draws, so their differences have less noise."""
    errors = np.empty((len(adversaries), draws))
    for draw in range(draws):
        rows = random.choice(len(secrets), min(len(secrets), samples + _TARGETS), replace=False)
        known, targets = rows[:samples], rows[samples:]
        for index, guess in enumerate(adversaries):
            errors[index, draw] = np.mean(guess(known, secrets[known], targets) != secrets[targets])
    return errors
