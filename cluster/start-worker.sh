#!/usr/bin/env bash
# Join this machine to a head. It runs until stopped.
# Usage: start-worker.sh HEAD:6379 [arguments for `ray start`]
set -euo pipefail
. "$(dirname "$0")/common.sh"

head="${1:?give the address of the head, as HOST:6379}"
shift
if [ ! -s "$RAY_AUTH_TOKEN_PATH" ]; then
  echo "There is no token in $RAY_AUTH_TOKEN_PATH. Copy it there from the head." >&2
  exit 2
fi

exec ray start --address="$head" --block "$@"
