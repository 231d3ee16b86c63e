export const en = {
  title: "Executions",
};
