# Alert rules for Prometheus. docs/operating.md says what to do about each.
groups:
  - name: queenside
    rules:
      - alert: QueensideOverloaded
        expr: rate(queenside_busy_seconds_total[1m]) / queenside_threads > 0.85
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "The threads of {{ $labels.instance }} are nearly always busy. Add workers."

      - alert: QueensideRefusing
        expr: sum without (reason) (rate(queenside_refusals_total{reason=~"overloaded|max_streams|max_connections"}[1m])) > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps turning calls away for lack of room."

      # The series begins with the first error, where `increase` would miss it.
      - alert: QueensideInternalErrors
        expr: queenside_tasks_total{result="internal"} unless queenside_tasks_total == queenside_tasks_total offset 15m
        labels: {severity: warning}
        annotations:
          summary: "A solver of {{ $labels.instance }} has failed. Its log has the cause."

      - alert: QueensideNoWorker
        expr: absent(queenside_threads)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No worker answers Prometheus.
