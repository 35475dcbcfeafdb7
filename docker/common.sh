# shellcheck shell=bash
# What scripts/build_overlay.sh and scripts/run_demo.sh share.

die() { echo "$(basename "$0"): $*" >&2; exit 2; }

repo=$(dirname "$(dirname "$(realpath "${BASH_SOURCE[0]}")")")
compose=(docker compose --file "$repo/docker/compose.yaml")

need_docker() {
    command -v docker >/dev/null || die "Docker is not installed. docs/docker.md says how to get it on WSL2."
    "${compose[@]}" version >/dev/null 2>&1 || die "Docker Compose 2 is missing: install docker-compose-plugin."
}

# The container's user takes the caller's ids, unless the caller is root.
if [[ $(id -u) != 0 ]]; then
    USER_ID=$(id -u) GROUP_ID=$(id -g)
    export USER_ID GROUP_ID
fi
