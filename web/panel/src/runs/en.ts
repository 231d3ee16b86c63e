export const en = {
  title: "Runs",
};
