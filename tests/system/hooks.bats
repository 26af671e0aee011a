#!/usr/bin/env bats
# The programs that slurmctld runs, started as it starts them, with no Slurm and a scripted daemon.

load waiting
export PAUSE=0.1

setup() {
    # Not BATS_TEST_TMPDIR, which can be too long for a socket's path.
    dir=$(mktemp -d /tmp/warmpool-hooks.XXXXXX)
    daemon=
    configure
    cat >"$dir/site" <<EOF
#!/bin/sh
printf '%s|' "\$@" "\$SLURM_RESUME_FILE" >>"$dir/site.log"
exit "\${SITE_STATUS:-0}"
EOF
    chmod +x "$dir/site"
}

teardown() {
    stop_daemon
    rm -rf "$dir"
}

# The arguments are further lines for the cluster section.
configure() {
    printf '%s\n' '[cluster test]' 'WarmPool.BatchEndpoint = http://127.0.0.1:1' \
        'WarmPool.BatchKeyFile = key' 'WarmPool.Socket = socket' "$@" \
        '[[nodearray htc]]' 'MaxCount = 1000' 'WarmPool.Formula = not a formula (' \
        >"$dir/warmpool.conf"
}

start_daemon() {
    "$BATS_TEST_DIRNAME/scripted-daemon" "$dir/socket" "$dir/requests" "$1" 3>&- &
    daemon=$!
    eventually test -S "$dir/socket"
}

stop_daemon() {
    [ -n "$daemon" ] || return 0
    kill "$daemon"
    wait "$daemon" || true
    daemon=
}

# hook NAME ARGUMENT...: the array `extra` holds further options and variables for env.
hook() {
    env -i "${extra[@]}" SLURM_CONF="$dir/slurm.conf" "$(command -v "warmpool-$1")" "${@:2}"
}

prolog() {
    local extra=(SLURM_JOB_ID=42 SLURM_JOB_NODELIST="$1" "${@:2}")
    hook prolog
}

holds() {
    [ "$(cat "$dir/$1")" = "$2" ]
}

# asked_about JOB NAMES: between them stands the time that the prolog has used.
asked_about() {
    [[ $(cat "$dir/requests") =~ ^prolog\ $1\ [0-9]+\ $2$ ]]
}

@test "each hook hands its names to the daemon, whatever the state of the formula" {
    start_daemon 'ok\n'
    hook resume 'htc-[1-1000]'
    hook suspend htc-2,htc-3 features
    hook resume-fail htc-7
    holds requests $'resume htc-[1-1000]\nsuspend htc-[2-3]\nresume-fail htc-7'
}

@test "a hook works with its standard descriptors closed" {
    start_daemon 'ok\n'
    hook resume htc-1,other <&- >&- 2>&-
    holds requests 'resume htc-1'
}

@test "an absent or refusing daemon is a message and status 1" {
    run hook resume htc-1
    [ "$status" -eq 1 ]
    [[ $output == *"warmpoold is not running"* ]]
    start_daemon 'error not today\n'
    run hook resume htc-1
    [ "$status" -eq 1 ]
    [[ $output == *"not today"* ]]
}

@test "other names go to the site's program, with Slurm's arguments and environment" {
    configure 'WarmPool.SiteResumeProgram = site'
    start_daemon 'ok\n'
    local extra=(SLURM_RESUME_FILE=/jobs.json SITE_STATUS=3)
    run hook resume 'gpu[1-2],htc-[1000-1001]' 'a b;c'
    [ "$status" -eq 3 ]
    holds requests 'resume htc-1000'
    holds site.log 'gpu[1-2],htc-1001|a b;c|/jobs.json|'
}

@test "the site's program runs with the daemon down or hung" {
    configure 'WarmPool.SiteSuspendProgram = site' 'WarmPool.SiteResumeFailProgram = site'
    hook suspend htc-1,a
    start_daemon ''
    run hook resume-fail htc-1,b
    [[ $output == *"no answer in time"* ]]
    holds site.log 'a||b||'
}

