# shellcheck shell=bash
# Runs the steps of .ci/run and .ci/release, and prints the time of each. The step NAME is the function step_NAME.

# Nothing is built twice or debugged here. The cargo commands that tests start inherit these.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false

timed_step() {
    local TIMEFORMAT="== $1: %0R s (CPU: %0U s user, %0S s system)"
    echo "== $1"
    current_step=$1
    { time "step_$1" 2>&3 3>&-; } 3>&2 2>>"$step_times"
    tail -n 1 "$step_times"
}

print_times() {
    local status=$?
    # A failure ends with its own output, not with the table.
    if ((status == 0)); then
        printf '\n%s\n== total, without install: %d s\n' "$(<"$step_times")" $SECONDS
    else
        echo "== $current_step failed. To run it alone: $0 $current_step"
    fi
    rm -f "$step_times"
}

# run_steps ALL [CHOSEN…]: installs the tools, then runs the chosen steps, or else all.
run_steps() {
    local all=$1 chosen=("${@:2}") step
    ((${#chosen[@]})) || read -ra chosen <<<"$all"
    for step in "${chosen[@]}"; do
        if [[ " $all " != *" $step "* ]]; then
            echo "$0: there is no step '$step'. The steps are: $all" >&2
            exit 2
        fi
    done
    step_times=$(mktemp)
    trap print_times EXIT
    timed_step install
    SECONDS=0
    for step in "${chosen[@]}"; do
        timed_step "$step"
    done
}
