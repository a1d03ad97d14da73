#!/usr/bin/env bash
# Start a Ray head with token authentication, and its dashboard on loopback. It runs until stopped.
# Arguments go to `ray start`, such as --num-cpus=0.
set -euo pipefail
. "$(dirname "$0")/common.sh"

if [ ! -s "$RAY_AUTH_TOKEN_PATH" ]; then
  mkdir -p "$(dirname "$RAY_AUTH_TOKEN_PATH")"
  (umask 077 && python3 -c 'import secrets; print(secrets.token_hex(32))' >"$RAY_AUTH_TOKEN_PATH")
fi
echo "The token is in $RAY_AUTH_TOKEN_PATH. Workers and clients need a copy."

# A head asks cloud metadata addresses where it runs, unless its home holds this file. So it gets a
# home of its own, and keeps the user's packages and settings.
export PYTHONUSERBASE="${PYTHONUSERBASE:-$HOME/.local}" XDG_CONFIG_HOME="${XDG_CONFIG_HOME:-$HOME/.config}"
export HOME="$GBS_DIST_CACHE/head"
mkdir -p "$HOME"
echo '{}' >"$HOME/ray_bootstrap_config.yaml"

exec ray start --head --block --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats "$@"
