# shellcheck shell=bash
# What the benchmarks share. Each finds the installed programs on PATH, and in $BENCH_BIN those of
# this directory, which `make bench-programs` builds. Each prints lines of WHAT, FIGURE and TARGET,
# with tabs between, and fails only if its scenario did not happen. A MB is 1,000,000 bytes.
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

fail() {
    echo "${0##*/}: $*" >&2
    [[ -z ${BENCH_INSIDE:-} ]] || tail -n 20 "$WARMPOOL_SANDBOX/log/warmpoold.log" >&2
    exit 1
}

# figure WHAT FIGURE [TARGET]
figure() {
    printf '%s\t%s\t%s\n' "$1" "$2" "${3:--}"
}

# calculate FORMAT EXPRESSION
calculate() {
    awk -v format="$1" "BEGIN { printf format, ($2) }"
}

# These two print a figure of the numbers in a file, one a line.
median() {
    sort -g "$1" | awk '{ n[NR] = $1 } END { printf "%.2f", (n[int((NR + 1) / 2)] + n[int(NR / 2) + 1]) / 2 }'
}

worst() {
    sort -g "$1" | awk 'END { printf "%.2f", $1 }'
}

# in_sandbox [OPTION]... -- FUNCTION [ARGUMENT]...: calls one of this script's functions inside a
# new sandbox, in a scratch directory. The script must end with `start "$@"`.
in_sandbox() {
    local options=()
    while [[ $1 != -- ]]; do
        options+=("$1")
        shift
    done
    BENCH_INSIDE=1 warmpool-sandbox run "${options[@]}" -- "$(realpath "$0")" "${@:2}"
}

start() {
    if [[ -z ${BENCH_INSIDE:-} ]]; then
        main "$@"
        return
    fi
    mkdir "$WARMPOOL_SANDBOX/bench"
    cd "$WARMPOOL_SANDBOX/bench"
    "$@"
}

# eventually COMMAND...: tries it every $PAUSE seconds.
eventually() {
    local deadline=$((SECONDS + 180))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "never true: $*"
        sleep "${PAUSE:-0.2}"
    done
}

# cloud FILTER: a jq filter over the emulator's books.
cloud() {
    warmpool-sandbox cloud | jq -er "$1"
}

has_spares() {
    warmpool nodes --json | jq -e "map(select(.state == \"spare\")) | length == $1"
}

# start_fleet SPREAD: in a sandbox with --no-daemon, starts bench-fleet and a daemon whose cloud it
# is. Sets $fleet and $daemon to their process ids. Both end with the sandbox.
start_fleet() {
    "$BENCH_BIN/bench-fleet" "$1" &
    fleet=$!
    eventually test -e endpoint
    sed -i "s|^WarmPool.BatchEndpoint = .*|WarmPool.BatchEndpoint = $(<endpoint)|" "$WARMPOOL_CONF"
    no_proxy='*' warmpoold 2>"$WARMPOOL_SANDBOX/log/warmpoold.log" &
    # shellcheck disable=SC2034
    daemon=$!
    eventually grep -q ' ready$' "$WARMPOOL_SANDBOX/log/warmpoold.log"
}

# fleet_books FILTER: as cloud, for bench-fleet.
fleet_books() {
    rm -f books
    kill -USR1 "$fleet" || fail "bench-fleet has ended"
    eventually test -e books
    jq -er "$1" books
}

[[ -d ${BENCH_BIN:-} ]] || fail "set BENCH_BIN to tests/bench of a build directory"
BENCH_BIN=$(realpath "$BENCH_BIN")
