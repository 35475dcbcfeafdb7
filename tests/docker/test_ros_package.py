"""The ROS package's own lists agree with the code. None of this needs ROS."""

import importlib.metadata
import re
import subprocess
import sys
import venv

from curiosity_bt.common.version import VERSION
from support.missions import ROOT

MANIFEST = (ROOT / "package.xml").read_text()
START = f"import sys; sys.path[0] = {str(ROOT / 'cli')!r}; import start; "


def test_cmake_installs_every_code_folder():
    installed = re.search(r"install\(DIRECTORY ([a-z\s]*)", (ROOT / "CMakeLists.txt").read_text())[1].split()

    assert set(installed) == {each.parent.name for each in ROOT.glob("*/__init__.py")} - {
        "tests",
        "benchmarks",
    }


def test_the_manifest_names_each_ros_package_that_is_imported():
    source = "\n".join(each.read_text() for each in (*ROOT.glob("nodes/**/*.py"), *ROOT.glob("launch/*.py")))
    imported = set(re.findall(r"^ *(?:from|import) (\w+)", source, re.MULTILINE)) - sys.stdlib_module_names
    from_pip = {"curiosity_bt", "cv2", "numpy", "PIL", "pydantic", "yaml"}

    keys = {{"tf2_ros": "tf2_ros_py"}.get(name, name) for name in imported - from_pip}

    assert keys <= set(re.findall(r"depend>(\w+)</", MANIFEST))
    assert f"<version>{VERSION}</version>" in MANIFEST


def test_pip_dependencies_prints_those_of_the_wheel():
    printed = subprocess.check_output([ROOT / "scripts/pip-dependencies"], text=True).splitlines()
    required = [each for each in importlib.metadata.requires("curiosity_bt") if "extra" not in each]

    assert [re.match(r"\w+", each)[0] for each in printed] == [re.match(r"\w+", each)[0] for each in required]


def in_a_bare_python(tmp_path, code):
    venv.create(tmp_path / "bare")
    return subprocess.run(
        [tmp_path / "bare/bin/python", "-E", "-c", START + code], capture_output=True, text=True
    )


def test_an_executable_with_no_dependencies_says_how_to_get_them(tmp_path):
    done = in_a_bare_python(tmp_path, "sys.exit(start.start('adapter', checkout='/nowhere'))")

    assert done.returncode == 2
    assert "lacks pydantic 2. Run `make setup` in /nowhere" in done.stderr and "Traceback" not in done.stderr


def test_an_executable_borrows_them_from_the_checkouts_venv(tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)

    done = in_a_bare_python(tmp_path, f"start._borrow_venv(start.Path({str(tmp_path)!r})); import pydantic")

    assert done.returncode == 0, done.stderr
