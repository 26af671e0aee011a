#!/usr/bin/env bats
# What happens to many names at once takes few calls to Batch and Slurm.
# shellcheck disable=SC2016 # A formula's $ is its own.

load cluster

node_updates() {
    sdiag | awk '$1 == "REQUEST_UPDATE_NODE" { sub(/.*count:/, ""); n = $1 } END { print n + 0 }'
}

has_names_up() {
    [[ $(sinfo -h -N -o %T | grep -cx idle) == "$1" ]]
}

@test "1,000 names are held in one update, and resumed together take three resizes at most" {
    start_cluster --boot 7200 --set MaxCount=2000 \
        --set 'Formula=$TargetDedicatedNodes = min(1000, max(0, $PendingTasks.GetSample(1)))'
    eventually state '.arrays[0].held == 1000'
    [[ $(node_updates) == 1 ]]
    scontrol update nodename="$(sinfo -h -o '%T %N' | awk '$1 == "idle~" { print $2 }')" \
        state=power_up
    eventually cloud '.allocating == 1000'
    cloud '.resizes + .stops + .refusals <= 3'
}

@test "names resumed together get the addresses of spares in one update" {
    start_cluster --set MaxCount=6 --set 'Formula=$TargetDedicatedNodes = 6'
    eventually has_spares 6
    before=$(node_updates)
    scontrol update 'nodename=htc-[1-6]' state=power_up
    eventually has_names_up 6
    # The other is scontrol's own.
    [[ $(node_updates) == $((before + 2)) ]]
}
