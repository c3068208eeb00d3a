# For `promtool test rules`. A case with no exp_alerts expects none.
rule_files: [../../deploy/alerts.yml]
evaluation_interval: 15s
tests:
  - name: a full worker fires, and a half-idle one does not
    interval: 15s
    input_series:
      - {series: 'queenside_threads{instance="full"}', values: 2x40}
      - {series: 'queenside_busy_seconds_total{instance="full"}', values: 0+29x40}
      - {series: 'queenside_threads{instance="half"}', values: 2x40}
      - {series: 'queenside_busy_seconds_total{instance="half"}', values: 0+15x40}
    alert_rule_test:
      - alertname: QueensideOverloaded
        eval_time: 1m
      - alertname: QueensideOverloaded
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: full, severity: warning}
            exp_annotations: {summary: "The threads of full are nearly always busy. Add workers."}
      - alertname: QueensideNoWorker
        eval_time: 10m
      - alertname: QueensideNoWorker
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No worker answers Prometheus."}

  - name: only refusals for lack of room count
    interval: 15s
    input_series:
      - {series: 'queenside_refusals_total{instance="full", reason="overloaded"}', values: 0+9x40}
      - {series: 'queenside_refusals_total{instance="locked", reason="unauthenticated"}', values: 0+9x40}
    alert_rule_test:
      - alertname: QueensideRefusing
        eval_time: 4m
        exp_alerts:
          - exp_labels: {instance: full, severity: warning}
            exp_annotations: {summary: "full keeps turning calls away for lack of room."}

  - name: the first internal error fires, and then passes
    interval: 1m
    input_series:
      - {series: 'queenside_tasks_total{instance="a", kind="mate", result="internal"}', values: _x4 1x40}
      - {series: 'queenside_tasks_total{instance="a", kind="mate", result="found"}', values: 0+5x44}
    alert_rule_test:
      - alertname: QueensideInternalErrors
        eval_time: 6m
        exp_alerts:
          - exp_labels: {instance: a, kind: mate, result: internal, severity: warning}
            exp_annotations: {summary: "A solver of a has failed. Its log has the cause."}
      - alertname: QueensideInternalErrors
        eval_time: 30m
