"""`make demo` installs the pins, so they must suit the oldest Python that the README promises."""

from importlib.metadata import metadata

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from support.missions import ROOT

OLDEST = "3.10"


def test_no_pin_for_the_oldest_python_needs_a_newer_one():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    needs = {
        pin.name: SpecifierSet(installed.get("Requires-Python") or "")
        for pin in pins
        if not pin.marker or pin.marker.evaluate({"python_version": OLDEST})
        if (installed := metadata(pin.name))["Version"] in pin.specifier
    }

    assert needs
    assert [name for name, pythons in needs.items() if OLDEST not in pythons] == []
