"""A whole tick against a bare one, and memory over many decisions and rounds."""

import gc
import json
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence
from py_trees.decorators import Decorator, PassThrough
from py_trees.trees import BehaviourTree

from benchmarks import Figure
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.tracing.folder import RunFolder, new_folder
from support.missions import config, do, written

_TICKS = 150  # All within one drive, in which every tick changes the state and is written.
_PLAN = """
for distance in [10, 9, 8, 7, 6, 5, 4, 3, 2, 1]:
    try:
        with only_while(battery > 0.1 and not at(50, 50)):
            for _ in range(2):
                if x_m < 50:
                    relocate(distance)
                else:
                    capture()
    except:
        report_status()
"""
_LOOP = """
while True:
    close_mast()
    try:
        with only_while(x_m < 9000):
            drive(0.01)
            capture()
    except:
        mark("here")
"""


class _Constant(Behaviour):
    def __init__(self, name, status):
        super().__init__(name)
        self._status = status

    def update(self):
        return self._status


def _bare(node):
    """A tree of the same shape whose leaves only return the status that the real ones have."""
    if not node.children:
        return _Constant(node.name, node.status)
    if isinstance(node, Decorator):
        return PassThrough(node.name, _bare(node.decorated))
    kind = Selector if isinstance(node, Selector) else Sequence
    return kind(node.name, node.memory, [_bare(child) for child in node.children])


def _mission(folder, choices, *assignments):
    settings = config("agent.rehearse=false", *assignments)
    spec = make_spec("Bench", settings, planner=lambda *_: ScriptedPlanner(choices))
    return EmbeddedMission(spec, RunFolder(new_folder(None, parent=folder)))


def _per_tick_us(tick):
    began_s = time.process_time()
    for _ in range(_TICKS):
        tick()
    return (time.process_time() - began_s) / _TICKS * 1e6


def _tick_costs(folder, choice, *assignments):
    """Of a whole tick and of a bare one, and the number of nodes."""
    embedded = _mission(folder, [choice], *assignments)
    while embedded.rover.body.x_m < 0.5:
        embedded.step()
    tree = embedded.runner.tree
    bare = BehaviourTree(_bare(tree.root))
    bare.tick()
    assert bare.tip().name == tree.tip().name
    costs = _per_tick_us(embedded.step), _per_tick_us(bare.tick), len(list(tree.root.iterate()))
    assert embedded.rover.body.speed_mps > 0
    embedded.run(interrupted=lambda: True)
    return costs


def _heap_growth_kb(embedded, count):
    """From when `count` gives 1,000 until it gives 10,000."""
    tracemalloc.start()
    sizes = []
    for until in (1000, 10_000):
        while count(embedded.mission) < until:
            assert embedded.mission.ending is None
            embedded.step()
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    embedded.run(interrupted=lambda: True)
    return (sizes[1] - sizes[0]) / 1000


def _ticks(folder):
    drive = do("relocate", distance_m=10)
    zones = {
        f"zone{n}": {"keep_out": {"polygon": [[n, 9], [n + 0.5, 9], [n + 0.5, 10], [n, 10]]}}
        for n in range(10)
    }
    zones |= {f"circle{n}": {"keep_out": {"x_m": n, "y_m": -3, "radius_m": 0.4}} for n in range(10)}
    kinds = ((drive,), (drive, f"guards={json.dumps(zones)}"), (written(_PLAN),))
    plain, zoned, planned = zip(
        *([_tick_costs(folder, *each) for each in kinds] for _ in range(41)), strict=True
    )

    def ratio(wholes, bares):
        return statistics.median(whole[0] / bare[1] for whole, bare in zip(wholes, bares, strict=True))

    yield Figure("whole tick, with the rover and the Trace", statistics.median(p[0] for p in plain), "us")
    yield Figure("bare py_trees tick of the same shape", statistics.median(p[1] for p in plain), "us")
    yield Figure("whole against bare, median of 41 pairs", ratio(plain, plain), "x", 3)
    yield Figure("the same with 20 zones, each of which adds a node", ratio(zoned, zoned), "x", 3)
    assert planned[0][2] >= 200
    yield Figure(f"the same with a plan, {planned[0][2]} nodes in all", ratio(planned, planned), "x", 3)


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder, far = Path(name), "limits.radius_m=9999"
        yield from _ticks(folder)
        cycle = [do("close_mast"), do("drive", distance_m=0.01), do("capture"), do("report_status")]
        choices = _mission(folder, cycle * 2501, "agent.max_decisions=20000", far)
        growth_kb = _heap_growth_kb(choices, lambda mission: mission.decisions)
        yield Figure("heap growth from 1,000 to 10,000 decisions", growth_kb, "kB", 100)
        loop = _mission(folder, [written(_LOOP)], "agent.max_steps=100000", far)
        growth_kb = _heap_growth_kb(
            loop, lambda mission: mission.last_result.round[0] if mission.last_result else 0
        )
        yield Figure("heap growth from 1,000 to 10,000 rounds of a plan", growth_kb, "kB", 100)
