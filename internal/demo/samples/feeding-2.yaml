name: feeding
description: Mixes fertiliser, tests the mix, and adds it to the water. A large dose needs approval.
hold_on_failure: true
schedules:
  - {schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 1m, input: {tank: 1, litres: 4}}
steps:
  - name: mix
    task: {handler: mix}
    compensate:
      task: {handler: drain}
  - name: test-sample
    task: {handler: test-sample}
    retry: {delays: [1s, 5s]}
  - name: approve-dose
    when: input.litres > 20.0
    wait: {signal: approval}
  - name: dose
    command:
      device_id: doser
      command_type: DOSE
      command_payload: {tank: "${input.tank}", litres: "${input.litres}"}
