"""Writes a run as one MCAP file in the ROS 2 profile."""

import tempfile
from pathlib import Path

from rosbags.interfaces import Connection
from rosbags.rosbag2 import StoragePlugin, Writer

from curiosity_bt.review.export.messages import TYPES, Messages
from curiosity_bt.tracing.reader import Run


def write_mcap(run: Run, path: Path) -> None:
    """The library writes a bag's folder. Its MCAP file is whole without the rest."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        folder = Path(scratch, "run")
        connections: dict[str, Connection] = {}
        with Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
            for topic, time_ns, message in Messages(run):
                if topic not in connections:
                    connections[topic] = bag.add_connection(topic, message.__msgtype__, typestore=TYPES)
                bag.write(connections[topic], time_ns, TYPES.serialize_cdr(message, message.__msgtype__))
        next(folder.glob("*.mcap")).replace(path)
