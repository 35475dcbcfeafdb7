"""A plan with a loop, a condition that turns false in its second round, and an `except`."""

from support.missions import Flight

LOOP = """try:
    with only_while(travelled_m < 1.5):
        for _ in range(3):
            drive(1)
except:
    open_mast()"""


def looping_run(folder):
    return Flight(plan=LOOP, sets=["sim.start_mast=stowed"], out=folder).fly().report()
