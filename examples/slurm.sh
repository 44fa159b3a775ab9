#!/usr/bin/env bash
# Counts on a Slurm cluster: splits the count, submits a job array, and submits a merge that waits for it.
#
#   examples/slurm.sh DIR PARTS ARGUMENTS...
#   examples/slurm.sh /shared/queens25 1000 queens 25
#
# The total appears in DIR/total.txt, and the logs in DIR/logs. Run the same command again to submit only the parts
# that are unfinished. Without arguments it counts 16 queens in ./queens16.
#
# DIR must be on a file system that all nodes share. BACKTRAIL names the binary (default: the one on PATH), CPUS the
# cores for each part (default 1), and sbatch reads its usual SBATCH_* variables, such as SBATCH_PARTITION.
# GPU_PARTS of the unfinished parts (default 0) run on GPUs, and sbatch gets GPU_OPTIONS for them (default --gpus=1).
set -euo pipefail

[ $# -gt 0 ] || set -- queens16 4 queens 16
if [ $# -lt 3 ]; then echo "usage: $0 DIR PARTS ARGUMENTS..." >&2; exit 2; fi
dir=$(realpath -m -- "$1") parts=$2
shift 2
if [[ ! ${GPU_PARTS:-0} =~ ^[0-9]{1,9}$ ]]; then echo "GPU_PARTS must be a number of parts" >&2; exit 2; fi
gpu_parts=$((10#${GPU_PARTS:-0}))
read -ra gpu_options <<<"${GPU_OPTIONS---gpus=1}"
backtrail=$(command -v "${BACKTRAIL:-backtrail}") || { echo "cannot find backtrail: set BACKTRAIL" >&2; exit 2; }
backtrail=$(realpath -- "$backtrail")

mkdir -p "$dir/logs"
scratch=$(mktemp -d "$dir/scratch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# Prints the "problem" field of a job file, which holds the contents of any input file.
print_problem() { sed -n '/^  "problem": /,/^  "part": /{/^  "part": /!p}' "$1"; }

if [ ! -d "$dir/parts" ]; then
    # The directory gets its name only when it is complete, so a split that was interrupted is made again.
    "$backtrail" "$@" --count --split "$parts" --into "$scratch/parts"
    echo "$parts $*" >"$dir/command.txt"
    mv "$scratch/parts" "$dir/parts"
elif [ "$(cat "$dir/command.txt")" != "$parts $*" ]; then
    echo "$dir holds another count: $(cat -v "$dir/command.txt")" >&2
    exit 2
else
    "$backtrail" "$@" --count --split 1 --into "$scratch/now"
    if [ "$(print_problem "$scratch/now/0.json")" != "$(print_problem "$dir/parts/0.json")" ]; then
        echo "$dir holds another count: the input has changed since it was split" >&2
        exit 2
    fi
fi

# The tasks of the array are numbered from 0, and each finds its part in this list. sbatch refuses a long list of
# indices, so the list is a file. It gets a new name each time, since earlier tasks may still be waiting.
task_list=$(mktemp "$dir/logs/tasks.XXXXXX")
chmod --reference="$dir/command.txt" "$task_list"
(cd "$dir/parts" && seq -f '%.0f.json' 0 $((parts - 1)) | { xargs grep -LF '"open": []' || true; }) >"$task_list"
task_count=$(wc -l <"$task_list")

# submit_tasks FIRST COUNT RUN_OPTION SBATCH_OPTIONS... submits an array for COUNT parts of the list, from FIRST on.
dependency=
submit_tasks() {
    local first=$1 count=$2 run_option=$3 array
    shift 3
    [ "$count" -gt 0 ] || return 0
    # A requeue sends SIGTERM, which `exec` lets the binary get, so that it saves. SLURM_CPUS_PER_TASK needs -c.
    array=$(sbatch --parsable --job-name=backtrail --requeue -c "${CPUS:-1}" --array="$first-$((first + count - 1))" \
        --chdir="$dir" --output=logs/slurm.log --open-mode=append "$@" \
        /dev/stdin "$backtrail" "$task_list" "$run_option" <<'TASK'
#!/bin/sh
file=$(sed -n "$((SLURM_ARRAY_TASK_ID + 1))p" "$2")
exec "$1" run "parts/$file" --threads "$SLURM_CPUS_PER_TASK" $3 >>"logs/${file%.json}.log" 2>&1
TASK
    )
    dependency+=":${array%%;*}"
    echo "submitted $count of $parts parts as job ${array%%;*}${run_option:+, with $run_option}"
}

gpu_task_count=$((gpu_parts < task_count ? gpu_parts : task_count))
submit_tasks 0 "$gpu_task_count" --gpu "${gpu_options[@]}"
submit_tasks "$gpu_task_count" $((task_count - gpu_task_count)) ''

# The merge runs however the parts ended, and its log names those that are unfinished.
merge=$(sbatch --parsable --job-name=backtrail-merge ${dependency:+"--dependency=afterany$dependency"} \
    --chdir="$dir" --output=logs/merge.log /dev/stdin "$backtrail" <<'MERGE'
#!/bin/sh
total=$("$1" merge parts) && echo "$total" >total.txt
MERGE
)
echo "submitted the merge as job ${merge%%;*}"
