"""The ROS figures. They are taken in a process of their own, which has ROS and this package built."""

import json
import subprocess

from benchmarks import ROOT, Figure


def measure():
    command = [ROOT / "scripts/with-ros", "python", "-m", "benchmarks._ros"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        for line in process.stdout:
            if line.startswith("{"):  # The middleware prints here too.
                yield Figure(**json.loads(line))
    if process.returncode:
        raise SystemExit("The ROS benchmark failed.")
