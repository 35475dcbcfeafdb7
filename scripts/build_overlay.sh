#!/usr/bin/env bash
# Builds the image. ROS_DISTRO picks the base, Jazzy by default. Arguments go to `docker compose build`.
set -euo pipefail
# shellcheck source=docker/common.sh
source "$(dirname "$(realpath "$0")")/../docker/common.sh"

need_docker
exec "${compose[@]}" build "$@"
