"""The main clusters in plain words: what a report opens with, and what a run prints."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from cctree.joint.outcome import Outcome
from cctree.tree.tree import Tree
from cctree.views import facts
from cctree.views.conditions import Phrase, plain_rules
from cctree.views.sizes import Sizes, known_sizes, orders, public_sizes
from cctree.views.traits import Profiles, Trait, known_profiles, public_profiles
from cctree.views.wording import counted, percent
from protocols.arrays import Integers

_MOST_MAIN = 10  # local: the page has a colour for each
_MAIN_OF_MANY = 6  # local
_FINDINGS = 3  # local


@dataclass(frozen=True)
class Group:
    """One cluster, as a reader meets it."""

    cluster: int
    fraction: float | None  # of the rows, if that is known
    sizes: list[str]
    common: list[Phrase]  # a row belongs if it meets all of these,
    alternatives: list[list[Phrase]]  # and all of any one of these, if there are any
    described: list[Trait]
    traits: list[Trait] | None  # None if too few of its rows are known

    @property
    def share(self) -> str:
        """Such as "34%"; nothing if it is not known."""
        return "" if self.fraction is None else percent(self.fraction, tenths=True)


@dataclass(frozen=True)
class Overview:
    """It goes by these sizes and profiles alone, never by those that the tree carries."""

    tree: Tree
    known: Sequence[Sizes]  # the first gives the shares
    profiles: Profiles | None

    @classmethod
    def of_run(cls, outcome: Outcome) -> Overview:
        """With all that this user knows."""
        known = known_sizes(outcome)
        return cls(outcome.tree, known, known_profiles(outcome, known))

    @classmethod
    def to_pass_on(cls, tree: Tree) -> Overview:
        """With no count under `min_size`."""
        sizes = public_sizes(tree)
        return cls(tree, [sizes] if sizes else [], public_profiles(tree, sizes))

    @cached_property
    def orders(self) -> dict[str, Integers]:
        """As `sizes.orders`."""
        return orders(self.tree, self.known)

    @property
    def title(self) -> str:
        """Such as "6 clusters in 48,842 rows"."""
        clusters = counted(self.tree.cluster_count, "cluster")
        rows = self.known[0].text() if self.known and not self.known[0].own else ""
        return f"{clusters} in {rows}" if rows else clusters

    @cached_property
    def main(self) -> list[Group]:
        """All the clusters if they are few, or else the first by size."""
        ranked = self._ranked
        return list(map(self._group, ranked[:_MAIN_OF_MANY] if ranked[_MOST_MAIN:] else ranked))

    @cached_property
    def others(self) -> list[Group]:
        """The rest of K clusters. The papers' tree has too many."""
        return list(map(self._group, self._ranked[len(self.main) :])) if self.tree.grouping else []

    @property
    def share_heading(self) -> str:
        """What the groups' shares are shares of."""
        if not self.known:
            return "Cluster"
        return "Share of own rows" if self.known[0].own else "Share of all rows"

    @property
    def baseline(self) -> str:
        """What the charts compare a cluster with."""
        return "average cluster" if self.profiles and self.profiles.sizes is None else "overall"

    @property
    def caption(self) -> str:
        """Which clusters are the main ones, and what is known of their sizes."""
        count, sentences = len(self.main), []
        some = count < self.tree.cluster_count
        if not self.known:
            sentences.append("The clusters' sizes were not revealed.")
            sentences += [f"Here are {count} of them, in no order of size."] * some
        elif self.known[0].own:
            sentences.append(
                f"Joint sizes were not revealed, so shares are of your {self.known[0].text()}."
            )
        if some and (fractions := [g.fraction for g in self.main if g.fraction is not None]):
            held = percent(sum(fractions), tenths=True)
            if self.known[0].own:
                sentences.append(f"These {count} clusters hold {held} of those.")
            else:
                sentences.append(f"The {count} largest clusters hold {held} of the rows.")
        return " ".join(sentences)

    @property
    def noise(self) -> str:
        """What differential privacy did to the figures; nothing for an exact tree."""
        if (epsilon := self.tree.thresholds.epsilon) is None:
            return ""
        labelled = any(not sizes.noisy for sizes in self.known)
        return (
            f"Random noise was added to protect each person (epsilon {epsilon:g}), so any sizes "
            "and shares that the run revealed are estimates."
            f"{' Those of your own rows are exact.' * labelled}"
        )

    @property
    def findings(self) -> list[str]:
        """Where each described attribute is highest and lowest."""
        profiles, sentences = self.profiles, []
        if profiles is None or profiles.known.sum() < 2:
            return []
        for test in profiles.described[:_FINDINGS]:
            ends = profiles.extremes(test)
            highest, lowest = (profiles.trait(cluster, test) for cluster in ends)
            sentences.append(
                f"{highest.condition}: {highest.share} in cluster {ends[0]}, against "
                f"{lowest.share} in cluster {ends[1]} and {highest.overall} "
                f"{'on average' if profiles.sizes is None else 'overall'}"
                f"{profiles.source and f' (in {profiles.source})'}."
                f"{' Noise alone could explain that.' * int(profiles.within_noise(test, ends))}"
            )
        return sentences

    @property
    def footnote(self) -> str:
        """What the groups leave out, and how to get it."""
        sentences = []
        if self.known and not self.known[0].clusters.exact.all():
            sentences.append(facts.withheld(self.tree))
        if self.profiles and self.profiles.min_size:
            sentences.append(
                "Shares are rounded, more widely in small clusters, to hide small counts."
            )
        if self.profiles and self.profiles.source:
            sentences.append(
                f"The charts are from {self.profiles.source} only, since no profiles were revealed."
            )
        if not self.profiles:
            sentences.append("There are no charts, since no profiles of the clusters are at hand.")
        if not self.tree.grouping and self.tree.cluster_count > _MOST_MAIN:
            sentences.append("For a few large segments instead, ask for a number of clusters.")
        return " ".join(sentences)

    @cached_property
    def _ranked(self) -> list[int]:
        """Without the clusters known to be empty, unless all are."""
        ranked = next(iter(self.orders.values()))
        if self.known and not self.known[0].own:
            counts = self.known[0].clusters
            filled = (counts.rows > 0) | ~counts.exact
            ranked = ranked[filled[ranked]] if filled.any() else ranked
        return ranked.tolist()

    def _group(self, cluster: int) -> Group:
        fraction, profiles, rules = None, self.profiles, self.tree.rules(cluster)
        if profiles and profiles.known[cluster]:  # only the first few rules are on show
            rules = sorted(rules, key=partial(profiles.reach, cluster), reverse=True)
        common, alternatives = plain_rules(self.tree.schema, rules)
        if self.known and self.known[0].total and self.known[0].clusters.exact[cluster]:
            fraction = self.known[0].clusters.rows[cluster] / self.known[0].total
        few = f"under {counted(self.tree.thresholds.min_size, 'row')}"
        sizes = [sizes.text(cluster) or few for sizes in self.known]
        if profiles is None or not profiles.known[cluster]:
            return Group(cluster, fraction, sizes, common, alternatives, [], None)
        described = [profiles.trait(cluster, test) for test in profiles.described]
        traits = profiles.traits(cluster, rules)
        return Group(cluster, fraction, sizes, common, alternatives, described, traits)
