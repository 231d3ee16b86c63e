# For promtool test rules. Each case has one job that meets the rule's target, and one that misses it.
rule_files: [alerts.yml]

tests:
  - name: one late run is reported, and then forgotten
    interval: 1m
    input_series:
      - {series: 'dakik_run_drift_seconds_count{job="meeting"}', values: 7+100x40}
      - {series: 'dakik_run_drift_seconds_bucket{job="meeting",le="5"}', values: 0+100x40}
      - {series: 'dakik_run_drift_seconds_count{job="missing"}', values: 0+100x14 1501+100x25}
      - {series: 'dakik_run_drift_seconds_bucket{job="missing",le="5.0"}', values: 0+100x40}
    alert_rule_test:
      - {eval_time: 14m, alertname: DakikDriftOverTarget}
      - eval_time: 16m
        alertname: DakikDriftOverTarget
        exp_alerts:
          - exp_labels: {job: missing, severity: warning}
            exp_annotations:
              summary: Runs were more than 5 s late.
              description: Look for a failover, a burst, or a slow database.
      - {eval_time: 30m, alertname: DakikDriftOverTarget}

  - name: success adds up the replicas, and leaves out withdrawn runs
    interval: 1m
    input_series:
      - {series: 'dakik_runs_ended_total{job="meeting",instance="a",outcome="acked"}', values: 0+995x30}
      - {series: 'dakik_runs_ended_total{job="meeting",instance="b",outcome="faulted"}', values: 0+5x30}
      - {series: 'dakik_runs_ended_total{job="meeting",instance="a",outcome="withdrawn"}', values: 0+500x30}
      - {series: 'dakik_runs_ended_total{job="missing",outcome="acked"}', values: 0+98x30}
      - {series: 'dakik_runs_ended_total{job="missing",outcome="faulted"}', values: 0+2x30}
      - {series: 'dakik_runs_ended_total{job="idle",outcome="acked"}', values: 0x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: DakikSuccessUnderTarget
        exp_alerts:
          - exp_labels: {job: missing, severity: warning}
            exp_annotations:
              summary: 98% of runs succeeded in the last hour.
              description: The failed runs say why. If they are all ACK_TIMEOUT, look at the gateway.

  - name: duplicates
    interval: 1m
    input_series:
      - {series: 'dakik_duplicate_occurrences_total{job="meeting"}', values: 0+1x30}
      - {series: 'dakik_run_drift_seconds_count{job="meeting"}', values: 0+2000x30}
      - {series: 'dakik_duplicate_occurrences_total{job="missing"}', values: 0+1x30}
      - {series: 'dakik_run_drift_seconds_count{job="missing"}', values: 0+500x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: DakikDuplicatesOverTarget
        exp_alerts:
          - exp_labels: {job: missing, severity: warning}
            exp_annotations:
              summary: Occurrences came due although they already had a run.
              description: None was sent twice. Check the database's clock.

  - name: latency must stay high, as it does not after one burst
    interval: 1m
    input_series:
      - {series: 'dakik_dispatch_latency_seconds_count{job="meeting"}', values: 0+100x9 101000+100x30}
      - {series: 'dakik_dispatch_latency_seconds_bucket{job="meeting",le="0.2"}', values: 0+96x40}
      - {series: 'dakik_dispatch_latency_seconds_count{job="missing"}', values: 0+100x40}
      - {series: 'dakik_dispatch_latency_seconds_bucket{job="missing",le="0.2"}', values: 0+90x40}
    alert_rule_test:
      - eval_time: 26m
        alertname: DakikLatencyOverTarget
        exp_alerts:
          - exp_labels: {job: missing, severity: warning}
            exp_annotations:
              summary: Only 90% of commands reach a gateway or a broker within 200 ms.
              description: Look for a slow database, gateway or broker.

  - name: a failover is not an alert
    interval: 1m
    input_series:
      - {series: 'dakik_leader{job="meeting",instance="a"}', values: 1x4 0x5}
      - {series: 'dakik_leader{job="meeting",instance="b"}', values: 0x5 1x4}
      - {series: 'dakik_leader{job="missing",instance="a"}', values: 1x4 0x5}
      - {series: 'dakik_leader{job="missing",instance="b"}', values: 0x10}
    alert_rule_test:
      - {eval_time: 5m, alertname: DakikNoLeader}
      - eval_time: 6m
        alertname: DakikNoLeader
        exp_alerts:
          - exp_labels: {job: missing, severity: critical}
            exp_annotations:
              summary: No replica leads, so nothing is being sent.
              description: Most likely the database is out of reach. See /readyz and the log.
      - {eval_time: 6m, alertname: DakikAbsent}
      - eval_time: 20m
        alertname: DakikAbsent
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of Dakik can be scraped.
              description: If none is running, nothing is being sent.

  - name: one replica's word about the database is enough
    interval: 1m
    input_series:
      - {series: 'dakik_database_writable{job="meeting"}', values: 1x9 0 1x10}
      - {series: 'dakik_database_writable{job="missing",instance="a"}', values: 1x20}
      - {series: 'dakik_database_writable{job="missing",instance="b"}', values: 0x20}
      - {series: 'dakik_write_off_hold{job="meeting"}', values: 0x20}
      - {series: 'dakik_write_off_hold{job="missing"}', values: 1x20}
      - {series: 'dakik_database_clock_jumped{job="meeting"}', values: 0x20}
      - {series: 'dakik_database_clock_jumped{job="missing"}', values: 1x20}
      - {series: 'dakik_clock_offset_seconds{job="meeting"}', values: 1x20}
      - {series: 'dakik_clock_offset_seconds{job="missing",instance="a"}', values: 0x20}
      - {series: 'dakik_clock_offset_seconds{job="missing",instance="b"}', values: -120x20}
    alert_rule_test:
      - eval_time: 10m
        alertname: DakikCannotWrite
        exp_alerts:
          - exp_labels: {job: missing, severity: critical}
            exp_annotations:
              summary: A replica cannot write to the database.
              description: Its /readyz says why.
      - eval_time: 10m
        alertname: DakikWrittenOff
        exp_alerts:
          - exp_labels: {job: missing, severity: critical}
            exp_annotations:
              summary: The database has gone back in time, and everything is on hold.
              description: dakik status says what to resume.
      - eval_time: 10m
        alertname: DakikDatabaseClockJumped
        exp_alerts:
          - exp_labels: {job: missing, severity: warning}
            exp_annotations:
              summary: The database's clock has jumped.
              description: dakik status says how far. If it is wrong, put it right within the hour.
      - eval_time: 10m
        alertname: DakikClocksDisagree
        exp_alerts:
          - exp_labels: {job: missing, severity: warning}
            exp_annotations:
              summary: A replica's clock is more than 2 s from the database's.
              description: Dakik goes by the database's, so check that one first.

  - name: a broker's warning must last
    interval: 1m
    input_series:
      - {series: 'dakik_broker_warning{job="meeting",broker="mqtt",direction="consuming"}', values: 0x10 1x10}
      - {series: 'dakik_broker_warning{job="missing",broker="mqtt",direction="consuming"}', values: 1x20}
    alert_rule_test:
      - eval_time: 20m
        alertname: DakikBrokerWarning
        exp_alerts:
          - exp_labels: {job: missing, severity: warning, broker: mqtt, direction: consuming}
            exp_annotations:
              summary: The broker mqtt may be losing messages.
              description: dakik status says how.

  - name: a duty must keep failing, but a nightly one need fail only once
    interval: 1m
    input_series:
      - {series: 'dakik_duty_failures_total{job="meeting",duty="mail-deliver"}', values: 0x4 1x25}
      - {series: 'dakik_duty_failures_total{job="meeting",duty="retention"}', values: 0x30}
      - {series: 'dakik_duty_failures_total{job="missing",duty="mail-deliver"}', values: 0+1x30}
      - {series: 'dakik_duty_failures_total{job="missing",duty="retention"}', values: 0x4 1x25}
      - {series: 'dakik_duty_failures_total{job="missing",duty="unserved-brokers"}', values: 0x4 1x25}
    alert_rule_test:
      - {eval_time: 7m, alertname: DakikDutyFailing}
      - eval_time: 15m
        alertname: DakikDutyFailing
        exp_alerts:
          - exp_labels: {job: missing, severity: critical, duty: mail-deliver}
            exp_annotations:
              summary: The duty mail-deliver keeps failing.
              description: The leader's log says why, under "a duty failed".
      - eval_time: 30m
        alertname: DakikNightlyDutyFailed
        exp_alerts:
          - exp_labels: {job: missing, severity: warning, duty: retention}
            exp_annotations:
              summary: The nightly duty retention has failed.
              description: The leader's log says why, under "a duty failed".
          - exp_labels: {job: missing, severity: warning, duty: unserved-brokers}
            exp_annotations:
              summary: The nightly duty unserved-brokers has failed.
              description: The leader's log says why, under "a duty failed".

  - name: a broker is reported once, though every replica says so
    interval: 1m
    input_series:
      - {series: 'dakik_broker_up{job="meeting",broker="kafka",direction="publishing"}', values: 1x3 0 1x5}
      - {series: 'dakik_broker_up{job="missing",instance="a",broker="mqtt",direction="publishing"}', values: 1 0x9}
      - {series: 'dakik_broker_up{job="missing",instance="b",broker="mqtt",direction="publishing"}', values: 1 0x9}
      - {series: 'dakik_broker_up{job="missing",instance="a",broker="mqtt",direction="consuming"}', values: 1x10}
    alert_rule_test:
      - eval_time: 4m
        alertname: DakikBrokerDown
        exp_alerts:
          - exp_labels: {job: missing, severity: critical, broker: mqtt, direction: publishing}
            exp_annotations:
              summary: The broker mqtt is down for publishing.
              description: dakik status shows the error and the backlog.

  - name: an execution is reported only if it waits for an operator
    interval: 1m
    input_series:
      - {series: 'dakik_workflow_executions_settled_total{job="meeting",status="failed"}', values: 0+1x5}
      - {series: 'dakik_workflow_executions_settled_total{job="meeting",status="held"}', values: 3x5}
      - {series: 'dakik_workflow_executions_settled_total{job="missing",status="compensation_failed"}', values: 0x2 1x2}
    alert_rule_test:
      - eval_time: 4m
        alertname: DakikExecutionNeedsOperator
        exp_alerts:
          - exp_labels: {job: missing, severity: critical, status: compensation_failed}
            exp_annotations:
              summary: An execution has become compensation_failed, and waits for an operator.
              description: Find it with dakik execution list, and redrive it once the cause is put right.

  - name: an open alert is counted once, keeps its severity, and ends when it resolves
    interval: 1m
    input_series:
      - {series: 'dakik_alerts_open{job="meeting",kind="run_lost",cause="run_lost",severity="critical"}', values: 0x9}
      - {series: 'dakik_alerts_open{job="missing",instance="a",kind="work_stalled",cause="no_worker",severity="critical"}', values: 0 1x4 0x3}
      - {series: 'dakik_alerts_open{job="missing",instance="b",kind="work_stalled",cause="no_worker",severity="critical"}', values: 0 1x4 0x3}
    alert_rule_test:
      - {eval_time: 1m, alertname: DakikAlertOpen}
      - eval_time: 3m
        alertname: DakikAlertOpen
        exp_alerts:
          - exp_labels: {job: missing, severity: critical, kind: work_stalled, cause: no_worker}
            exp_annotations:
              summary: 'Dakik has open alerts of the cause no_worker: 1.'
              description: The panel's overview and dakik alert list name what they are about, and say what to do.
      - {eval_time: 7m, alertname: DakikAlertOpen}
