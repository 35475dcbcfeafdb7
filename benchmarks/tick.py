"""A whole tick against a bare one, and memory over many decisions."""

import gc
import json
import statistics
import tempfile
import time
import tracemalloc
from pathlib import Path

from py_trees.behaviour import Behaviour
from py_trees.composites import Selector, Sequence
from py_trees.trees import BehaviourTree

from benchmarks import Figure
from curiosity_bt.agent.scripted import ScriptedPlanner
from curiosity_bt.missions.embedded import EmbeddedMission
from curiosity_bt.missions.spec import make_spec
from curiosity_bt.tracing.folder import RunFolder, new_folder
from support.missions import config, do

_TICKS = 150  # All within one drive, in which every tick changes the state and is written.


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
    kind = Selector if isinstance(node, Selector) else Sequence
    return kind(node.name, node.memory, [_bare(child) for child in node.children])


def _mission(folder, choices, *assignments):
    spec = make_spec("Bench", config(*assignments), planner=lambda *_: ScriptedPlanner(choices))
    return EmbeddedMission(spec, RunFolder(new_folder(None, parent=folder)))


def _per_tick_us(tick):
    began_s = time.perf_counter()
    for _ in range(_TICKS):
        tick()
    return (time.perf_counter() - began_s) / _TICKS * 1e6


def _tick_costs(folder, *assignments):
    embedded = _mission(folder, [do("relocate", distance_m=10)], *assignments)
    while embedded.rover.body.x_m < 0.5:
        embedded.step()
    bare = BehaviourTree(_bare(embedded.runner.tree.root))
    bare.tick()
    assert bare.tip().name == embedded.runner.tree.tip().name
    costs = _per_tick_us(embedded.step), _per_tick_us(bare.tick)
    embedded.run(interrupted=lambda: True)
    return costs


def _heap_growth_kb(folder):
    cycle = [do("close_mast"), do("drive", distance_m=0.01), do("capture"), do("report_status")]
    embedded = _mission(folder, cycle * 2501, "agent.max_decisions=20000", "limits.radius_m=9999")
    tracemalloc.start()
    sizes = []
    for decisions in (1000, 10_000):
        while embedded.mission.decisions < decisions:
            embedded.step()
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    embedded.run(interrupted=lambda: True)
    return (sizes[1] - sizes[0]) / 1000


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        pairs = [_tick_costs(folder) for _ in range(41)]
        yield Figure("whole tick, with the rover and the Trace", statistics.median(p[0] for p in pairs), "us")
        yield Figure("bare py_trees tick of the same shape", statistics.median(p[1] for p in pairs), "us")
        yield Figure(
            "whole against bare, median of 41 pairs", statistics.median(a / b for a, b in pairs), "x", 2.2
        )
        zones = {
            f"zone{n}": {"keep_out": {"polygon": [[n, 2], [n + 0.5, 2], [n + 0.5, 3], [n, 3]]}}
            for n in range(10)
        }
        zones |= {f"circle{n}": {"keep_out": {"x_m": n, "y_m": -2, "radius_m": 0.4}} for n in range(10)}
        guarded = [_tick_costs(folder, f"guards={json.dumps(zones)}") for _ in range(41)]
        # Each zone adds a node. A bare tree with those nodes would be slower, and so an easier target.
        against_plain = statistics.median(
            zoned[0] / plain[1] for zoned, plain in zip(guarded, pairs, strict=True)
        )
        yield Figure("the same with 20 zones, against that same bare tree", against_plain, "x", 2.5)
        yield Figure("heap growth from 1,000 to 10,000 decisions", _heap_growth_kb(folder), "kB", 100)
