# curiosity_bt on the official ROS image. scripts/build_overlay.sh builds it.
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base

SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# ROS_DISTRO is set by the base image. Its packages move with it, so they are not pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        fontconfig \
        fonts-noto-cjk \
        python3-venv \
        "ros-${ROS_DISTRO}-py-trees-ros" \
        "ros-${ROS_DISTRO}-py-trees-ros-viewer" \
        "ros-${ROS_DISTRO}-rmw-cyclonedds-cpp" \
        "ros-${ROS_DISTRO}-rviz2" \
        "ros-${ROS_DISTRO}-tf2-ros-py" \
    && rm -rf /var/lib/apt/lists/*

# NumPy stays the one that ROS was built against, and py_trees the one that py_trees_ros came with.
WORKDIR /opt/overlay/src/curiosity_bt
COPY pyproject.toml ./
COPY scripts/pip-dependencies scripts/
RUN python3 -m venv --system-site-packages /opt/venv \
    && bash scripts/pip-dependencies | grep --invert-match '^py_trees' >/tmp/requirements.txt \
    && python3 -c 'import numpy; print(f"numpy=={numpy.__version__}")' >>/tmp/requirements.txt \
    && /opt/venv/bin/pip install --no-cache-dir --requirement /tmp/requirements.txt \
    && rm /tmp/requirements.txt

# The interfaces are built by ROS's own Python. The nodes run in the venv, which comes first on PATH after this.
COPY . ./
WORKDIR /opt/overlay
# hadolint ignore=SC1090
RUN source "/opt/ros/${ROS_DISTRO}/setup.bash" \
    && colcon build --packages-select curiosity_bt --cmake-args -DBUILD_TESTING=OFF \
    && rm -rf build log
ENV PATH=/opt/venv/bin:$PATH \
    RMW_IMPLEMENTATION=rmw_cyclonedds_cpp \
    PYTHONUNBUFFERED=1

# The user takes the ids of the host's, so that it can write to the mounted runs/. Ubuntu 24.04 has taken 1000.
ARG USER_ID=1000
ARG GROUP_ID=1000
RUN groupadd --non-unique --gid "${GROUP_ID}" rover \
    && useradd --non-unique --no-log-init --uid "${USER_ID}" --gid rover --create-home rover \
    && install --directory --owner rover --group rover /home/rover/runs
USER ${USER_ID}:${GROUP_ID}
ENV HOME=/home/rover
WORKDIR /home/rover

ENTRYPOINT ["/bin/bash", "/opt/overlay/src/curiosity_bt/docker/entrypoint.sh"]
CMD ["ros2", "launch", "curiosity_bt", "bt_demo.launch.py"]
