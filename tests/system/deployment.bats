#!/usr/bin/env bats
# An administrator's first day: from a CycleCloud template to a finished job. The sandbox lends
# only the controller's services and the emulator; the rest of its configuration is replaced.
# shellcheck disable=SC2016 # $Name is the template's, and the job's shell expands its own.

load cluster

write_template() {
    cat >template.txt <<'END'
[cluster Slurm]
    [[node defaults]]
    SubnetId = $SubnetId
    ImageName = cycle.image.ubuntu22

        [[[configuration cyclecloud.mounts.tools]]]
        type = nfs
        mountpoint = /warmpool-test/tools
        export_path = /tools

    [[node scheduler]]
    MachineType = Standard_D4s_v3

    [[nodearray htc]]
    MachineType = $Size
    MaxCoreCount = 2

        [[[configuration]]]
        slurm.partition = cloud
        slurm.hpc = false

[parameters General]
    [[parameter SubnetId]]
    [[parameter Size]]
    DefaultValue = Standard_F2s_v2
END
    echo '{"SubnetId": "group/network/compute"}' >parameters.json
}

write_configuration() {
    local account
    account=$(sed -n '/^WarmPool\./p' "$WARMPOOL_CONF")
    cat >"$WARMPOOL_CONF" <<END
[cluster demo]
$account
WarmPool.Template = $PWD/template.txt
WarmPool.Parameters = $PWD/parameters.json
WarmPool.SubscriptionId = 00000000-0000-4000-8000-000000000003

    [[nodearray htc]]
    WarmPool.IdleTime = 3s
    WarmPool.FormulaInterval = 2s
    WarmPool.NodeSetup = /warmpool-test/tools/setup
END
    mkdir -p "$WARMPOOL_SANDBOX/shares/tools"
    printf '#!/bin/sh\necho "$AZ_BATCH_NODE_ID" >>%s/prepared\n' "$PWD" |
        install -m 755 /dev/stdin "$WARMPOOL_SANDBOX/shares/tools/setup"
}

# The prolog keeps the sandbox's path, because slurm.conf is not in /etc/slurm.
include_generated_lines() {
    local port
    port=$(sed -nE 's/^NodeName=htc-1 .*Port=([0-9]+).*/\1/p' "$SLURM_CONF")
    warmpool generate slurm | grep -v ^PrologSlurmctld >generated.conf
    sed -i -E "/^($(sed -nE 's/^(\w+)=.*/\1/p' generated.conf | paste -sd'|'))=/d" "$SLURM_CONF"
    printf '%s\n' "SlurmdPort=$port" "Include $PWD/generated.conf" >>"$SLURM_CONF"
    scontrol reconfigure
}

@test "a template leads to a finished job, with Entra tokens and the real start task" {
    start_cluster --auth client-secret --no-pools --set MaxCount=1 --node-cpus 2
    write_template
    write_configuration
    include_generated_lines

    run -1 warmpool doctor
    [[ $output == *"fix: warmpool pool create htc"* ]]
    warmpool pool create
    fault kill-daemon
    eventually warmpool doctor

    fault revoke-tokens
    submit --partition cloud true
    all_ran_once 1
    [[ $(cut -d' ' -f3 finished) == "$(<prepared)" ]]
    returns_to_zero
    cloud '.bought == 1 and .tokens_refused > 0'
}
