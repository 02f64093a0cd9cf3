# promtool test rules alerts-test.yml
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'millrace_query_state{job="millrace", instance="a", query="BROKEN", state="error"}', values: 1x30}
      - {series: 'millrace_query_state{job="millrace", instance="b", query="BROKEN", state="error"}', values: 1x30}
      - {series: 'millrace_query_state{job="millrace", instance="a", query="RESTING", state="paused"}', values: 1x30}
      - {series: 'millrace_query_state{job="millrace", instance="a", query="SLOW", state="paused"}', values: 0x30}
      - {series: 'millrace_query_lag_seconds{job="millrace", instance="a", query="RESTING"}', values: 0+60x30}
      - {series: 'millrace_query_lag_seconds{job="millrace", instance="a", query="SLOW"}', values: 0+60x30}
      - {series: 'millrace_query_records_in_total{job="millrace", instance="a", query="SLOW"}', values: 0+1000x30}
      - {series: 'millrace_query_records_in_total{job="millrace", instance="a", query="STUCK"}', values: 7x30}
      - {series: 'millrace_query_blocked_records{job="millrace", instance="a", query="SLOW"}', values: 5x30}
      - {series: 'millrace_query_blocked_records{job="millrace", instance="a", query="STUCK"}', values: 5x30}
      - {series: 'millrace_query_skipped_total{job="millrace", instance="a", query="SLOW", reason="late"}', values: 0+1x30}
      - {series: 'millrace_query_skipped_total{job="millrace", instance="a", query="SLOW", reason="unreadable"}', values: 0+50x30}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 25m
        exp_samples:
          - {value: 1, labels: 'ALERTS{alertname="MillraceQueryFailing", alertstate="firing", job="millrace", query="BROKEN", severity="critical"}'}
          - {value: 1, labels: 'ALERTS{alertname="MillraceQueryBehind", alertstate="firing", job="millrace", query="SLOW", severity="warning"}'}
          - {value: 1, labels: 'ALERTS{alertname="MillraceQueryBlocked", alertstate="firing", job="millrace", query="STUCK", severity="critical"}'}
          - {value: 1, labels: 'ALERTS{alertname="MillraceRecordsSkipped", alertstate="firing", job="millrace", query="SLOW", reason="unreadable", severity="warning"}'}
