#!/usr/bin/env bash
set -euo pipefail
# shellcheck source=docker/common.sh
source "$(dirname "$(realpath "$0")")/../docker/common.sh"

usage() {
    cat <<'USAGE'
Runs the image beside the Space ROS Curiosity demo, with RViz and the tree viewer.

    scripts/run_demo.sh [--env-file FILE] [--config DIR] [NAME:=VALUE ...]
    scripts/run_demo.sh [--env-file FILE] [--config DIR] -- COMMAND ...

--env-file FILE  holds OPENAI_API_KEY. Default: .env in the checkout, if it is there.
--config DIR     YAML files that overlay the defaults. Default: config/ in the checkout.
NAME:=VALUE      a launch argument, such as rover:=sim, goal:=none or use_rviz:=false.
COMMAND          runs in place of the launch file, such as: curiosity-bt console --ros
USAGE
}

env_file=$repo/.env
[[ -f $env_file ]] || env_file=/dev/null
config_dir=$repo/config
command=(ros2 launch curiosity_bt bt_demo.launch.py
         rover:=curiosity use_rviz:=true use_viewer:=true config_dir:=/home/rover/config)
while (($#)); do
    case $1 in
        -h | --help) usage; exit ;;
        --env-file)
            [[ -f ${2:-} ]] || die "--env-file needs a file that exists (found '${2:-}')."
            env_file=$(realpath "$2"); shift ;;
        --config)
            [[ -d ${2:-} ]] || die "--config needs a folder that exists (found '${2:-}')."
            config_dir=$(realpath "$2"); shift ;;
        --)
            (($# > 1)) || die "-- needs a command after it."
            command=("${@:2}"); break ;;
        [a-z]*:=*) command+=("$1") ;;  # Of two with the same name, launch takes the later.
        *) die "'$1' is neither an option nor NAME:=VALUE. See --help." ;;
    esac
    shift
done

need_docker
# Docker would make a missing folder for root, and the container could not write to it.
if [[ ! -d $repo/runs ]]; then
    mkdir "$repo/runs"
    [[ ${USER_ID:-} ]] || chown 1000:1000 "$repo/runs"
fi
for name in OPENAI_API_KEY OPENAI_BASE_URL OPENAI_MODEL; do
    [[ ${!name:-} ]] || unset "$name"  # An empty one would hide the env file's.
done
export CONFIG_DIR=$config_dir
[[ ! -d /mnt/wslg/.X11-unix ]] || export X11_SOCKETS=${X11_SOCKETS:-/mnt/wslg/.X11-unix}
exec "${compose[@]}" --env-file "$env_file" run --rm curiosity_bt "${command[@]}"
