export const en = {
  title: "Jobs",
};
