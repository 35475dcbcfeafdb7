"""The kinds of base. All other code asks what a base can do, and never which kind it is.

A new kind is a line here, and a file of its name in `profiles/` with its topics and speeds.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class BaseKind:
    takes_velocity: bool
    """It is driven over `cmd_vel`, which others may share. Otherwise it has the Curiosity demo's services."""
    turn_radius_m: float
    """From the steering's geometry, or 0 if it turns in place. It prices a turn, which may skid wider."""
    footprint_m: float
    """To its farthest corner."""

    @property
    def turns_in_place(self) -> bool:
        return self.turn_radius_m == 0

    @property
    def tightest_m(self) -> float:
        """After a skid, a turn catches up on an arc as tight as this."""
        return self.turn_radius_m / 2

    @property
    def reverses(self) -> bool:
        """The demo has no service for that."""
        return self.takes_velocity

    @property
    def has_mast(self) -> bool:
        """The mast comes with the demo's services."""
        return not self.takes_velocity


KINDS = {
    "curiosity": BaseKind(takes_velocity=False, turn_radius_m=3.7, footprint_m=1.9),  # To a rear wheel.
    "diff_drive": BaseKind(takes_velocity=True, turn_radius_m=0.0, footprint_m=0.13),  # A TurtleBot 3 Burger.
}
