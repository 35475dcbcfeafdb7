"""The quick form of `verify`, with an own subtree. The tests run only a part of it."""

from benchmarks import Figure
from curiosity_bt.evaluation.verify.runner import Verification
from curiosity_bt.evaluation.workers import cores
from support.missions import ROOT, config


def measure():
    check = Verification(config(folder=ROOT / "examples"), quick=True)
    found = check.run(jobs=cores())
    yield Figure("verify --quick: cases", check.checked, "")
    yield Figure("verify --quick: counter-examples", int(found is not None), "", 0)
