#!/usr/bin/env bash
# Runs a command with ROS and the overlay sourced.
set -e
# shellcheck source=/dev/null
source /opt/overlay/install/setup.bash
exec "$@"