@test "the site's program inherits no blocked signal" {
    configure "WarmPool.SiteResumeProgram = $(command -v grep)"
    local extra=(--block-signal)
    run hook resume SigBlk /proc/self/status
    [[ $output =~ ^SigBlk:[[:space:]]*0+$ ]]
}

@test "a site's program that is missing, or is the hook itself, is an error" {
    configure 'WarmPool.SiteResumeProgram = absent' \
        "WarmPool.SiteSuspendProgram = $(command -v warmpool-suspend)"
    run hook resume other
    [ "$status" -eq 1 ]
    [[ $output == *"cannot run the site's program $dir/absent"* ]]
    run hook suspend other
    [ "$status" -eq 1 ]
    [[ $output == *"is this hook"* ]]
}

@test "a bad host list or configuration is named, and nothing is sent" {
    start_daemon 'ok\n'
    run hook resume 'htc-1,htc-[5-2]'
    [ "$status" -eq 1 ]
    [[ $output == *'"htc-[5-2]"'*backwards* ]]
    configure 'WarmPool.AgentPort = x'
    run hook resume htc-1
    [ "$status" -eq 1 ]
    [[ $output == *"warmpool.conf:5: "* ]]
    [ ! -e "$dir/requests" ]
}

@test "the prolog asks only about jobs with a node of ours" {
    start_daemon 'wait 60\nok\n'
    prolog 'gpu[1-2]'
    [ ! -e "$dir/requests" ]
    run prolog gpu1,htc-4
    [ "$status" -eq 0 ]
    [ -z "$output" ]
    asked_about 42 htc-4
}

@test "the prolog finds the configuration beside a link to it" {
    start_daemon 'ok\n'
    ln -s "$(command -v warmpool-prolog)" "$dir/link"
    env -i SLURM_JOB_ID=7 SLURM_JOB_NODELIST=htc-1 "$dir/link"
    asked_about 7 htc-1
}

@test "the site's prolog runs first, and its failure is passed on" {
    configure 'WarmPool.SitePrologProgram = site'
    start_daemon 'ok\n'
    run prolog htc-1 SITE_STATUS=7
    [ "$status" -eq 7 ]
    [ ! -e "$dir/requests" ]
    prolog htc-1
    holds site.log '||'
    asked_about 42 htc-1
}

@test "the prolog waits until the daemon dies, then lets the job go" {
    start_daemon 'wait 600\n'
    prolog htc-1 2>"$dir/messages" 3>&- &
    local waiting=$!
    eventually test -s "$dir/requests"
    kill -0 "$waiting"
    stop_daemon
    wait "$waiting"
    grep -q 'closed with no answer' "$dir/messages"
}

@test "the prolog fails open on a silent, late, refusing or garbled daemon" {
    for reply in '' 'wait 1\n' 'error too many\n' 'what\n'; do
        start_daemon "$reply"
        run prolog htc-1
        [ "$status" -eq 0 ]
        [[ $output == *"not waiting for the nodes"* ]]
        stop_daemon
        rm "$dir/socket"
    done
}

@test "the prolog fails open with no daemon, a bad host list or a bad configuration" {
    prolog htc-1
    prolog 'htc-['
    hook prolog
    configure nonsense
    prolog htc-1
}

@test "every hook has --help, and wrong usage is status 2" {
    for name in resume suspend resume-fail prolog; do
        hook "$name" --help | grep -q "^Usage: warmpool-$name"
        run hook "$name" --wrong
        [ "$status" -eq 2 ]
    done
}

@test "no hook links libslurm, libcurl or libevent" {
    for name in resume suspend resume-fail prolog; do
        run ldd "$(command -v "warmpool-$name")"
        [[ $output == *libc.so* ]]
        [[ ! $output =~ libslurm|libcurl|libevent ]]
    done
}
