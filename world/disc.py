"""Ways out within one circle that holds no zone. They have a closed form, so a tick can afford them."""

import cmath

SPARE_M = 0.4
"""A motion ends so early that this much more of it would still leave a way out."""
FINE_M = 0.1
BOXED_IN = "the rover has no way out"
_EDGE_M = 0.1


class Disc:
    """It answers as `Arcs` does, for a base that drives only forwards."""

    def __init__(self, centre: tuple[float, float], limit_m: float, radius_m: float) -> None:
        self._centre, self._radius_m = complex(*centre), radius_m
        self._centres_m = limit_m - radius_m - _EDGE_M  # How far out the centre of a turning circle may lie.

    def has_way_out(self, pose: tuple[float, float, float]) -> bool:
        return self._has_one(self._seen_from(pose))

    def room_m(self, pose: tuple[float, float, float], side: int, most_m: float) -> float:
        """How much of `most_m` it may go, straight or to that side, and still have a way out."""
        centre, pivot = self._seen_from(pose), 1j * side * self._radius_m
        if abs(centre) + most_m + SPARE_M + self._radius_m < self._centres_m or (
            side and abs(centre - pivot) <= self._centres_m
        ):
            return most_m

        def keeps_one(length_m: float) -> bool:
            turn = cmath.exp(-1j * side * length_m / self._radius_m)
            return self._has_one(pivot + (centre - pivot) * turn if side else centre - length_m)

        room_m = 0.0
        while room_m < most_m and keeps_one(room_m + FINE_M + SPARE_M):
            room_m += FINE_M
        return min(room_m, most_m)

    def _seen_from(self, pose: tuple[float, float, float]) -> complex:
        """Where the centre lies: ahead is the real part, and left the imaginary one."""
        return (self._centre - complex(pose[0], pose[1])) * cmath.exp(-1j * pose[2])

    def _has_one(self, centre: complex) -> bool:
        """The best way is straight on while that leads inwards, and then round towards the centre."""
        return abs(complex(min(centre.real, 0), abs(centre.imag) - self._radius_m)) <= self._centres_m
