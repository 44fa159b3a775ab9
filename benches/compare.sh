#!/usr/bin/env bash
# Times backtrail beside other programs, as whole processes, and prints how many times as long each takes.
#
#   benches/compare.sh [-r RUNS] 'BACKTRAIL ARGUMENTS' 'PEER COMMAND'...
#   benches/compare.sh 'queens 16 --count --threads 1' './queens_baseline 16'
#
# The commands run in round-robin order, and each one's best wall-clock time counts. If backtrail prints a single
# number, every peer's output must contain it.
set -euo pipefail
export LC_ALL=C

runs=3
if [ "${1-}" = -r ]; then runs=$2; shift 2; fi
if [ $# -lt 2 ]; then sed -n '2,8s/^# \{0,1\}//p' "$0" >&2; exit 2; fi

root=$(cd "$(dirname "$0")/.." && pwd)
cargo build --quiet --release --manifest-path "$root/Cargo.toml"
PATH="${CARGO_TARGET_DIR:-$root/target}/release:$PATH"
commands=("backtrail $1" "${@:2}")
output=$(mktemp)
trap 'rm -f "$output"' EXIT

best=()
for _ in $(seq "$runs"); do
    for i in "${!commands[@]}"; do
        : >"$output"
        start=${EPOCHREALTIME/./}
        eval "${commands[i]}" >>"$output"
        elapsed=$((${EPOCHREALTIME/./} - start))
        if [ -z "${best[i]-}" ] || [ "$elapsed" -lt "${best[i]}" ]; then best[i]=$elapsed; fi
        if [ "$i" = 0 ]; then
            answer=$(head -c 64 "$output")
        elif [[ $answer =~ ^[0-9]{1,39}$ ]] && ! grep -qw "$answer" "$output"; then
            echo "'${commands[i]}' did not print $answer" >&2
            exit 1
        fi
    done
done
for i in "${!commands[@]}"; do
    awk -v elapsed="${best[i]}" -v baseline="${best[0]}" \
        'BEGIN { printf "%10.4f s %8.2fx  ", elapsed / 1e6, elapsed / baseline }'
    echo "${commands[i]}"
done
