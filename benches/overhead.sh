#!/usr/bin/env bash
# What progress and saving cost: the CPU time of a count with --job, over that of a plain count.
#
#   benches/overhead.sh [N [RUNS]]
#
# The two run at once on one core, so that whatever slows the machine slows both. A last job runs alone, to show how
# long it waits for the disk. It needs Linux.
set -euo pipefail
export LC_ALL=C

size=${1-19} runs=${2-5}
root=$(cd "$(dirname "$0")/.." && pwd)
cargo build --quiet --release --manifest-path "$root/Cargo.toml"
PATH="${CARGO_TARGET_DIR:-$root/target}/release:$PATH"
temp_directory=$(mktemp -d)
trap 'rm -r "$temp_directory"' EXIT
cd "$temp_directory"

TIMEFORMAT='%R %U %S'
# In a subshell, because `time` adds in every child of its shell that ends meanwhile.
time_count() (time taskset -c 0 backtrail queens "$size" --count --threads 1 "$@" >/dev/null 2>&1)

for run in $(seq "$runs"); do
    time_count 2>plain &
    time_count --job "$run.json" 2>job
    wait $!
    paste plain job | awk '{ printf "%+.1f%%\n", 100 * (($5 + $6) / ($2 + $3) - 1) }'
done
time_count --job alone.json 2>&1 | awk '{ printf "waiting: %.0f ms in %.1f s\n", 1e3 * ($1 - $2 - $3), $1 }'
