"""`curiosity-bt serve`."""

import contextlib
import time
from typing import Annotated

import typer

from curiosity_bt.cli import options
from curiosity_bt.cli.extras import require_extra
from curiosity_bt.cli.terminal import Terminal

_POLL_S = 0.02


def serve(
    ros: options.Ros = False,
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 picks a free one.")] = 8765,
    namespace: options.Namespace = None,
    planner: options.Planner = "auto",
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    seed: options.Seed = 0,
    out: options.Runs = None,
    speed: options.Speed = None,
    approve: options.Approve = False,
) -> None:
    """Watch, steer and approve from a browser."""
    require_extra("serve")
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.cli.serve.desk import Desk
    from curiosity_bt.cli.serve.ros_desk import RosDesk
    from curiosity_bt.cli.serve.server import listen_on, serving
    from curiosity_bt.cli.session import open_session
    from curiosity_bt.missions.operator.interrupts import Interrupts
    from curiosity_bt.missions.session import Series

    sets = options.with_namespace(sets, namespace, ros=ros)
    source, endpoint = options.source_of(config, sets, scenario), Endpoint.from_environment()
    series = Series(
        source=source, config=source.load(seed=seed), planner=planner, endpoint=endpoint, seed=seed
    )
    with listen_on(port) as listener:
        pace = options.pace_of(not ros, speed)
        session = open_session(series, ros=ros, out=out, speed=pace, approve=approve)
        desk = (RosDesk if ros else Desk)(session, series)
        with Interrupts() as signalled, serving(desk, listener) as address, contextlib.closing(desk):
            Terminal().raw(address)
            Terminal(stderr=True).say(
                "Open that address. Whoever has it can move the rover. Ctrl-C stops the rover, and leaves.",
                "dim",
            )
            while not signalled():
                time.sleep(_POLL_S)
    raise typer.Exit(130)
