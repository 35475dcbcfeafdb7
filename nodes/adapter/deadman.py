"""When the adapter ends a drive of its own accord. It knows nothing of ROS, and its times are wall time."""

from curiosity_bt.config.schema.topics import Ros
from curiosity_bt.nodes.common.moving_actions import actions_in
from curiosity_bt.rover.vocabulary import RoverState

LEASE_LAPSED = "The motion lease lapsed: the supervisor was silent"
LEASE_GIVEN_BACK = "The supervisor ended its drive"
TIME_LIMIT = "A drive with no lease reached its time limit (ros.manual_drive_s)"


class DeadMan:
    """A drive lasts while its lease is renewed. One that never had a lease lasts for a fixed time.

    On a robot that `is_shared`, motion that the adapter did not begin is someone else's, and is left alone.
    """

    def __init__(self, settings: Ros, *, is_shared: bool) -> None:
        self._settings, self._is_shared = settings, is_shared
        self._held = ""
        self._renewed_s = 0.0
        self._began_s: float | None = None
        self._has_lapsed = False
        self.lease = ""
        """The lease of the present drive, or of the last one. Empty for a drive by hand."""

    @property
    def driving(self) -> bool:
        return self._began_s is not None

    def renew(self, lease: str, now_s: float) -> None:
        """Notes the supervisor's word. An empty lease is given back."""
        self._held, self._renewed_s = lease, now_s
        if lease and self.driving:  # A topic may arrive after a call that was sent later.
            self.lease = lease

    def begin(self, now_s: float) -> None:
        self._began_s, self._has_lapsed = now_s, False
        self.lease = self._held if self._is_held(now_s) else ""

    def end(self) -> None:
        self._began_s = None

    def has_lapsed_since(self, then_s: float, now_s: float) -> bool:
        """Whether a lease was held at that time or later, and is not held now."""
        return (
            self._renewed_s >= then_s - self._settings.lease_s
            and bool(self._held)
            and not self._is_held(now_s)
        )

    def verdict(self, state: RoverState, now_s: float) -> str | None:
        """Why the rover must be stopped now, if it must. Do not ask while a stop is under way."""
        if self._began_s is None:
            if state.moving and self._has_lapsed:  # A user's leaf may have left something running.
                return LEASE_LAPSED
            if state.moving and not self._is_shared:  # Someone has called the rover itself.
                self.begin(now_s)
            return None
        if self.lease:
            self._has_lapsed = bool(self._held) and not self._is_held(now_s) and bool(actions_in(self.lease))
            return None if self._is_held(now_s) else LEASE_LAPSED if self._held else LEASE_GIVEN_BACK
        return TIME_LIMIT if now_s - self._began_s >= self._settings.manual_drive_s else None

    def _is_held(self, now_s: float) -> bool:
        return bool(self._held) and now_s - self._renewed_s <= self._settings.lease_s
