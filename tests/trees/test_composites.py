import random

import pytest
from py_trees.behaviour import Behaviour
from py_trees.common import Status
from py_trees.composites import Selector, Sequence

from curiosity_bt.trees.composites import ByPriority, InOrder


class Dice(Behaviour):
    def __init__(self, name, dice, calls):
        super().__init__(name)
        self.dice, self.calls = dice, calls

    def update(self):
        return self.dice.choice([Status.RUNNING, Status.SUCCESS, Status.FAILURE])

    def terminate(self, new_status):
        self.calls.append((self.name, new_status))


def history(seed, sequence, selector):
    dice, calls = random.Random(seed), []

    def grow(name):
        if len(name) > 3 or (len(name) > 1 and dice.random() < 0.3):
            return Dice(name, dice, calls)
        return dice.choice([sequence, selector])(
            name, [grow(f"{name}{n}") for n in range(dice.randint(1, 3))]
        )

    root = grow("r")
    for _ in range(40):
        calls.append([node.name for node in root.tick()])
        calls.append([root.tip().name, *(node.status for node in root.iterate())])
    return calls


@pytest.mark.parametrize("seed", range(20))
def test_our_composites_act_as_those_of_py_trees(seed):
    theirs = history(
        seed,
        lambda name, nodes: Sequence(name, True, nodes),
        lambda name, nodes: Selector(name, False, nodes),
    )
    assert history(seed, InOrder, ByPriority) == theirs
