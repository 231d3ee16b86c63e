# Waters a field. It needs no worker, only a gateway to play the device:
#
#   dakik workflow apply examples/irrigation/workflow.yaml
#   DAKIK_API_KEY=KEY go run ./examples/gateway well-1
#   dakik execution start irrigation --input '{"device": "well-1", "valve": 1}' --wait
#
# The pump must not run against a closed valve. Undo goes in reverse order, so a failure or a cancel at any step stops
# the pump and then closes the valve. If the pump will not stop, the undo is stuck with the valve still open, and an
# operator decides.
name: irrigation
description: Opens a valve, pumps for a while, and leaves the pump stopped and the valve closed.
steps:
  # The two duration_sec are the device's own timers, for when Dakik cannot reach it. The valve's is far longer than the
  # pump's, so that they end in the right order too, unless a pause or an outage parts these two steps by most of an hour.
  - name: open-valve
    command:
      device_id: ${input.device}
      command_type: VALVE_OPEN
      command_payload: {valve: "${input.valve}", duration_sec: 3600}
      max_lateness: 2m
    retry: {delays: [5s, 15s]}
    compensate:
      command:
        device_id: ${input.device}
        command_type: VALVE_CLOSE
        command_payload: {valve: "${input.valve}"}
      retry: {delays: [5s, 15s, 1m, 5m, 15m]}

  - name: start-pump
    command:
      device_id: ${input.device}
      command_type: PUMP_START
      command_payload: {duration_sec: 60}
      max_lateness: 2m
    retry: {delays: [5s, 15s]}
    compensate:
      command:
        device_id: ${input.device}
        command_type: PUMP_STOP
      retry: {delays: [5s, 15s, 1m, 5m, 15m]}

  # Short enough to watch. A real field wants 20m or so, and both timers raised by as much.
  - name: water
    sleep: 4s

  # These two need no undo. If either fails, undoing the first two steps sends the same commands again, with more retries.
  - name: stop-pump
    command:
      device_id: ${input.device}
      command_type: PUMP_STOP
    retry: {delays: [5s]}

  - name: close-valve
    command:
      device_id: ${input.device}
      command_type: VALVE_CLOSE
      command_payload: {valve: "${input.valve}"}
    retry: {delays: [5s]}
