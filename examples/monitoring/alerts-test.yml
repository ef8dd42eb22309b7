# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a service with small, passing troubles raises nothing
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'up{job="berth", instance="a"}'
        values: 1x42 0 0 0 1x15
      - series: 'berth_ledger_failures_total{job="berth", instance="a"}'
        values: 0x41 3x18
      - series: 'http_server_requests_seconds_count{job="berth", instance="a", uri="/placements", status="200"}'
        values: 0+100x60
      - series: 'http_server_requests_seconds_count{job="berth", instance="a", uri="/placements", status="503"}'
        values: 0+1x60
      - series: 'http_server_requests_seconds_count{job="berth", instance="a", uri="/actuator/health/**", status="503"}'
        values: 0+100x60
      - series: 'berth_ledger_commit_seconds_bucket{job="berth", instance="a", le="0.1"}'
        values: 0+100x60
      - series: 'berth_ledger_commit_seconds_bucket{job="berth", instance="a", le="1.0"}'
        values: 0+100x60
      - series: 'berth_ledger_commit_seconds_bucket{job="berth", instance="a", le="+Inf"}'
        values: 0+100x60
      - series: 'jvm_gc_live_data_size_bytes{job="berth", instance="a"}'
        values: 50x60
      - series: 'jvm_gc_max_data_size_bytes{job="berth", instance="a"}'
        values: 100x60
      - series: 'berth_ledger_restore_unconfirmed{job="berth", instance="a"}'
        values: 0x60
      - series: 'berth_kubernetes_reconcile_age_seconds{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_allocations{job="berth", instance="a", state="expired"}'
        values: 0x60
      - series: 'berth_allocations{job="berth", instance="b", state="expired"}'
        values: 0x60
      - series: 'berth_devices_degraded{job="berth", instance="a", resource="gpu", type="h100"}'
        values: 0x60
      - series: 'berth_devices_degraded{job="berth", instance="b", resource="gpu", type="h100"}'
        values: 0x60
      - series: 'berth_nodes{job="berth", instance="a", status="conflicted"}'
        values: 0x60
      - series: 'berth_nodes{job="berth", instance="b", status="conflicted"}'
        values: 0x60
      - series: 'berth_devices{job="berth", instance="a", resource="gpu", type="h100", state="unhealthy"}'
        values: 8x60
      - series: 'berth_devices{job="berth", instance="b", resource="gpu", type="h100", state="unhealthy"}'
        values: 8x60
      - series: 'berth_devices{job="berth", instance="a", resource="gpu", type="h100", state="free"}'
        values: 92x60
      - series: 'berth_devices{job="berth", instance="b", resource="gpu", type="h100", state="free"}'
        values: 92x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []

  - name: no replica answers
    interval: 1m
    input_series:
      - series: 'up{job="berth", instance="a"}'
        values: 0x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthDown"}', value: 1}
          - {labels: '{alertname="BerthReplicaUnreachable"}', value: 1}

  - name: every replica is stale
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 0x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthDown"}', value: 1}
          - {labels: '{alertname="BerthReplicaNotReady"}', value: 1}

  - name: one stale replica of two is no outage
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_ledger_ready{job="berth", instance="b"}'
        values: 0x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthReplicaNotReady"}', value: 1}

  - name: the disk is full
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_ledger_failures_total{job="berth", instance="a"}'
        values: 0+5x60
      - series: 'http_server_requests_seconds_count{job="berth", instance="a", uri="/placements", status="200"}'
        values: 0+100x60
      - series: 'http_server_requests_seconds_count{job="berth", instance="a", uri="/placements", status="503"}'
        values: 0+20x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthLedgerFailing"}', value: 1}
          - {labels: '{alertname="BerthServerErrors"}', value: 1}

  - name: commits are slow
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_ledger_commit_seconds_bucket{job="berth", instance="a", le="0.1"}'
        values: 0+50x60
      - series: 'berth_ledger_commit_seconds_bucket{job="berth", instance="a", le="1.0"}'
        values: 0+100x60
      - series: 'berth_ledger_commit_seconds_bucket{job="berth", instance="a", le="+Inf"}'
        values: 0+100x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthCommitsSlow"}', value: 1}

  - name: the heap is too small
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'jvm_gc_live_data_size_bytes{job="berth", instance="a"}'
        values: 90x60
      - series: 'jvm_gc_max_data_size_bytes{job="berth", instance="a"}'
        values: 100x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthHeapNearlyFull"}', value: 1}

  - name: a restore waits, and two replicas raise one alert
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_ledger_restore_unconfirmed{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_ledger_restore_unconfirmed{job="berth", instance="b"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthRestoreUnconfirmed"}', value: 1}

  - name: the API server is away
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_kubernetes_reconcile_age_seconds{job="berth", instance="a"}'
        values: 0+60x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthKubernetesStalled"}', value: 1}

  - name: the fleet is unwell, and two replicas raise each alert once
    interval: 1m
    input_series:
      - series: 'berth_ledger_ready{job="berth", instance="a"}'
        values: 1x60
      - series: 'berth_allocations{job="berth", instance="a", state="expired"}'
        values: 1x60
      - series: 'berth_allocations{job="berth", instance="b", state="expired"}'
        values: 1x60
      - series: 'berth_devices_degraded{job="berth", instance="a", resource="gpu", type="h100"}'
        values: 1x60
      - series: 'berth_devices_degraded{job="berth", instance="b", resource="gpu", type="h100"}'
        values: 1x60
      - series: 'berth_nodes{job="berth", instance="a", status="conflicted"}'
        values: 1x60
      - series: 'berth_nodes{job="berth", instance="b", status="conflicted"}'
        values: 1x60
      - series: 'berth_devices{job="berth", instance="a", resource="gpu", type="h100", state="unhealthy"}'
        values: 12x60
      - series: 'berth_devices{job="berth", instance="b", resource="gpu", type="h100", state="unhealthy"}'
        values: 12x60
      - series: 'berth_devices{job="berth", instance="a", resource="gpu", type="h100", state="free"}'
        values: 88x60
      - series: 'berth_devices{job="berth", instance="b", resource="gpu", type="h100", state="free"}'
        values: 88x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="BerthLeasesExpired"}', value: 1}
          - {labels: '{alertname="BerthHeldDevicesUnhealthy"}', value: 1}
          - {labels: '{alertname="BerthNodesConflicted"}', value: 1}
          - {labels: '{alertname="BerthManyDevicesUnhealthy"}', value: 1}
