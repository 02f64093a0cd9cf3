# Prometheus alert rules for Millrace. They expect each cluster to be one job whose name starts with "millrace".
# Every node reports each query for the whole cluster, hence "max by (job, query)".
groups:
  - name: millrace-queries
    rules:
      - alert: MillraceQueryFailing
        expr: max by (job, query) (millrace_query_state{state="error"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.query }} keeps failing. SHOW QUERIES says why."
      - alert: MillraceQueryBehind
        expr: >
          max by (job, query) (millrace_query_lag_seconds) > 300
          unless on (job, query) millrace_query_state{state=~"paused|error"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.query }} is over five minutes behind its input."
      - alert: MillraceQueryBlocked
        expr: >
          max by (job, query) (millrace_query_blocked_records) > 0
          and max by (job, query) (increase(millrace_query_records_in_total[5m])) == 0
          unless on (job, query) millrace_query_state{state!="running"} == 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.query }} waits behind an open transaction. See kafka-transactions.sh find-hanging."
      - alert: MillraceRecordsSkipped
        expr: >
          max by (job, query, reason) (increase(millrace_query_skipped_total[10m]))
          > on (job, query) group_left 0.01 * max by (job, query) (increase(millrace_query_records_in_total[10m]))
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.query }} skips over 1% of its records as {{ $labels.reason }}."

  - name: millrace-nodes
    rules:
      - alert: MillraceNodeDown
        expr: up{job=~"millrace.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      - alert: MillraceNodeUnhealthy
        expr: millrace_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} is unhealthy. Its /healthcheck says why."
      - alert: MillraceRebalancing
        expr: max by (job) (increase(millrace_rebalances_total[5m])) > 0
        for: 45m
        labels: {severity: warning}
        annotations:
          summary: "The slots of {{ $labels.job }} keep moving. Look for a node that restarts or pauses."
      - alert: MillraceTransactionsFailing
        expr: increase(millrace_transactions_seconds_count{outcome="failed"}[5m]) > 2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps redoing work that it could not commit. Its log says why."
      - alert: MillraceDiskFilling
        expr: disk_free_bytes / disk_total_bytes < 0.15 and on (job, instance) millrace_healthy
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The data directory of {{ $labels.instance }} has under 15% free."
      - alert: MillraceStateWritesStalled
        expr: avg_over_time(millrace_rocksdb_stalled[10m]) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "The disk of {{ $labels.instance }} cannot keep up with its state."
      - alert: MillraceMemoryOverBudget
        expr: millrace_memory_resident_bytes > 1.1 * millrace_memory_budget_bytes
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes more memory than --memory allows."
