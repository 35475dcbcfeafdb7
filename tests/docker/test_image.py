"""What can be known of the image and its compose file with no Docker engine."""

import re

import yaml

from support.missions import ROOT

DOCKERFILE = (ROOT / "docker/Dockerfile").read_text()
SERVICE = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]["curiosity_bt"]
IGNORED = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if line and line[0] != "#"]
ADMITTED = {line[1:] for line in IGNORED if line[0] == "!"}


def test_the_context_holds_all_that_the_build_reads():
    cmake = (ROOT / "CMakeLists.txt").read_text()
    folders = re.search(r"install\(DIRECTORY (.*)", cmake)[1].split()
    files = re.findall(r"\b((?:action|srv|launch|config|scripts)/[\w.]+)", cmake)
    copied = [source for source in re.findall(r"^COPY (\S+)", DOCKERFILE, re.MULTILINE) if source != "."]

    for path in (*folders, *files, *copied, "package.xml", "CMakeLists.txt", "docker/entrypoint.sh"):
        assert (ROOT / path).exists() and {path, path.partition("/")[0]} & ADMITTED, path


def test_the_key_and_the_models_settings_stay_out_of_the_context():
    last_admitted = max(number for number, line in enumerate(IGNORED) if line[0] == "!")

    assert IGNORED[0] == "*"
    assert {"**/.env*", "**/llm.yaml", "**/llm.yml"} <= set(
        IGNORED[last_admitted + 1 :]
    )  # The last match wins.
    assert "OPENAI" not in DOCKERFILE + str(SERVICE["build"])


def test_the_build_takes_exactly_the_arguments_that_compose_gives():
    declared = dict(re.findall(r"^ARG (\w+)=(\S+)", DOCKERFILE, re.MULTILINE))

    assert SERVICE["build"]["args"] == {name: f"${{{name}:-{value}}}" for name, value in declared.items()}
    assert declared["ROS_DISTRO"] == "jazzy" and declared["USER_ID"] != "0"
    assert re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE)[-1] == "${USER_ID}:${GROUP_ID}"


def test_each_ros_package_from_apt_is_a_dependency_of_the_package():
    manifest = (ROOT / "package.xml").read_text()
    packages = re.findall(r'"ros-\$\{ROS_DISTRO\}-([\w-]+)"', DOCKERFILE)

    assert {"py-trees-ros", "py-trees-ros-viewer", "rviz2", "rmw-cyclonedds-cpp"} <= set(packages)
    assert all(f"<exec_depend>{name.replace('-', '_')}<" in manifest for name in packages)


def test_the_container_meets_the_demo_and_keeps_its_runs_on_the_host():
    workdir = re.findall(r"^WORKDIR (.*)", DOCKERFILE, re.MULTILINE)[-1]

    assert SERVICE["network_mode"] == "host" and "privileged" not in SERVICE
    assert SERVICE["environment"]["RMW_IMPLEMENTATION"] == "rmw_cyclonedds_cpp"
    assert f"../runs:{workdir}/runs" in SERVICE["volumes"]
