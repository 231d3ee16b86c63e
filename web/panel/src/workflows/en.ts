export const en = {
  title: "Workflows",
};
