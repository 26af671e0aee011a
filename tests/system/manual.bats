#!/usr/bin/env bats
# The man pages and bash completion, against what the installed programs say of themselves.

bats_require_minimum_version 1.5.0

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    prefix=$(dirname "$(dirname "$(command -v warmpool)")")
    pages=$BATS_TEST_DIRNAME/../../doc/man
    # shellcheck disable=SC1091
    source "$prefix/share/bash-completion/completions/warmpool"
}

# Every command below these words, one a line.
commands_under() {
    local word
    for word in $(warmpool "$@" --help | awk '/^$/ { on = 0 } on { print $1 } /^Commands:/ { on = 1 }'); do
        commands_under "$@" "$word" | grep . || echo "$@" "$word"
    done
}

# completions WORD...: what Tab offers for the last word. A prompt has no errexit.
completions() (
    set +eET
    trap - ERR DEBUG
    COMP_WORDS=("$@")
    COMP_CWORD=$(($# - 1))
    _warmpool
    echo "${COMPREPLY[*]}"
)

@test "every command is in the man page, and completes" {
    local command words count=0
    while read -r command; do
        echo "$command"
        grep -q "^\*${command}[* ]" "$pages/warmpool.1.scd"
        read -ra words <<<"$command"
        [[ " $(completions warmpool "${words[@]}") " == *" ${words[-1]} "* ]]
        count=$((count + 1))
    done < <(commands_under)
    ((count >= 20))
}

@test "every program has an installed man page" {
    command -v scdoc || skip "scdoc is not installed"
    local program
    for program in "$prefix"/{bin,sbin}/warmpool* spank_warmpool warmpool.conf warmpool-formula; do
        grep -q '^\.TH' "$prefix"/share/man/man?/"${program##*/}".?
    done
}

@test "options complete, and so do files" {
    touch queue.formula
    [ "$(completions warmpool formula replay --in)" = "--interval" ]
    [ "$(completions warmpool --json formula li)" = "lint" ]
    [ "$(completions warmpool formula lint qu)" = "queue.formula" ]
    [ "$(completions warmpool config '')" = "show" ]
    [ "$(completions warmpool config show '')" = "" ]
    [ "$(completions warmpool generate g)" = "gres" ]
    [ "$(completions warmpool -c qu)" = "queue.formula" ]
    [ "$(completions warmpool formula replay --since '')" = "" ]
    [ "$(completions warmpool simulate qu)" = "queue.formula" ]
    [ "$(completions warmpool simulate --history qu)" = "queue.formula" ]
    [ "$(completions warmpool simulate --policy '')" = "stock warmpool" ]
    [ "$(completions warmpool-sandbox '')" = "run cloud fault" ]
    [ "$(completions warmpool-sandbox run --bo)" = "--boot" ]
    [ "$(completions warmpool-sandbox fault pre)" = "preempt" ]
}

@test "arrays, pools and node names complete" {
    mkdir state
    sqlite3 state/warmpool.db <"$BATS_TEST_DIRNAME/../cases/store-format-1.sql"
    printf '%s\n' '[cluster demo]' 'WarmPool.BatchEndpoint = http://127.0.0.1:1' \
        'WarmPool.BatchAccount = demo' 'WarmPool.BatchKeyFile = key' 'WarmPool.StateDir = state' \
        'WarmPool.Socket = sock' '[[nodearray htc]]' 'MaxCount = 16' '[[nodearray gpu]]' \
        'MaxCount = 2' >my.conf
    [ "$(completions warmpool -c my.conf nodes --array '')" = "gpu htc" ]
    [ "$(completions warmpool -c my.conf events --array = h)" = "htc" ]
    [ "$(completions warmpool -c my.conf prewarm g)" = "gpu" ]
    [ "$(completions warmpool -c my.conf pool retire h)" = "htc-a htc-b" ]
    [ "$(completions warmpool -c my.conf why htc-1)" = "htc-10" ]
    [ "$(completions warmpool -c my.conf nodes g)" = "gpu-1" ]
    [ "$(completions warmpool -c my.conf release --force g)" = "gpu-1" ]
    [ "$(completions warmpool -c absent.conf why '')" = "" ]
}
