"""Each node announces its settings, so that none is given in one place and ignored where it acts."""

import contextlib
import hashlib
import itertools
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from rclpy.node import Node
from std_msgs.msg import String

from curiosity_bt.common.own_code import fingerprint, imported
from curiosity_bt.config.loader import HOME
from curiosity_bt.config.schema import Config
from curiosity_bt.nodes.common.inbox import Inbox, latched
from curiosity_bt.safety.own_guards import Guard

CLIENT = "client"
REBUILD = "Run colcon build and restart every node, or check topics.settings."
_SENSES = ("use_sim_time", "robot.", "topics.", "ros.pose_source", "ros.age_from", "ros.wheel_radius_m")
_STOPS = ("ros.lease_s", "ros.manual_drive_s", "ros.escalate_s")
ACTS_IN = {
    "supervisor": ("",),
    "adapter": (*_SENSES, "guards.", "the Python guard", "safety.", *_STOPS),
    "capture": (*_SENSES, "quality.", "light_model.", "safety.", "ros.frame_wait_s"),
    "visualizer": (*_SENSES, "guards.", "quality.", "light_model.", "ros.font"),
    "rover_sim": ("use_sim_time", "robot.profile", "sim.", "light_model.", "quality.scorer"),
}
"""How the keys begin that each node acts on."""
_NOT_THE_SUPERVISORS = ("sim.", "ros.font")
_READ_AGAIN = ("rules.", "prompts.", "the code of")  # For each mission, so an edit needs no restart.
_WHOLE = ("guards.", "belief.", "places.", "skills.", "llm.extra_body")
_PRIVATE = (*_READ_AGAIN, "llm.")  # They may hold a credential.
_MOST_NAMED = 8
_DIGEST = "#"


class Settings(BaseModel):
    """What one process runs on."""

    holder: str
    folder: str = ""
    values: dict[str, str]
    """By dotted key. A long or private value stands as a digest."""
    given: dict[str, str]
    """The keys that the user set, each with the folder of its file."""

    @classmethod
    def of(cls, holder: str, config: Config, folder: Path | None, **more: Any) -> "Settings":
        values = {**dict(_flattened(config.model_dump(mode="json"))), **more}
        del values["ros.discovery_s"]  # Each process waits for itself.
        # The same file has other paths in other folders, and on other machines.
        values["agent.modules"] = [Path(name).name for name in config.agent.modules]
        values["quality.scorer"] = Path(config.quality.scorer).name
        sources = {key: config.source_of(key) for key in values if is_given(config, key)}
        for name in config.agent.modules:
            with contextlib.suppress(OSError):
                values[key := f"the code of {Path(name).name}"] = Path(name).expanduser().read_bytes().hex()
                sources[key] = config.source_of("agent.modules")
        if holder in (CLIENT, "supervisor", "adapter"):
            values.update(_python_guards(config))
        sources.update({key: "" for key in values if key.startswith(("guards.", "the Python guard"))})
        return cls(
            holder=holder,
            folder=str(folder.resolve()) if folder else "",
            values={key: _shown(key, value) for key, value in values.items()},
            given={key: _folder_of(source) for key, source in sources.items()},
        )

    def acts_on(self, key: str) -> bool:
        is_excepted = self.holder == "supervisor" and key.startswith(_NOT_THE_SUPERVISORS)
        return key.startswith(ACTS_IN.get(self.holder, ())) and not is_excepted

    def unmet_by(self, other: "Settings") -> Iterator[tuple[str, str]]:
        """Each key that counts here and is otherwise in a node that acts on it, and that in words."""
        for key in {**self.values, **other.values}:
            mine, theirs = self.values.get(key), other.values.get(key)
            if mine == theirs or not other.acts_on(key) or not (key in self.given or self.acts_on(key)):
                continue
            if not (key.startswith(_READ_AGAIN) and other.folder and self.given.get(key) == other.folder):
                yield key, f"{key} {_difference(mine, theirs, self.holder, other.holder)}"


class Agreement:
    """Hears what the nodes run on, and compares it with the settings of this process."""

    def __init__(self, node: Node, config: Config, own: Settings) -> None:
        self._node, self._own = node, own
        self._inboxes = {
            name: Inbox.on(node, String, config.topics.of_settings(name), latched())
            for name in ACTS_IN
            if name != own.holder
        }
        self._heard = {own.holder: own}
        self._unmet: dict[tuple[str, str], dict[str, str]] = {}  # By who wants them, and who lacks them.

    def unheard(self, *needed: str) -> list[str]:
        """Those of `needed`, and of the nodes that are running, whose settings have not come."""
        self._listen()
        return [
            name
            for name in self._inboxes
            if name not in self._heard and (name in needed or self._is_running(name))
        ]

    def objection(self, *acting: str) -> str | None:
        """Names each setting that is not in force in one of these nodes, by default in any."""
        self._listen()
        named: dict[str, str] = {}
        for pair, unmet in self._unmet.items():
            if unmet and pair[1] in (acting or ACTS_IN) and all(map(self._is_running, pair)):
                named = {**unmet, **named}
        if not named:
            return None
        keys = sorted(named, key=lambda key: ("guard" not in key, key != "robot.profile", key))
        more = f"; and {len(keys) - _MOST_NAMED} more" if len(keys) > _MOST_NAMED else ""
        return (
            f"The settings differ: {'; '.join(named[key] for key in keys[:_MOST_NAMED])}{more}. "
            "Start every node with the same config_dir:=FOLDER, and restart them all after an edit"
        )

    def _is_running(self, name: str) -> bool:
        inbox = self._inboxes.get(name)
        return inbox is None or self._node.count_publishers(inbox.subscription.topic_name) > 0

    def _listen(self) -> None:
        for name, inbox in self._inboxes.items():
            if (message := inbox.newest()) is not None:
                with contextlib.suppress(ValidationError):
                    self._heard[name] = Settings.model_validate_json(message.data)
                heard = [self._heard[each] for each in (CLIENT, *ACTS_IN) if each in self._heard]
                self._unmet = {
                    (one.holder, other.holder): dict(one.unmet_by(other))
                    for one, other in itertools.permutations(heard, 2)
                }


def is_given(config: Config, key: str) -> bool:
    """Whether the user set it, and not the defaults or a profile."""
    source = config.source_of(key)
    return source != "the defaults" and not Path(source).is_relative_to(HOME)


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict) and not (prefix + name).startswith(_WHOLE):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _python_guards(config: Config) -> Iterator[tuple[str, str]]:
    for name in config.agent.modules:
        with contextlib.suppress(Exception, SystemExit):  # Whoever loads the guards says what is wrong.
            for guard in (each for each in vars(imported(name)).values() if isinstance(each, Guard)):
                yield f"the Python guard {guard.name}", _DIGEST + fingerprint(name)


def _folder_of(source: str) -> str:
    return str(Path(source).parent.resolve()) if Path(source).suffix else ""


def _shown(key: str, value: Any) -> str:
    text = value if isinstance(value, str) and value.isprintable() else json.dumps(value, sort_keys=True)
    is_plain = len(text) <= 60 and not key.startswith(_PRIVATE)
    return text if is_plain else _DIGEST + hashlib.sha256(text.encode()).hexdigest()[:12]


def _difference(one: str | None, other: str | None, first: str, second: str) -> str:
    if one is None or other is None:
        has, lacks = (second, first) if one is None else (first, second)
        return f"is in the {has}, but not in the {lacks}"
    if one.startswith(_DIGEST) or other.startswith(_DIGEST):
        return f"is not the same in the {first} and the {second}"
    return f"is {one} in the {first}, but {other} in the {second}"
