export const en = {
  title: "Holds",
};
