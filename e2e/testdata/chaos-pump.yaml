# The step waits for its pump's places like any other start.
name: pump
steps:
  - name: start
    command: {device_id: "${input.device}", command_type: PUMP_START, command_payload: {duration_sec: 1}, ack_timeout: 1.5s}
    retry: {delays: [0.1s, 0.3s]}
