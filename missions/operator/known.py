"""What a session's events have told so far. It is the same for the embedded rover and for a supervisor."""

from dataclasses import fields

from curiosity_bt.behaviors.readings import places_of
from curiosity_bt.config.schema import Config
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Start
from curiosity_bt.world.places import Place, Places


class KnownSoFar:
    """One thread may call `note` while others read."""

    def __init__(self, config: Config) -> None:
        self.places = places_of(config)
        self.last_plan: str | None = None
        """The last that began a step other than `finish`, as the operator has edited it."""
        self._plan: str | None = None

    def note(self, event: Event) -> None:
        data = event.data
        if event.kind == "START":
            self.places = _places_at(Start.of(event))
        elif event.kind == "DECIDE" or (event.kind == "OBSERVE" and "plan" in data):
            self._plan = data.get("plan")
        elif event.kind == "OBSERVE" and (mark := data.get("mark")):
            self.places = self.places.with_mark(mark["name"], Place(mark["x_m"], mark["y_m"]))
        elif event.kind == "OBSERVE" and data.get("line") and event.tool_name != "finish":
            self.last_plan = self._plan


def _places_at(start: Start) -> Places:
    """A supervisor may have places that its client's config lacks."""
    declared = {
        name: Place(**{each.name: values[each.name] for each in fields(Place) if each.name in values})
        for name, values in start.section("places").items()
    }
    places = Places(declared, {name: Place(*point) for name, point in start.carryover.marks.items()})
    here = (start.state["x"], start.state["y"]) if start.state and not start.state.get("stale") else None
    return places.with_start(Place(*home)) if (home := start.carryover.home or here) else places
