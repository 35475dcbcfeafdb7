"""Writes a run as one MCAP file in the ROS 2 profile."""

import tempfile
from pathlib import Path

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from curiosity_bt.common.files import written_whole
from curiosity_bt.review.export.messages import TYPES, Messages
from curiosity_bt.tracing.reader import Run


def write_mcap(run: Run, path: Path) -> None:
    """Writes the whole file, or raises `InputError`. Of the library's bag folder, only the MCAP is kept."""
    with written_whole(path) as draft, tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        folder = Path(scratch, "run")
        connections: dict[str, Connection] = {}
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            for topic, time_ns, message in Messages(run):
                if topic not in connections:
                    connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=TYPES)
                bag.write(connections[topic], time_ns, TYPES.serialize_cdr(message, message.__msgtype__))
        next(folder.glob("*.mcap")).replace(draft)
