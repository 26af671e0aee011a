# shellcheck shell=bash

# eventually COMMAND...: tries it every $PAUSE seconds. The limit only ends a test that has failed;
# nothing is meant to come near it.
eventually() {
    local deadline=$((SECONDS + ${PATIENCE:-180}))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || { echo "never true: $*" >&2 && return 1; }
        sleep "${PAUSE:-0.3}"
    done
}
