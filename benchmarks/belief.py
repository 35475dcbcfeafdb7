"""The belief reader's speed, and its accuracy on model-labelled sentences that it was not tuned on."""

import json
import time
import timeit

from benchmarks import ROOT, Figure
from curiosity_bt.agent.belief import BeliefReader
from support.missions import config


def measure():
    rows = [
        json.loads(line) for line in (ROOT / "tests/data/beliefs_held_out.jsonl").read_text().splitlines()
    ]
    read = BeliefReader(config().belief)
    wrong, slowest_s = 0, 0.0
    for row in rows:
        began_s = time.process_time()
        wrong += read(row["text"])["cause"] != row["cause"]
        slowest_s = max(slowest_s, time.process_time() - began_s)
    yield Figure(f"belief: causes wrong, of {len(rows)} held-out sentences", 100 * wrong / len(rows), "%", 30)
    yield Figure("belief: slowest reading", slowest_s * 1000, "ms")
    text = json.dumps(rows)
    parse_s = timeit.timeit(lambda: json.loads(text), timer=time.process_time, number=100) / 100
    yield Figure("belief: the same against parsing all the sentences as JSON", slowest_s / parse_s, "x", 30)
