export const en = {
  title: "Daily mail",
};
