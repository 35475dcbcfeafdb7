"""Installs each top-level code folder as `curiosity_bt.<folder>`."""

from pathlib import Path

from setuptools import find_packages, setup

FOLDERS = sorted(
    marker.parent.name
    for marker in Path(__file__).parent.glob("*/__init__.py")
    if marker.parent.name not in ("tests", "benchmarks")
)

setup(
    packages=[f"curiosity_bt.{name}" for name in find_packages() if name.partition(".")[0] in FOLDERS],
    package_dir={f"curiosity_bt.{folder}": folder for folder in FOLDERS},
    include_package_data=False,
    package_data={
        "curiosity_bt.api": ["py.typed"],
        "curiosity_bt.config": ["*.yaml", "*.sample", "*.rviz", "profiles/*.yaml", "scenarios/**/*.yaml"],
        "curiosity_bt.review": ["templates/**/*"],
    },
    exclude_package_data={"curiosity_bt.config": ["llm.yaml"]},
)
