export const en = {
  kind: { task: "Worker task", command: "Device command", wait: "Wait for signal", sleep: "Sleep" },
  conditional: "if its condition holds",
};
