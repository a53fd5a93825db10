"""What a party can work out about its partner's data, without leaving the protocol.

`views` records what a party is told. The attacks in `counts` and `cells` get that view, the plan
and the party's own rows, and never the truth. A better attack may recover more.
"""

from dataclasses import dataclass

from protocols.arrays import Bools, Integers


@dataclass(frozen=True)
class Recovery:
    """What an attack makes of the partner's data."""

    guesses: Integers
    certain: Bools  # where the guess is a deduction
