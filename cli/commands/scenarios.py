"""`curiosity-bt scenarios`."""

from curiosity_bt.cli.terminal import Terminal


def scenarios() -> None:
    """List the scenarios that come with the product."""
    from curiosity_bt.config.loader import ConfigSource, shipped_scenarios

    each = [ConfigSource(scenario=name).load().scenario for name in shipped_scenarios()]
    each.sort(key=lambda scenario: (scenario.goal is not None, scenario.expect == "safe"))
    Terminal().table(
        ("scenario", "right", "world or goal"),
        [(one.name, one.expect, one.goal or one.description) for one in each],
    )
