# Alerts for one ledger, whose replicas are scraped as the job "berth".
groups:
  - name: berth-service
    rules:
      - alert: BerthDown
        expr: absent(berth_ledger_ready{job="berth"} == 1)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No replica of Berth is both reachable and ready."
          runbook: docs/operations.md#berthdown

      - alert: BerthReplicaUnreachable
        expr: up{job="berth"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus can't scrape {{ $labels.instance }}."
          runbook: docs/operations.md#berthreplicaunreachable

      - alert: BerthReplicaNotReady
        expr: berth_ledger_ready{job="berth"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The snapshot of {{ $labels.instance }} is not fit to serve."
          runbook: docs/operations.md#berthreplicanotready

      - alert: BerthLedgerFailing
        expr: rate(berth_ledger_failures_total{job="berth"}[2m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Transactions of {{ $labels.instance }} keep failing."
          runbook: docs/operations.md#berthledgerfailing

      - alert: BerthServerErrors
        expr: |-
          sum by (job) (rate(http_server_requests_seconds_count{job="berth", uri!~"/actuator.*", status=~"5.."}[5m]))
            / sum by (job) (rate(http_server_requests_seconds_count{job="berth", uri!~"/actuator.*"}[5m])) > 0.05
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls get a 5xx."
          runbook: docs/operations.md#berthservererrors

      - alert: BerthCommitsSlow
        expr: histogram_quantile(0.99, sum by (job, le) (rate(berth_ledger_commit_seconds_bucket{job="berth"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The slowest 1% of commits take over {{ $value | humanizeDuration }}."
          runbook: docs/operations.md#berthcommitsslow

      - alert: BerthHeapNearlyFull
        expr: jvm_gc_live_data_size_bytes{job="berth"} / (jvm_gc_max_data_size_bytes{job="berth"} > 0) > 0.85
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Live data fills {{ $value | humanizePercentage }} of the heap of {{ $labels.instance }}."
          runbook: docs/operations.md#berthheapnearlyfull

      - alert: BerthRestoreUnconfirmed
        expr: max by (job) (berth_ledger_restore_unconfirmed{job="berth"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The ledger was restored, and places no job until an admin confirms it."
          runbook: docs/operations.md#berthrestoreunconfirmed

      - alert: BerthKubernetesStalled
        expr: berth_kubernetes_reconcile_age_seconds{job="berth"} > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} last caught up with Kubernetes {{ $value | humanizeDuration }} ago."
          runbook: docs/operations.md#berthkubernetesstalled

  # Every replica reports the whole fleet, so these take the max over replicas.
  - name: berth-fleet
    rules:
      - alert: BerthLeasesExpired
        expr: max by (job) (berth_allocations{job="berth", state="expired"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Allocations that hold devices past their lease: {{ $value }}."
          runbook: docs/operations.md#berthleasesexpired

      - alert: BerthHeldDevicesUnhealthy
        expr: max by (job, resource, type) (berth_devices_degraded{job="berth"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Unhealthy {{ $labels.resource }} devices that jobs hold: {{ $value }}."
          runbook: docs/operations.md#berthhelddevicesunhealthy

      - alert: BerthNodesConflicted
        expr: max by (job) (berth_nodes{job="berth", status="conflicted"}) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Nodes whose last scan lacks a held device: {{ $value }}."
          runbook: docs/operations.md#berthnodesconflicted

      - alert: BerthManyDevicesUnhealthy
        expr: |-
          max by (job, resource, type) (berth_devices{job="berth", state="unhealthy"})
            / sum by (job, resource, type) (max by (job, resource, type, state) (berth_devices{job="berth"})) > 0.1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the {{ $labels.type }} {{ $labels.resource }} devices are unhealthy."
          runbook: docs/operations.md#berthmanydevicesunhealthy
