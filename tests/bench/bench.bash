# What the benchmarks share. Each finds the installed programs on PATH and those of this directory,
# which `make bench-programs` builds, in $BENCH_BIN.
set -euo pipefail
export LC_ALL=C

fail() {
    echo "${0##*/}: $*" >&2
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

[[ -d ${BENCH_BIN:-} ]] || fail "set BENCH_BIN to tests/bench of a build directory"
