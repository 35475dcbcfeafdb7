"""What the Trace tells of the map: the places, and the path that the last rehearsal predicted."""

from curiosity_bt.config.schema import Config
from curiosity_bt.tracing.events import Event
from curiosity_bt.tracing.payloads import Observation, RehearsalRecord, Start
from curiosity_bt.world.places import Place, Places


class Chart:
    def __init__(self, config: Config) -> None:
        self.places = Places({name: Place(**vars(each)) for name, each in config.places.items()})
        self.rehearsal: RehearsalRecord | None = None

    def add(self, event: Event) -> None:
        if event.kind in ("START", "DECIDE"):
            self.rehearsal = None
        if event.kind == "START":
            start = Start.of(event)
            marks = {name: Place(*point) for name, point in start.carryover.marks.items()}
            self.places = Places(self.places.declared, marks)
            if home := start.carryover.home or (start.state and (start.state["x"], start.state["y"])):
                self.places = self.places.with_start(Place(*home))
        elif event.kind == "OBSERVE":
            observed = Observation.of(event)
            self.rehearsal = observed.rehearsal or self.rehearsal
            if mark := observed.mark:
                marked = {**self.places.marked, mark.name: Place(mark.x_m, mark.y_m)}
                self.places = Places(self.places.declared, marked)
