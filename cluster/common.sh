# Shared by start-head.sh and start-worker.sh.
export RAY_AUTH_MODE=token
export RAY_AUTH_TOKEN_PATH="${RAY_AUTH_TOKEN_PATH:-$HOME/.config/gbs_dist/token}"
export RAY_USAGE_STATS_ENABLED=0
# Ray reports once that reports are off. Send that to a closed port here.
export RAY_USAGE_STATS_REPORT_URL=http://127.0.0.1:9/
export GBS_DIST_CACHE="${GBS_DIST_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gbs_dist}"
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
