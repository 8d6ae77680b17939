# Prometheus alerting rules for Millrace. The thresholds are starting points.
# Replicas report the same depths for a queue on AWS, so those are read with `max`, never `sum`.
groups:
  - name: millrace
    rules:
      - alert: MillraceDeadLetters
        expr: max by (connection, queue) (millrace_dead_letters) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} holds {{ $value }} dead letters"
          description: See why with `millrace queue peek` or in the console, mend the cause, and redrive them.

      - alert: MillraceBacklogGrowing
        expr: |
          max by (connection, queue) (millrace_queue_messages{state="visible"}) > 1000
          and max by (connection, queue) (deriv(millrace_queue_messages{state="visible"}[10m])) > 0
          unless on (connection, queue) millrace_dead_letters
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.queue }} has {{ $value }} messages waiting, and is still growing"
          description: Look for the slowest step, and at `rate` and `concurrency`, or add replicas.

      - alert: MillraceMessagesLate
        expr: |
          sum by (pipeline) (rate(millrace_message_age_seconds_sum[5m]))
          / sum by (pipeline) (rate(millrace_message_age_seconds_count[5m])) > 1800
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.pipeline }} gets messages {{ $value | humanizeDuration }} after they were sent"
          description: It is working through a backlog. Messages that outlast the queue's retention are lost.

      - alert: MillraceManyFailures
        expr: |
          sum by (pipeline) (rate(millrace_messages_total{outcome="failed"}[5m]))
          / sum by (pipeline) (rate(millrace_messages_total[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the runs of {{ $labels.pipeline }} fail"
          description: millrace_failures_total has the step and the type of the error.

      - alert: MillraceOutage
        expr: millrace_pipeline_state{state="outage"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} has stopped polling, because a service that it calls is down"
          description: It resumes by itself once the service is back. The log names the service.

      - alert: MillraceNotPolling
        expr: millrace_pipeline_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.pipeline }} cannot reach its source"
          description: /readyz has the type of the error, and the log has its cause and fix.

      - alert: MillraceReloadFailed
        expr: millrace_last_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} runs an older file than the one on disk"
          description: It may not start again with this file. The log has the problems.

      - alert: MillraceStoreFull
        expr: millrace_store_full == 1
        labels: {severity: critical}
        annotations:
          summary: "The embedded broker of {{ $labels.instance }} refuses sends for want of disk space"
          description: Free some space, or consume or purge a queue. It recovers by itself.
