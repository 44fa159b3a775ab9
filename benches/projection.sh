#!/usr/bin/env bash
# Projects the core-hours of counting N queens, from some seconds of work on each of eight parts of a split.
#
#   benches/projection.sh [N...]
set -euo pipefail
export LC_ALL=C

root=$(cd "$(dirname "$0")/.." && pwd)
cargo build --quiet --release --manifest-path "$root/Cargo.toml"
PATH="${CARGO_TARGET_DIR:-$root/target}/release:$PATH"

part_count=1000
directory=$(mktemp -d)
trap 'rm -rf "$directory"' EXIT

[ $# -gt 0 ] || set -- 21 22 23 24 25 26 27
for size in "$@"; do
    # From 26 queens on, the first tables of a part take seconds to build.
    seconds=$((size < 26 ? 2 : 12))
    backtrail queens "$size" --count --split "$part_count" --into "$directory/$size"
    for ((part = part_count / 16; part < part_count; part += part_count / 8)); do
        file=$directory/$size/$part.json start=$EPOCHREALTIME
        # A job's progress is updated twice a second, so the limit comes just after an update.
        backtrail run "$file" --threads 1 --time-limit "$seconds.2" >/dev/null 2>&1 || [ $? -eq 3 ]
        echo "$start $EPOCHREALTIME $(sed -n 's/ *"progress": \(.*\),/\1/p' "$file")"
    done | awk -v size="$size" -v parts="$part_count" '
        { seconds += ($2 - $1) * 1e6 / $3 }
        END { printf "N = %d: %.3g core-hours\n", size, seconds / NR * parts / 3600 }'
done
