#!/usr/bin/env bash
# Times each reader, question and output format of the command, on one thread: the best of three runs, and the memory.
#
#   benches/commands.sh [PUZZLES]
#
# PUZZLES is the number of Sudokus in each file, 20,000 by default; the other inputs grow with it. It needs GNU time.
set -euo pipefail
export LC_ALL=C

count=${1-20000}
root=$(cd "$(dirname "$0")/.." && pwd)
cargo build --quiet --release --manifest-path "$root/Cargo.toml"
PATH="${CARGO_TARGET_DIR:-$root/target}/release:$PATH"
temp_directory=$(mktemp -d)
trap 'rm -r "$temp_directory"' EXIT
cd "$temp_directory"

time_command() {
    local best='' start elapsed
    for _ in 1 2 3; do
        start=${EPOCHREALTIME/./}
        command time -f %M -o memory backtrail "$@" >/dev/null
        elapsed=$((${EPOCHREALTIME/./} - start))
        if [ -z "$best" ] || [ "$elapsed" -lt "$best" ]; then best=$elapsed; fi
    done
    awk -v elapsed="$best" -v name="$*" '{ printf "%9.1f ms %6.0f MB  %s\n", elapsed / 1e3, $1 / 1e3, name }' memory
}

time_one_thread() { time_command "$@" --threads 1; }

time_command --version
time_one_thread queens 8

# shellcheck disable=SC2094 # `$format` is an option value here, not an input file.
for format in line json board; do backtrail sudoku generate "$count" --format $format >$format; done
# shellcheck disable=SC2094 # The first `utf-16` is an encoding, not an input file.
sed 's/$/\r/' line | iconv -t utf-16 >utf-16
backtrail sudoku solve line --format line | paste -d, line - | tr . 0 >with-solutions
awk '{ print NR, $0, "9.1" }' line >rated
awk '{ gsub(/........./, "&\n"); printf "Grid %d\n%s", NR, $0 }' line >titled
fold -w9 line | sed 's/./&,/g; s/,$//; s/\.//g' | awk '{ print } NR % 9 == 0 { print "" }' >sheet
{ echo '['; sed '$!s/$/,/' json; echo ']'; } >array.json
{ echo '<opensudoku>'; sed 's/\./0/g; s|.*|<game data="&"/>|' line; echo '</opensudoku>'; } >xml
for file in line utf-16 with-solutions rated json array.json xml titled sheet board; do
    time_one_thread sudoku count $file --limit 2
done
for format in line json board; do time_one_thread sudoku solve line --format $format; done
head -n $((count / 10)) line >tenth
time_one_thread sudoku solve tenth --format svg
time_one_thread sudoku explain line
sed 's/^../11/' tenth >clashing
time_one_thread sudoku explain clashing
time_one_thread sudoku generate $((count / 10))
time_one_thread sudoku generate $((count / 1000 + 1)) --size 12

for format in line json board matrix; do time_one_thread queens 16 --all --limit $((count * 10)) --format $format; done
time_one_thread queens 16 --all --limit $((count / 20 + 1)) --format svg
for format in line json; do time_one_thread queens $((count * 50)) --format $format; done
size=$(awk -v count="$count" 'BEGIN { size = int(sqrt(count * 20)); print size < 2000 ? size : 2000 }')
for format in board svg; do time_one_thread queens "$size" --format $format; done
backtrail queens "$size" | sed '1~2s/Q/./' >half
time_one_thread queens --board half
time_one_thread queens --board half --explain
time_one_thread queens 12 --count --trace page.html --trace-steps $((count < 200000 ? count : 200000)) 2>/dev/null

# Dominoes on a strip two squares wide.
awk -v n="$count" 'BEGIN {
    for (i = 0; i < n; i++) printf "a%d b%d ", i, i
    for (i = 0; i < n; i++) printf "\na%d b%d" (i ? "\na%d a%d\nb%d b%d" : ""), i, i, i - 1, i, i - 1, i
}' >strip.dlx
for format in line json board; do time_one_thread cover strip.dlx --all --limit 10 --format $format; done

# A path in three colours.
awk -v n="$count" 'BEGIN {
    for (i = 0; i < n; i++) print "var 1..3: x" i " :: output_var;"
    for (i = 1; i < n; i++) print "constraint int_ne(x" i - 1 ", x" i ");"
    print "solve satisfy;"
}' >path.fzn
time_command flatzinc path.fzn
