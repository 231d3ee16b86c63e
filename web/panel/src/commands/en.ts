export const en = {
  command: "Command",
  notSet: "Not set",
  add: "Add",
  removeNamed: "Remove {{name}}",
  newKey: "New key",
  required: "required",
  length: "length {{range}}",
  items: "items {{range}}",
  builtIn: {
    PUMP_START: "Start the pump",
    PUMP_STOP: "Stop the pump",
    VALVE_OPEN: "Open a valve",
    VALVE_CLOSE: "Close a valve",
    SET_REGISTER: "Write a register",
    RESTART: "Restart the device",
  },
  field: {
    duration_sec: "Duration in seconds",
    valve: "Valve number",
    register: "Register address",
    value: "Value",
  },
  argument: {
    valve: "valve",
    register: "register",
    value: "value",
  },
};
