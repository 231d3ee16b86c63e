# Prometheus rules for Dakik. Scrape every replica under one job: a replica's metrics cover only its own work.
groups:
  - name: dakik-targets
    rules:
      # The pattern matches both spellings of the bucket, since Prometheus 3 stores the bound 5 as 5.0.
      # The threshold is 0.5 because increase() extrapolates, so one late run counts as roughly 1.
      - alert: DakikDriftOverTarget
        expr: |
          sum by (job) (increase(dakik_run_drift_seconds_count[10m]))
            - sum by (job) (increase(dakik_run_drift_seconds_bucket{le=~"5|5.0"}[10m])) > 0.5
        labels: {severity: warning}
        annotations:
          summary: Runs were more than 5 s late.
          description: Look for a failover, a burst, or a slow database.

      - alert: DakikSuccessUnderTarget
        expr: |
          sum by (job) (increase(dakik_runs_ended_total{outcome="acked"}[1h]))
            / sum by (job) (increase(dakik_runs_ended_total{outcome=~"acked|faulted"}[1h])) <= 0.99
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $value | humanizePercentage }} of runs succeeded in the last hour.'
          description: The failed runs say why. If they are all ACK_TIMEOUT, look at the gateway.

      - alert: DakikDuplicatesOverTarget
        expr: |
          sum by (job) (increase(dakik_duplicate_occurrences_total[1h]))
            / sum by (job) (increase(dakik_duplicate_occurrences_total[1h]) + increase(dakik_run_drift_seconds_count[1h])) >= 0.001
        labels: {severity: warning}
        annotations:
          summary: Occurrences came due although they already had a run.
          description: None was sent twice. Check the database's clock.

      - alert: DakikLatencyOverTarget
        expr: |
          sum by (job) (increase(dakik_dispatch_latency_seconds_bucket{le="0.2"}[10m]))
            / sum by (job) (increase(dakik_dispatch_latency_seconds_count[10m])) < 0.95
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Only {{ $value | humanizePercentage }} of commands reach a gateway or a broker within 200 ms.
          description: Look for a slow database, gateway or broker.

  - name: dakik-health
    rules:
      - alert: DakikAbsent
        expr: absent(dakik_leader)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica of Dakik can be scraped.
          description: If none is running, nothing is being sent.

      - alert: DakikNoLeader
        expr: sum by (job) (dakik_leader) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica leads, so nothing is being sent.
          description: Most likely the database is out of reach. See /readyz and the log.

      - alert: DakikCannotWrite
        expr: min by (job) (dakik_database_writable) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A replica cannot write to the database.
          description: Its /readyz says why.

      - alert: DakikWrittenOff
        expr: max by (job) (dakik_write_off_hold) == 1
        labels: {severity: critical}
        annotations:
          summary: The database has gone back in time, and everything is on hold.
          description: dakik status says what to resume.

      - alert: DakikDatabaseClockJumped
        expr: max by (job) (dakik_database_clock_jumped) == 1
        labels: {severity: warning}
        annotations:
          summary: The database's clock has jumped.
          description: dakik status says how far. If it is wrong, put it right within the hour.

      - alert: DakikClocksDisagree
        expr: max by (job) (abs(dakik_clock_offset_seconds)) > 2
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A replica's clock is more than 2 s from the database's.
          description: Dakik goes by the database's, so check that one first.

      - alert: DakikDutyFailing
        expr: sum by (job, duty) (increase(dakik_duty_failures_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The duty {{ $labels.duty }} keeps failing.
          description: The leader's log says why, under "a duty failed".

      # These run once a night, so the rule above would never see them fail twice.
      - alert: DakikNightlyDutyFailed
        expr: sum by (job, duty) (increase(dakik_duty_failures_total{duty=~"retention|unserved-brokers"}[1d])) > 0
        labels: {severity: warning}
        annotations:
          summary: The nightly duty {{ $labels.duty }} has failed.
          description: The leader's log says why, under "a duty failed".

      - alert: DakikBrokerDown
        expr: max by (job, broker, direction) (dakik_broker_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The broker {{ $labels.broker }} is down for {{ $labels.direction }}.
          description: dakik status shows the error and the backlog.

      - alert: DakikBrokerWarning
        expr: max by (job, broker, direction) (dakik_broker_warning) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The broker {{ $labels.broker }} may be losing messages.
          description: dakik status says how.

      # An undo that failed may have left a pump running. The alert ends after an hour, whether or not somebody has come.
      - alert: DakikExecutionNeedsOperator
        expr: sum by (job, status) (increase(dakik_workflow_executions_settled_total{status=~"held|compensation_failed"}[1h])) > 0
        labels: {severity: critical}
        annotations:
          summary: An execution has become {{ $labels.status }}, and waits for an operator.
          description: Find it with dakik execution list, and redrive it once the cause is put right.

      # Every replica gives the whole cluster's count, hence max. The severity is the alert's own.
      - alert: DakikAlertOpen
        expr: max by (job, kind, cause, severity) (dakik_alerts_open) > 0
        for: 1m
        annotations:
          summary: 'Dakik has open alerts of the cause {{ $labels.cause }}: {{ $value }}.'
          description: The panel's overview and dakik alert list name what they are about, and say what to do.
