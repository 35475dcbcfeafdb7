"""`curiosity-bt mcp`."""

import contextlib

from curiosity_bt.cli import options
from curiosity_bt.cli.extras import require_extra


def mcp(
    ros: options.Ros = False,
    namespace: options.Namespace = None,
    scenario: options.Scenario = None,
    config: options.ConfigDir = None,
    sets: options.Sets = None,
    seed: options.Seed = 0,
    out: options.Runs = None,
    realtime: options.Realtime = False,
    speed: options.Speed = None,
) -> None:
    """Serve the rover over MCP on stdio. The client is the planner."""
    sets = options.with_namespace(sets, namespace, ros=ros)
    require_extra("mcp")
    from curiosity_bt.agent.llm.endpoint import Endpoint
    from curiosity_bt.cli.mcp.server import protocol_stdout, serve
    from curiosity_bt.cli.session import open_session
    from curiosity_bt.missions.live import LiveSession
    from curiosity_bt.missions.session import Series

    with protocol_stdout() as stdout:
        source, endpoint = options.source_of(config, sets, scenario), Endpoint.from_environment()
        series = Series(
            source=source, config=source.load(seed=seed), planner="auto", endpoint=endpoint, seed=seed
        )
        session = open_session(series, ros=ros, out=out, speed=options.pace_of(realtime, speed))
        with contextlib.closing(LiveSession(session, series.config)) as live:
            serve(live, series, stdout)
