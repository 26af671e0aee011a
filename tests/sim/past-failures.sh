#!/bin/sh
# Seeds beyond the first thousand that have found a fault.
set -e
# A wide job was handed back for ever, and its one VM never idled out under a formula on CPU use.
tests/sim/fault-sim --seed 6739
# A new daemon gave a suspended name a second VM, because its first listing lacked the first.
tests/sim/fault-sim --seed 25384
# A slurmd registered just after ResumeTimeout, as its VM was being taken from the name.
tests/sim/fault-sim --seed 87358
# A name was drained between its suspension and the end of its slurmd, and its VM served again.
tests/sim/fault-sim --seed 152253
