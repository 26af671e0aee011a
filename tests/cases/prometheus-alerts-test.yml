# For `promtool test rules`.
rule_files: [../../etc/prometheus-alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="warmpool",instance="active"}', values: 1x20 0x20}
      - {series: 'up{job="warmpool",instance="standby"}', values: 0x41}
      - {series: 'warmpool_pool_longest_leaving_seconds{pool="htc-a"}', values: 0+60x41}
      - {series: 'warmpool_array_formula_failing{array="htc"}', values: 0x20 1x20}
    promql_expr_test:
      - expr: count(ALERTS)
        eval_time: 15m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="WarmpoolDaemonGone"}', value: 1}
          - {labels: '{alertname="WarmpoolVMsStuckLeaving"}', value: 1}
          - {labels: '{alertname="WarmpoolFormulaFailing"}', value: 1}
