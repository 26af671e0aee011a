# Example alert rules. They expect the daemon to be scraped under the job name "warmpool".
groups:
  - name: warmpool
    rules:
      # Any one will do, because a standby daemon serves nothing until it takes over.
      - alert: WarmpoolDaemonGone
        expr: absent(up{job="warmpool"} == 1)
        for: 3m
        labels: {severity: page}
        annotations:
          summary: No warmpool daemon answers, so no VM is bought or removed.
      - alert: WarmpoolVMsStuckLeaving
        expr: warmpool_pool_longest_leaving_seconds > 1800
        labels: {severity: page}
        annotations:
          summary: A VM has been leaving pool {{ $labels.pool }} for over 30 minutes, and may be billed.
      - alert: WarmpoolFormulaFailing
        expr: warmpool_array_formula_failing == 1
        for: 10m
        labels: {severity: page}
        annotations:
          summary: The formula of array {{ $labels.array }} fails; `warmpool status` has the error.
      - alert: WarmpoolSlurmFailing
        expr: warmpool_slurm_failing == 1
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The daemon has trouble with Slurm, so idle VMs may stay billed.
      - alert: WarmpoolCloudFailing
        expr: >
          rate(warmpool_cloud_call_failures_total[10m]) / rate(warmpool_cloud_calls_total[10m]) > 0.5
        for: 10m
        labels: {severity: page}
        annotations:
          summary: Most calls to Batch for array {{ $labels.array }} fail.
      - alert: WarmpoolNewVMsFailing
        expr: warmpool_pool_tripped == 1
        labels: {severity: page}
        annotations:
          summary: New VMs of pool {{ $labels.pool }} keep failing, so buying there has stopped.
      - alert: WarmpoolBudgetSpent
        expr: warmpool_array_over_budget == 1
        labels: {severity: page}
        annotations:
          summary: Array {{ $labels.array }} has reached MaxSpendPerDay, and buys nothing until midnight UTC.
      - alert: WarmpoolArrayShort
        expr: warmpool_array_short == 1 unless warmpool_array_paused == 1
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: Array {{ $labels.array }} cannot have the VMs it wants; `warmpool status` says why.
      - alert: WarmpoolStoreFailing
        expr: warmpool_store_failing == 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: The store cannot be written, so costs and events go unrecorded.
      - alert: WarmpoolVMPinnedForADay
        expr: warmpool_array_pinned_vms > 0
        for: 1d
        labels: {severity: ticket}
        annotations:
          summary: Array {{ $labels.array }} has had a pinned VM for a day, and it is billed.
