jobs:
  - {name: Mist the tomatoes, device_id: greenhouse-1, labels: {zone: greenhouse, crop: tomato},
     schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 10s,
     command_type: VALVE_OPEN, command_payload: {valve: 1, duration_sec: 3}}
  - {name: Mist the peppers, device_id: greenhouse-2, labels: {zone: greenhouse, crop: pepper},
     schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 25s,
     command_type: VALVE_OPEN, command_payload: {valve: 1, duration_sec: 5}}
  - {name: Set the vents, device_id: greenhouse-1, labels: {zone: greenhouse}, priority: 50,
     schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "*/2 * * * *",
     command_type: SET_REGISTER, command_payload: {register: 12, value: 40}}
  - {name: Feed the tomatoes, device_id: doser, labels: {zone: greenhouse, crop: tomato},
     schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "0 7,15 * * 1-5", timezone: Europe/Istanbul,
     command_type: DOSE, command_payload: {tank: 1, litres: 2.5}}

  - {name: Dawn watering, device_id: south-pump, labels: {zone: south, crop: maize},
     schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "0 6 * * *", timezone: Europe/Istanbul,
     command_type: PUMP_START, command_payload: {duration_sec: 5400}}
  - {name: Weekly restart, device_id: south-pump, labels: {zone: south},
     schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "30 3 * * 0", timezone: Europe/Istanbul,
     command_type: RESTART}
  # Its instant is filled in.
  - {name: Close the main before the works, device_id: south-pump, labels: {zone: south},
     schedule_type: SCHEDULE_TYPE_ONCE,
     command_type: VALVE_CLOSE, command_payload: {valve: 1}}

  # These four share a well with two places, so the forecast shows them waiting. They take their devices' zone and location.
  - {name: Upper maize, device_id: maize-1, labels: {zone: plain, crop: maize},
     schedule_type: SCHEDULE_TYPE_SUN, schedule_expr: sunrise-30m,
     command_type: PUMP_START, command_payload: {duration_sec: 5400}}
  - {name: Lower maize, device_id: maize-2, labels: {zone: plain, crop: maize},
     schedule_type: SCHEDULE_TYPE_SUN, schedule_expr: sunrise-30m,
     command_type: PUMP_START, command_payload: {duration_sec: 7200}}
  - {name: Upper beet, device_id: beet-1, labels: {zone: plain, crop: beet},
     schedule_type: SCHEDULE_TYPE_SUN, schedule_expr: sunrise,
     command_type: PUMP_START, command_payload: {duration_sec: 3600}}
  - {name: Lower beet, device_id: beet-2, labels: {zone: plain, crop: beet},
     schedule_type: SCHEDULE_TYPE_SUN, schedule_expr: "sunrise * * MON,WED,FRI",
     command_type: PUMP_START, command_payload: {duration_sec: 5400}}

  # The east field is on hold.
  - {name: East field, device_id: east-pump, labels: {zone: east, crop: wheat},
     schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 90s,
     command_type: PUMP_START, command_payload: {duration_sec: 60}}

  # These three take most of a minute between them, so there is nearly always a queue.
  - {name: Backwash filter 1, device_id: filters, labels: {zone: yard}, priority: 10,
     schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 1m,
     command_type: VALVE_OPEN, command_payload: {valve: 1, duration_sec: 18}}
  - {name: Backwash filter 2, device_id: filters, labels: {zone: yard}, priority: 20,
     schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 1m,
     command_type: VALVE_OPEN, command_payload: {valve: 2, duration_sec: 18}}
  - {name: Backwash filter 3, device_id: filters, labels: {zone: yard}, priority: 30,
     schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 1m,
     command_type: VALVE_OPEN, command_payload: {valve: 3, duration_sec: 18}}

  # And this one nearly always waits for its retry.
  - {name: Restart the weather mast, device_id: mast, labels: {zone: yard}, retry: {delays: [4m]},
     schedule_type: SCHEDULE_TYPE_INTERVAL, schedule_expr: 5m,
     command_type: RESTART}

  # The last is disabled once it has been created, which gives the audit trail a before and an after.
  - {name: Summer nights, device_id: south-pump, labels: {zone: south, crop: maize},
     schedule_type: SCHEDULE_TYPE_CRON, schedule_expr: "0 23 * 6-8 *", timezone: Europe/Istanbul,
     command_type: PUMP_START, command_payload: {duration_sec: 3600}}
