/** Each import's columns. A header must be one that the server knows. */
export const en = {
  jobs: {
    device_id: {
      header: "Device",
      hint: "Required. In Excel, format the column as Text. Letters A to Z, digits and _ . : -",
      example: "sample-pump",
    },
    name: {
      header: "Name",
      hint: "Required. In a row with no job ID, it tells with the device which job is meant.",
      example: "Morning watering",
    },
    schedule_type: {
      header: "Schedule type",
      hint: "cron, interval, once, sun or rrule. A new job needs it.",
      example: "cron",
    },
    schedule_expr: {
      header: "Schedule",
      hint: "A cron expression (minute, hour, day, month, weekday), a period such as 12h, a date and time, sunrise-30m, or a rule such as FREQ=DAILY;INTERVAL=3;BYHOUR=5. A new job needs it.",
      example: "0 6 * * *",
    },
    timezone: {
      header: "Time zone",
      hint: "The zone of the row's times. Default: the device's.",
      example: "Europe/Istanbul",
    },
    command_type: {
      header: "Command",
      hint: "The name of a command type. A new job needs it.",
      example: "PUMP_START",
    },
    command_payload: {
      header: "Payload",
      hint: "The command's fields, as JSON.",
      example: '{"duration_sec": 1800}',
    },
    enabled: {
      header: "Enabled",
      hint: "yes or no. Default: yes.",
      example: "no",
    },
    labels: {
      header: "Labels",
      hint: "key=value, with commas between.",
      example: "zone=north",
    },
    valid_from: {
      header: "Valid from",
      hint: "A date, or a date and time.",
      example: "2027-04-03",
    },
    valid_to: {
      header: "Valid until",
      hint: "A date, which counts to its end, or a date and time.",
    },
    priority: {
      header: "Priority",
      hint: "A whole number: the smaller goes first. Default: 100.",
      example: "100",
    },
    retry_delays: {
      header: "Retry after",
      hint: "One wait for each retry, as in 30s, 5m; or none.",
    },
    non_retryable_codes: {
      header: "Errors not to retry",
      hint: "Error codes that end a run at once, with commas between.",
    },
    ack_timeout: {
      header: "Answer timeout",
      hint: "How long the device has to answer, as in 90s.",
    },
    max_lateness: {
      header: "May be late by",
      hint: "How late the command may be sent, as in 15m.",
    },
    backlog: {
      header: "Backlog",
      hint: "What to send after an outage: keep_latest or keep_all.",
    },
    finished: {
      header: "Finished",
      hint: "An export writes it, so that a job with no times left can be imported.",
    },
    window: {
      header: "Daily window",
      hint: "The time of day to which the job is confined, as in 22:00-06:00.",
    },
    latitude: {
      header: "Latitude",
      hint: "For a sun schedule, with the longitude. Default: the device's.",
    },
    longitude: {
      header: "Longitude",
      hint: "For a sun schedule, with the latitude. Default: the device's.",
    },
    device_timezone: {
      header: "Device's time zone",
      hint: "An export writes it. It is used only if the row and the device have no zone.",
    },
    id: {
      header: "Job ID",
      hint: "An export writes it. Leave it as it is, and you can rename the job.",
    },
    created_at: {
      header: "Created at",
      hint: "An export writes it. It tells this server's ids from another's, so leave it as it is.",
    },
  },
  devices: {
    id: {
      header: "Device",
      hint: "Required. In Excel, format the column as Text. Letters A to Z, digits and _ . : -",
      example: "sample-pump",
    },
    name: {
      header: "Name",
      hint: "What people call the device.",
      example: "North pump",
    },
    labels: {
      header: "Labels",
      hint: "key=value, with commas between.",
      example: "farm=north, well=w07",
    },
    address: {
      header: "Address",
      hint: "What gateways and brokers call the device, with no space, /, + or #. Default: the id.",
      example: "controller-17",
    },
    timezone: {
      header: "Time zone",
      hint: "The zone in which the device stands.",
      example: "Europe/Istanbul",
    },
    latitude: {
      header: "Latitude",
      hint: "Degrees north, with the longitude.",
      example: "37.87",
    },
    longitude: {
      header: "Longitude",
      hint: "Degrees east, with the latitude.",
      example: "32.49",
    },
    retired: {
      header: "Retired",
      hint: "yes or no. Default: no.",
      example: "no",
    },
  },
  roster: {
    name: {
      header: "Name",
      hint: "Required, unless the first and last names have columns of their own.",
      example: "Full Name",
    },
    first_name: {
      header: "First name",
      hint: "With the last name, in place of the whole name.",
    },
    last_name: {
      header: "Last name",
      hint: "With the first name.",
    },
    email: {
      header: "Email",
      hint: "Required. Somebody without a usable address is listed, but not mailed.",
      example: "name@example.org",
    },
    date: {
      header: "Date of birth",
      hint: "Required. Only its day and month are kept.",
      example: "1990-04-23",
    },
    title: {
      header: "Title",
      hint: "The job title, which the mail may use.",
      example: "Engineer",
    },
    unit: {
      header: "Unit",
      hint: "The unit, which the mail may use.",
      example: "Irrigation",
    },
    status: {
      header: "Status",
      hint: "Whether the person still works here, as in Active, Retired or Left. Only the active are kept.",
      example: "Active",
    },
    leaving_date: {
      header: "Leaving date",
      hint: "The last day at work. Whoever has left, or leaves before their next birthday, is not kept, whatever their status.",
    },
    deceased: {
      header: "Deceased",
      hint: "A yes, or a date of death. These people are not kept, whatever their status.",
    },
  },
  blocklist: {
    email: {
      header: "Email",
      hint: "Required. One address.",
      example: "name@example.org",
    },
    note: {
      header: "Note",
      hint: "Why it is blocked.",
      example: "Asked not to be mailed",
    },
  },
};
