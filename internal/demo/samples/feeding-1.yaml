name: feeding
description: Mixes fertiliser, tests the mix, and adds it to the water.
steps:
  - name: mix
    task: {handler: mix}
    compensate:
      task: {handler: drain}
  - name: test-sample
    task: {handler: test-sample}
    retry: {delays: [1s, 5s]}
  - name: dose
    command:
      device_id: doser
      command_type: DOSE
      command_payload: {tank: "${input.tank}", litres: "${input.litres}"}
